"""labkit classify"""

import csv
import io
import json
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from labkit.canon.evidence_file import MAX_CASE_FILE, judged_items
from labkit.canon.rules import Verdict, classify
from labkit.canon.table import classify_rows, header_fit
from labkit.errors import BadInput, Exit
from labkit.files.spreadsheet import as_text, read_rows
from labkit.files.writing import write_whole
from labkit.i18n import _
from labkit.text import aligned

HEADER = ("case_id", "state", "reason")

# Ids and their verdicts, 10,000 to a batch. A batch is let go once it is written, so memory stays small.
Batches = deque[tuple[tuple[str, ...], tuple[Verdict, ...]]]


def classify_file(args: Namespace) -> Exit:
    """Print each case's verdict, or write them to a file."""
    output: Path | None = args.output
    if output and output.exists() and args.file.exists() and output.samefile(args.file):
        raise BadInput(_("That would replace the cases with their verdicts. Choose another file."), "`-o`")
    form = args.format
    if output and form == "table":
        form = {".csv": "csv", ".json": "json"}.get(output.suffix.lower(), form)

    batches = _classify(args.file)  # all of them first: a bad row must not leave half an answer
    is_ascii = all("".join(ids).isascii() for ids, _verdicts in batches)
    # Without a byte-order mark, Excel misreads Persian ids.
    mark = "\ufeff" if form == "csv" and not is_ascii and (output or not sys.stdout.isatty()) else ""
    parts = {"table": _as_table, "csv": _as_csv, "json": _as_json}[form](batches)
    if output:
        (data := io.BytesIO()).write(mark.encode())
        data.writelines(part.encode(errors="backslashreplace") for part in parts)
        write_whole(output, data.getvalue())
    else:
        sys.stdout.write(mark)
        for part in parts:
            sys.stdout.write(part.encode(errors="backslashreplace").decode())
    return Exit.DONE


def _classify(path: Path) -> Batches:
    if path.suffix.lower() == ".json":
        return _batched((entry.case_id, classify(entry.case)) for entry in judged_items(path))
    rows = read_rows(path, MAX_CASE_FILE, header_fit)
    try:
        if batches := _batched(classify_rows(rows)):
            return batches
        raise BadInput(_("It holds no cases."))
    except BadInput as error:
        raise error.at(f"`{path}`") from None


def _batched(verdicts: Iterator[tuple[str, Verdict]]) -> Batches:
    batches = Batches()
    while batch := list(islice(verdicts, 10_000)):
        ids, found = zip(*batch, strict=True)
        batches.append((ids, found))
    return batches


def _rows(batches: Batches) -> Iterator[Iterable[tuple[str, str, str]]]:
    """The rows of each batch, which is taken out of `batches`."""
    while batches:
        yield [(case_id, *verdict) for case_id, verdict in zip(*batches.popleft(), strict=True)]


def _as_table(batches: Batches) -> Iterator[str]:
    widest_id = max((max(ids, key=len) for ids, _verdicts in batches), key=len)
    states = {verdict.state for _ids, verdicts in batches for verdict in set(verdicts)}
    widest = (widest_id, max(states, key=len), "")
    for number, rows in enumerate(_rows(batches)):
        # The widest row goes with every batch, unseen, so that all batches have the same columns.
        yield aligned([widest, HEADER, *rows]).split("\n", 2 if number else 1)[-1] + "\n"


def _as_csv(batches: Batches) -> Iterator[str]:
    yield ",".join(HEADER) + "\n"
    for rows in _rows(batches):
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerows((as_text(case_id), state, reason) for case_id, state, reason in rows)
        yield text.getvalue()


def _as_json(batches: Batches) -> Iterator[str]:
    for number, rows in enumerate(_rows(batches)):
        objects = json.dumps([dict(zip(HEADER, row, strict=True)) for row in rows], ensure_ascii=False)
        yield (", " if number else "[") + objects[1:-1]
    yield "]\n"
