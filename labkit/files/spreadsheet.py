"""Tables as spreadsheets save them and open them."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, product
from pathlib import Path
from typing import TextIO

from labkit.errors import BadInput
from labkit.files.reading import check_size, line, open_text, read_bytes
from labkit.i18n import _

HEADER_WITHIN = 1000  # rows

Fit = Callable[[Sequence[str]], float]  # from 0 to 1: how much a row looks like the header


def read_rows(path: Path, limit: int, header_fit: Fit) -> Iterable[Sequence[str]]:
    """The rows of a workbook or a text table, as text. The header tells which sheet or separator is meant."""
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _workbook_rows(path, limit, header_fit)
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise BadInput(_("Save it as xlsx or as CSV UTF-8."), f"`{path}`")
    text = open_text(path, limit)
    best, separator = 0.0, ""
    for first, candidate in product(islice(text, HEADER_WITHIN), "\t,;|،؛ "):
        if (fit := header_fit(first.replace('"', "").split(candidate))) > best:
            best, separator = fit, candidate
        if best == 1:
            break
    text.seek(0)
    return _text_rows(text, separator) if separator else []


def _text_rows(text: TextIO, separator: str) -> Iterator[list[str]]:
    # Strict, or a quote left open would swallow the rows after it.
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        yield from reader
    except csv.Error as error:
        raise BadInput(
            _("Check its quotation marks: `{cause}`.", cause=error), line(reader.line_num)
        ) from None


def _workbook_rows(path: Path, limit: int, header_fit: Fit) -> list[list[str]]:
    from zipfile import ZipFile

    from openpyxl import load_workbook

    data = io.BytesIO(read_bytes(path, limit))
    try:
        check_size(path, sum(part.file_size for part in ZipFile(data).infolist()), limit)
        tables = {}
        for sheet in load_workbook(data, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some writers store a wrong size
            rows = [[_shown(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows()]
            if any(map(header_fit, rows[:HEADER_WITHIN])):
                tables[sheet.title] = rows
    except BadInput:
        raise
    except Exception as error:  # a damaged file raises whatever zlib or openpyxl happens to meet
        raise BadInput(
            _("It is not a workbook that can be opened: `{cause}`.", cause=error), f"`{path}`"
        ) from None
    if len(tables) > 1:
        message = _("Several sheets hold a table: `{sheets}`. Save the one you mean on its own.")
        raise BadInput(message.format(sheets=", ".join(tables)), f"`{path}`")
    return next(iter(tables.values()), [])


def _shown(value: object, number_format: str | None) -> str:
    if type(value) is int and number_format and not number_format.strip("0"):
        return str(value).zfill(len(number_format))  # an id such as 007
    return "" if value is None else str(value)


def as_text(cell: str) -> str:
    """A cell that a spreadsheet will not run as a formula."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
