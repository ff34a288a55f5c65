"""labkit review, export, restore and report"""

import getpass
import sys
from argparse import Namespace
from pathlib import Path

from labkit.commands import Commands, in_bulk
from labkit.errors import BadInput, Exit
from labkit.i18n import _


def register(commands: Commands) -> None:
    commands.add_parser("review", help="what is due and what is done").set_defaults(run=review)

    command = commands.add_parser("export", help="write one file to hand in")
    command.add_argument("--name", help="your name (default: your login name)")
    command.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: in your work folder")
    command.set_defaults(run=export)

    command = commands.add_parser("restore", help="add an exported file's progress to this machine's")
    command.add_argument("file", type=Path)
    command.set_defaults(run=restore)

    command = commands.add_parser("report", help="the class's report, from a folder of hand-ins")
    command.add_argument("folder", type=Path, metavar="DIR")
    command.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help=".html or .csv (default: both, here)"
    )
    command.set_defaults(run=report)


def review(args: Namespace) -> Exit:
    from labkit.study import progress
    from labkit.study.review import overview
    from labkit.text import aligned

    rows, sentences = overview(progress.entries(), progress.now())
    print(aligned(rows), "", *sentences, sep="\n")
    return Exit.DONE


def export(args: Namespace) -> Exit:
    from labkit.paths import make_home
    from labkit.study import handin

    name = getpass.getuser() if args.name is None else args.name
    handin.export(name, path := args.output or make_home() / handin.file_name(name))
    print(_("Hand in this file: `{file}`", file=path))
    return Exit.DONE


def restore(args: Namespace) -> Exit:
    from labkit.study import handin

    print(_("Entries added to your progress: {count}", count=handin.restore(args.file)))
    return Exit.DONE


@in_bulk()
def report(args: Namespace) -> Exit:
    from labkit.files import write_whole
    from labkit.study import progress
    from labkit.study.report import read_class
    from labkit.views.class_report import as_csv, as_html

    writers = {".html": as_html, ".csv": as_csv}
    outputs = [args.output] if args.output else [Path("class-report").with_suffix(end) for end in writers]
    if outputs[0].suffix.lower() not in writers:
        raise BadInput(_("Its name must end in `.html` or `.csv`."), f"`{args.output}`")
    group = read_class(args.folder, progress.now())
    for note in group.notes:
        print(note, file=sys.stderr)
    if not group.students:
        raise BadInput(_("It holds no hand-in that can be read."), f"`{args.folder}`")
    for path in outputs:
        write_whole(path, writers[path.suffix.lower()](group))
        print(_("Wrote `{file}`. Students: {count}", file=path, count=len(group.students)))
    return Exit.DONE
