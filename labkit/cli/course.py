"""labkit start, copy, reset and verify"""

from argparse import Namespace

from labkit.course import copies
from labkit.course.jupyter import open_lab
from labkit.course.verify import passes_nbval
from labkit.errors import Exit
from labkit.i18n import LANGUAGES, _
from labkit.paths import home


def start(args: Namespace) -> Exit:
    copy(args)
    open_lab(copies.copy_of(copies.notebooks(_edition(args))[0]), browser=not args.no_browser, port=args.port)
    return Exit.DONE


def copy(args: Namespace) -> Exit:
    copies.copy_missing()
    if (language := _edition(args)) != _last_edition():
        (home() / ".language").write_text(language, encoding="utf-8")
    print(_("Your work is in `{folder}`.", folder=home()), *copies.notices(language), sep="\n", flush=True)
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
    return str(args.lang) if "lang" in args else _last_edition()


def _last_edition() -> str:
    """The language last opened, or else Persian."""
    remembered = home() / ".language"
    last = remembered.read_text(encoding="utf-8").strip() if remembered.is_file() else ""
    return last if last in LANGUAGES else "fa"
