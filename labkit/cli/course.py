"""labkit start, copy, reset and verify"""

from argparse import Namespace

from labkit.course import copies
from labkit.course.jupyter import last_language, open_lab, remember_language
from labkit.course.updates import update
from labkit.course.verify import passes_nbval
from labkit.errors import Exit
from labkit.i18n import _
from labkit.paths import home


def start(args: Namespace) -> Exit:
    copy(args)
    first = copies.copy_of(copies.notebooks(last_language())[0])
    open_lab(first, browser=not args.no_browser, port=args.port)
    return Exit.DONE


def copy(args: Namespace) -> Exit:
    notices = update()
    remember_language(_edition(args))
    print(_("Your work is in `{folder}`.", folder=home()), *notices, sep="\n", flush=True)
    return Exit.DONE


def reset(args: Namespace) -> Exit:
    copy, kept = copies.reset(args.notebook, _edition(args))
    print(_("A clean copy is at `{file}`.", file=copy))
    if kept:
        print(_("The old one is kept as `{file}`.", file=kept))
    return Exit.DONE


def verify(args: Namespace) -> Exit:
    return Exit.DONE if passes_nbval() else Exit.FAILED


def _edition(args: Namespace) -> str:
    return str(args.lang) if "lang" in args else last_language()
