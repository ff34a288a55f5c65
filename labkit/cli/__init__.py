"""The `labkit` command: parses arguments, runs one command, turns errors into an exit status."""

import errno
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TextIO, cast

from labkit.cli.arguments import parser
from labkit.errors import Exit, LabkitError
from labkit.i18n import set_language
from labkit.text import printable, utf8_console


class _Unread:
    """Standard output that outlives its reader. After `| head`, a command ends its work and tells how."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows' word for it
                raise
            with Path(os.devnull).open("w") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def main(argv: Sequence[str] | None = None) -> int:
    utf8_console()
    args = parser().parse_args(argv)
    if "lang" in args:
        set_language(args.lang)
    try:
        with redirect_stdout(cast(TextIO, _Unread(sys.stdout))):
            return int(resolve_name(args.run)(args))
    except LabkitError as error:
        print(printable(str(error)), file=sys.stderr)
        return error.status
    except OSError as error:
        print(f"{error.filename}: {error.strerror}" if error.filename else error, file=sys.stderr)
        return Exit.BAD_INPUT
    except KeyboardInterrupt:
        return Exit.FAILED
