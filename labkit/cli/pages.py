"""labkit html"""

from argparse import Namespace

from labkit.course.site import publish
from labkit.errors import Exit
from labkit.i18n import _


def html(args: Namespace) -> Exit:
    print(_("Open `{file}`.", file=publish(args.folder)))
    return Exit.DONE
