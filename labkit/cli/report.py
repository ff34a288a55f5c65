"""labkit report"""

import sys
from argparse import Namespace
from hashlib import sha256
from pathlib import Path

from labkit.errors import BadInput, Exit
from labkit.files.writing import keep_aside, write_whole
from labkit.i18n import _
from labkit.study import progress
from labkit.study.report import read_class
from labkit.text import printable
from labkit.views.study.class_report import as_csv, as_html


def report(args: Namespace) -> Exit:
    writers = {".html": as_html, ".csv": as_csv}
    outputs = [args.output] if args.output else [Path("class-report").with_suffix(end) for end in writers]
    if outputs[0].suffix.lower() not in writers:
        raise BadInput(_("Its name must end in `.html` or `.csv`."), f"`{args.output}`")
    group = read_class(args.folder, progress.now())
    for note in group.notes:
        print(printable(note), file=sys.stderr)
    if not group.students:
        raise BadInput(_("It holds no hand-in that can be read."), f"`{args.folder}`")
    for path in outputs:
        if kept := _write(path, writers[path.suffix.lower()](group)):
            print(_("`{file}` had been edited, and is kept as `{kept}`.", file=path, kept=kept))
        print(_("Wrote `{file}`. Students: {count}", file=path, count=len(group.students)))
    return Exit.DONE


def _write(path: Path, report: bytes) -> Path | None:
    """Replace a report. One that is not as we left it, by the hash noted beside it, is first kept aside."""
    note, kept = path.with_name(f".{path.name}.sha256"), None
    ours = {sha256(report).hexdigest().encode(), note.read_bytes() if note.exists() else b""}
    if path.exists() and sha256(path.read_bytes()).hexdigest().encode() not in ours:
        kept = keep_aside(path)
    write_whole(path, report)
    write_whole(note, sha256(report).hexdigest().encode())
    return kept
