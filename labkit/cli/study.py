"""labkit review, export and restore"""

import getpass
from argparse import Namespace

from labkit.errors import Exit
from labkit.i18n import _
from labkit.paths import make_home
from labkit.study import handin, progress
from labkit.study.review import overview
from labkit.text import aligned


def review(args: Namespace) -> Exit:

    rows, sentences = overview(progress.entries(), progress.now())
    print(aligned(rows), "", *sentences, sep="\n")
    return Exit.DONE


def export(args: Namespace) -> Exit:

    name = getpass.getuser() if args.name is None else args.name
    handin.export(name, path := args.output or make_home() / handin.file_name(name))
    print(_("Hand in this file: `{file}`", file=path))
    return Exit.DONE


def restore(args: Namespace) -> Exit:

    print(_("Entries added to your progress: {count}", count=handin.restore(args.file)))
    return Exit.DONE
