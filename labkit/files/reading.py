"""Reading a file that a person saved, within limits of size and nesting."""

import codecs
import io
import json
import os
from typing import Any, TextIO

from labkit.errors import BadInput, given_twice
from labkit.i18n import _

MB = 1_000_000
MAX_NESTING = 64

FilePath = str | os.PathLike[str]


def read_bytes(path: FilePath, limit: int) -> bytes:
    """A file's contents, unless there are more than `limit` bytes of them."""
    try:
        with open(path, "rb") as file:  # noqa: PTH123 (importing pathlib would slow the lab's checks)
            check_size(path, size := os.fstat(file.fileno()).st_size, limit)
            # `read` sets aside all that it is asked for, which on Windows is real memory.
            if len(data := file.read(size + 1)) > size:  # a pipe, or a file that grew
                data += file.read(limit - size)
    except OSError as error:
        raise BadInput(_("It cannot be read: `{cause}`.", cause=error.strerror)).at(f"`{path}`") from None
    check_size(path, len(data), limit)
    return data


def check_size(path: FilePath, size: int, limit: int) -> None:
    if size > limit:
        raise BadInput(_("It is larger than the limit of {limit} MB.", limit=limit // MB)).at(f"`{path}`")


def read_text(path: FilePath, limit: int) -> str:
    """A Unicode file's text, with LF line ends."""
    return open_text(path, limit).read()


def open_text(path: FilePath, limit: int) -> TextIO:
    """A Unicode file as a stream with LF line ends. All of it is checked, and only its bytes are held."""
    data = read_bytes(path, limit)
    decoder, lines = codecs.getincrementaldecoder(encoding := json.detect_encoding(data))(), 1
    for start in range(0, len(data), MB):
        try:
            lines += decoder.decode(data[start : start + MB], final=start + MB >= len(data)).count("\n")
        except UnicodeDecodeError as error:
            message = _("It is not Unicode text. Save it as UTF-8 (in Excel: CSV UTF-8).")
            lines += error.object.count(b"\n", 0, error.start)
            raise BadInput(message).at(f"`{path}`", line(lines)) from None
    return io.TextIOWrapper(io.BytesIO(data), encoding)


def read_json(path: FilePath, limit: int) -> Any:
    text = read_text(path, limit)
    try:
        return shallow(json.loads(text, object_pairs_hook=_without_repeats))
    except json.JSONDecodeError as error:
        message = _("It is not valid JSON: `{cause}`.", cause=error.msg)
        raise BadInput(message).at(f"`{path}`", line(error.lineno)) from None
    except RecursionError:
        raise too_deep().at(f"`{path}`") from None
    except ValueError as error:
        raise BadInput(str(error)).at(f"`{path}`") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise given_twice(key)
        found[key] = value
    return found


def shallow(data: Any) -> Any:
    """`data`, unless its lists and tables are nested past the limit."""
    level = [data]
    for _depth in range(MAX_NESTING + 1):
        level = [node for node in level if isinstance(node, dict | list)]
        if not level:
            return data
        level = [child for node in level for child in (node.values() if isinstance(node, dict) else node)]
    raise too_deep()


def too_deep() -> BadInput:
    return BadInput(_("It is nested deeper than the limit of {limit} levels.", limit=MAX_NESTING))


def line(number: int) -> str:
    return _("line {number}", number=number)
