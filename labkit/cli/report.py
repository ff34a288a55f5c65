"""labkit report"""

import sys
from argparse import Namespace
from pathlib import Path

from labkit.cli.bulk import in_bulk
from labkit.errors import BadInput, Exit
from labkit.files.writing import write_whole
from labkit.i18n import _
from labkit.study import progress
from labkit.study.report import read_class
from labkit.views.study.class_report import as_csv, as_html


@in_bulk()
def report(args: Namespace) -> Exit:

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
