"""Verdicts for a whole table. Each distinct row is classified once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import prod
from operator import itemgetter
from typing import TYPE_CHECKING

from labkit.canon.cases import COLUMNS, FIELDS, Case, all_cases, as_name, read_cell
from labkit.canon.rules import RULES, Verdict, deciding_rule
from labkit.errors import BadInput, given_twice
from labkit.files.spreadsheet import HEADER_WITHIN
from labkit.i18n import _

if TYPE_CHECKING:
    import pandas as pd

_VALUES = {value for kind in FIELDS.values() for value in kind}
_BLOCK = 50_000  # rows at a time: pandas' scratch arrays for a whole column cost more to get than to fill

# How far on in `all_cases()` each value of each field puts a case.
_STEPS = {
    (field, value): number * prod(map(len, list(FIELDS.values())[later:]))
    for later, (field, kind) in enumerate(FIELDS.items(), 1)
    for number, value in enumerate(kind)
}


def classify_table(table: "pd.DataFrame") -> "pd.DataFrame":
    """A copy of a DataFrame that has the lesson's columns, with `state` and `reason` added."""
    import numpy as np
    import pandas as pd

    places = np.zeros(len(table), dtype=np.int16)  # of each row's case, among all 15,120
    for name, position in zip(COLUMNS, _positions(list(table.columns), COLUMNS), strict=True):
        column = np.asarray(table.iloc[:, position])
        for start in range(0, len(table), _BLOCK):
            codes, spellings = pd.factorize(column[start : start + _BLOCK], size_hint=256)
            steps = []
            # An empty cell has the code -1, and no spelling of its own.
            for code, spelling in [(-1, None)] if codes.min() < 0 else enumerate(spellings):
                try:
                    steps.append(sum(map(_STEPS.__getitem__, read_cell(name, spelling).items())))
                except BadInput as error:
                    row = table.index[start + int((codes == code).argmax())]
                    raise error.at(_("row {number}", number=row)) from None
            places[start : start + _BLOCK] += np.array(steps, dtype=np.int16).take(codes)

    cases, rules = all_cases(), np.zeros(len(all_cases()), dtype=np.intp)
    used = np.flatnonzero(np.bincount(places))
    rules[used] = [RULES.index(deciding_rule(cases[place])) for place in used.tolist()]
    rows = rules.take(places)

    def by_rule(words: Iterable[str]) -> "pd.Series[str]":
        return pd.Series(pd.array(list(map(str, words)), dtype="str").take(rows), table.index, copy=False)

    return table.assign(
        state=by_rule(rule.state for rule in RULES), reason=by_rule(rule.reason for rule in RULES)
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
