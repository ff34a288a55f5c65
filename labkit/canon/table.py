"""Verdicts for a whole table. Each distinct row is classified once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING

from labkit.canon.cases import COLUMNS, FIELDS, Case, as_name, read_cell
from labkit.canon.rules import Verdict, deciding_rule
from labkit.errors import BadInput, given_twice
from labkit.files.spreadsheet import HEADER_WITHIN
from labkit.i18n import _

if TYPE_CHECKING:
    import pandas as pd

_VALUES = {value for kind in FIELDS.values() for value in kind}


def classify_table(table: "pd.DataFrame") -> "pd.DataFrame":
    """A copy of a DataFrame that has the lesson's columns, with `state` and `reason` added."""
    import numpy as np
    import pandas as pd

    combination = np.zeros(len(table), dtype=np.int16)  # there are 15,120 cases
    columns = []
    for name, position in zip(COLUMNS, _positions(list(table.columns), COLUMNS), strict=True):
        codes, spellings = pd.factorize(np.asarray(table.iloc[:, position]), size_hint=256)
        cells = []
        # An empty cell has the code -1, and no spelling of its own.
        for code, spelling in [(-1, None)] if (codes < 0).any() else enumerate(spellings):
            try:
                cells.append(tuple(read_cell(name, spelling).values()))
            except BadInput as error:
                raise error.at(_("row {number}", number=table.index[int((codes == code).argmax())])) from None
        distinct = list(dict.fromkeys(cells))
        meanings = np.array([distinct.index(cell) for cell in cells], dtype=np.int16)
        combination = combination * len(distinct) + meanings.take(codes)
        columns.append(distinct)

    rows, used = pd.factorize(combination, size_hint=2**14)
    choices = np.unravel_index(used, [len(column) or 1 for column in columns])
    cases = (
        Case._make(value for column, index in zip(columns, choice, strict=True) for value in column[index])
        for choice in zip(*(axis.tolist() for axis in choices), strict=True)
    )
    rules = [deciding_rule(case) for case in cases]
    return table.assign(
        state=pd.array([rule.state.value for rule in rules], dtype="str").take(rows),
        reason=pd.array([rule.reason.value for rule in rules], dtype="str").take(rows),
    )


def header_fit(row: Sequence[str]) -> float:
    """The share of the lesson's columns that a row names. Fewer than three are chance."""
    named = len(set(_names(row)).intersection(COLUMNS))
    return named / len(COLUMNS) if named >= 3 else 0


def classify_rows(rows: Iterable[Sequence[str]]) -> Iterator[tuple[str, Verdict]]:
    """Each row's `case_id` and verdict. A title above the header, and empty rows, are passed over."""
    numbered, top = enumerate(rows, 1), []
    for _number, row in islice(numbered, HEADER_WITHIN):
        top.append(row)
        if header_fit(row) == 1:
            break
    if not header_fit(header := max(top, key=header_fit, default=())):
        names = ", ".join(("case_id", *COLUMNS))
        raise BadInput(_("No row names the columns `{columns}`. Add a header row.", columns=names))
    for number, row in enumerate(top[: top.index(header)], 1):
        if sum(name.upper() in _VALUES for name in _names(row)) >= 4:
            raise BadInput(
                _("This case is above the header. Move the header up."), _("row {number}", number=number)
            )
    number = top.index(header) + 1
    verdicts: dict[str, Verdict] = {}
    try:
        id_position, *positions = _positions(header, ("case_id", *COLUMNS))
        gates, width = itemgetter(*positions), max(id_position, *positions) + 1
        for number, row in numbered:  # noqa: B007 (the error below names it)
            if len(row) < width:
                row = [*row, *[""] * width]
            verdict = verdicts.get(key := "\0".join(cells := gates(row)))  # one string is quicker to look up
            if verdict is None:
                if not "".join(row).strip(" \t\xa0-:") or row == header:  # blank, a ruled line, or a new page
                    continue
                values = (v for pair in zip(COLUMNS, cells, strict=True) for v in read_cell(*pair).values())
                verdict = verdicts[key] = deciding_rule(Case._make(values)).verdict
            if not (case_id := row[id_position].strip()):
                raise BadInput(_("It must be text, and not empty."), _("column `{column}`", column="case_id"))
            yield case_id, verdict
    except BadInput as error:
        raise error.at(_("row {number}", number=number)) from None


def _positions(header: Sequence[object], columns: Sequence[str]) -> list[int]:
    names = _names(header)
    if missing := [column for column in columns if column not in names]:
        raise BadInput(_("These columns are missing: `{columns}`.", columns=", ".join(missing)))
    for column in columns:
        if names.count(column) > 1:
            raise given_twice(column)
    return [names.index(column) for column in columns]


def _names(row: Sequence[object]) -> list[str]:
    return [as_name(str(cell).replace("/", " ")) for cell in row]
