"""labkit start, copy, reset, verify and html"""

from argparse import Namespace
from pathlib import Path

from labkit.commands import Commands
from labkit.errors import Exit
from labkit.i18n import LANGUAGES, _
from labkit.paths import home


def register(commands: Commands) -> None:
    command = commands.add_parser("start", help="open the course in JupyterLab")
    command.add_argument("--no-browser", action="store_true")
    command.add_argument("--port", type=int, metavar="N")
    command.set_defaults(run=start)

    commands.add_parser("copy", help="copy missing notebooks home, and open nothing").set_defaults(run=copy)

    command = commands.add_parser("reset", help="a clean copy of a notebook, with the old one kept")
    command.add_argument("notebook", help="such as 03, or en/03-authority")
    command.set_defaults(run=reset)

    commands.add_parser("verify", help="check every cell of both editions").set_defaults(run=verify)

    command = commands.add_parser("html", help="the course as static pages, to read on a phone")
    command.add_argument("folder", type=Path, metavar="DIR")
    command.set_defaults(run=html)


def start(args: Namespace) -> Exit:
    from labkit.course import copies
    from labkit.course.jupyter import open_lab

    copy(args)
    open_lab(copies.copy_of(copies.notebooks(_edition(args))[0]), browser=not args.no_browser, port=args.port)
    return Exit.DONE


def copy(args: Namespace) -> Exit:
    from labkit.course import copies

    copies.copy_missing()
    if (language := _edition(args)) != _last_edition():
        (home() / ".language").write_text(language, encoding="utf-8")
    print(_("Your work is in `{folder}`.", folder=home()), *copies.notices(language), sep="\n", flush=True)
    return Exit.DONE


def reset(args: Namespace) -> Exit:
    from labkit.course import copies

    copy, kept = copies.reset(args.notebook, _edition(args))
    print(_("A clean copy is at `{file}`.", file=copy))
    if kept:
        print(_("The old one is kept as `{file}`.", file=kept))
    return Exit.DONE


def verify(args: Namespace) -> Exit:
    from labkit.course.verify import verify

    return Exit.DONE if verify() else Exit.FAILED


def html(args: Namespace) -> Exit:
    from labkit.course.site import publish

    print(_("Open `{file}`.", file=publish(args.folder)))
    return Exit.DONE


def _edition(args: Namespace) -> str:
    return str(args.lang) if "lang" in args else _last_edition()


def _last_edition() -> str:
    """The language last opened, or else Persian."""
    remembered = home() / ".language"
    last = remembered.read_text(encoding="utf-8").strip() if remembered.is_file() else ""
    return last if last in LANGUAGES else "fa"
