"""labkit classify"""

import csv
import io
import json
import sys
from argparse import Namespace
from pathlib import Path

from labkit.canon.evidence_file import MAX_CASE_FILE, read_evidence
from labkit.canon.rules import Verdict, classify
from labkit.canon.table import classify_rows, header_fit
from labkit.cli.bulk import in_bulk
from labkit.errors import BadInput, Exit
from labkit.files.spreadsheet import as_text, read_rows
from labkit.i18n import _
from labkit.text import aligned

HEADER = ("case_id", "state", "reason")


@in_bulk()
def classify_file(args: Namespace) -> Exit:

    verdicts = _verdicts(args.file)  # all of them first: a bad row must not leave half an answer
    if args.format == "csv":
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerow(HEADER)
        writer.writerows((as_text(case_id), state, reason) for case_id, (state, reason) in verdicts)
        plain = (written := text.getvalue()).isascii() or sys.stdout.isatty()
        sys.stdout.write(written if plain else "\ufeff" + written)  # or Excel misreads Persian ids
        return Exit.DONE
    rows = [(case_id, *verdict) for case_id, verdict in verdicts]
    if args.format == "json":
        print(json.dumps([dict(zip(HEADER, row, strict=True)) for row in rows], ensure_ascii=False))
    else:
        print(aligned([HEADER, *rows]))
    return Exit.DONE


def _verdicts(path: Path) -> list[tuple[str, Verdict]]:

    if path.suffix.lower() == ".json":
        return [(entry.case_id, classify(entry.case)) for entry in read_evidence(path)]
    rows = read_rows(path, MAX_CASE_FILE, header_fit)
    try:
        if verdicts := list(classify_rows(rows)):
            return verdicts
        raise BadInput(_("It holds no cases."))
    except BadInput as error:
        raise error.at(f"`{path}`") from None
