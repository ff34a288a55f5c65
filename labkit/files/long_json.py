"""Reading a JSON object whose lists are too long to hold as Python objects."""

import io
import json
import os
import pickle
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Generic, TextIO, TypeVar

from labkit.files.reading import MB, FilePath, check_size, read_json, shallow

T = TypeVar("T")

_AT_A_TIME = 100_000  # characters
_VISIBLE = re.compile(r"[^ \t\n\r]")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


class Packed(Generic[T]):
    """Values that are kept compressed in memory. Each loop over them unpacks a megabyte at a time."""

    def __init__(self, values: Iterable[T]) -> None:
        self._batches: list[tuple[int, bytes]] = []
        values = iter(values)
        while True:
            pickler, count = pickle.Pickler(data := io.BytesIO()), 0
            for value in values:
                pickler.dump(value)
                count += 1
                if data.tell() > MB:
                    break
            if not count:
                break
            self._batches.append((count, zlib.compress(data.getvalue(), level=1)))

    def __len__(self) -> int:
        return sum(count for count, _data in self._batches)

    def __iter__(self) -> Iterator[T]:
        for count, data in self._batches:
            unpickler = pickle.Unpickler(io.BytesIO(zlib.decompress(data)))
            yield from (unpickler.load() for _ in range(count))


def read_long_json(path: FilePath, limit: int) -> Any:
    """What `read_json` gives, but each list directly inside the file's object may be `Packed`."""
    if os.path.isfile(path):  # noqa: PTH113 (a pipe cannot be read twice)
        with suppress(OSError, ValueError, RecursionError), open(path, "rb") as file:  # noqa: PTH123
            check_size(path, os.fstat(file.fileno()).st_size, limit)
            with io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4])) as text:
                return _JsonCursor(text).whole_object()
    return read_json(path, limit)  # which says what is wrong, and where


class _JsonCursor:
    """A place in a stream of JSON. It steps over the two outer levels, and leaves each value to `json`.

    Anything wrong is a bare ValueError.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._text, self._place = stream, "", 0

    def whole_object(self) -> dict[str, Any]:
        pairs = []
        for _member in self._between("{", "}"):
            if not isinstance(key := self._value(), str) or not self._takes(":"):
                raise ValueError
            if self._next() == "[":
                pairs.append((key, Packed(shallow([[self._value()]])[0][0] for _ in self._between("[", "]"))))
            else:
                pairs.append((key, shallow([self._value()])[0]))
        if self._next():
            raise ValueError
        return _object(pairs)

    def _between(self, opening: str, closing: str) -> Iterator[None]:
        """Stop before each member of an object or a list."""
        if not self._takes(opening):
            raise ValueError
        if self._next() != closing:
            yield
            while self._takes(","):
                yield
        if not self._takes(closing):
            raise ValueError

    def _value(self) -> Any:
        self._next()
        while True:
            with suppress(json.JSONDecodeError):
                value, end = _DECODER.raw_decode(self._text, self._place)
                if end + len("e+") < len(self._text):  # or it may be only the start of a number
                    self._place = end
                    return value
            if not self._read_on():
                value, self._place = _DECODER.raw_decode(self._text, self._place)
                return value

    def _takes(self, mark: str) -> bool:
        if found := self._next() == mark:
            self._place += 1
        return found

    def _next(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while not (found := _VISIBLE.search(self._text, self._place)):
            if not self._read_on():
                return ""
        self._place = found.start()
        return found[0]

    def _read_on(self) -> bool:
        rest = self._text[self._place :]
        more = self._stream.read(max(_AT_A_TIME, len(rest)))
        self._text, self._place = rest + more, 0
        return bool(more)
