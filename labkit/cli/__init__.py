"""The `labkit` command: parses arguments, runs one command, turns errors into an exit status."""

import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from labkit.cli.arguments import parser
from labkit.errors import Exit, LabkitError
from labkit.i18n import set_language
from labkit.text import utf8_console


def main(argv: Sequence[str] | None = None) -> int:
    utf8_console()
    args = parser().parse_args(argv)
    if "lang" in args:
        set_language(args.lang)
    try:
        return int(resolve_name(args.run)(args))
    except LabkitError as error:
        print(error, file=sys.stderr)
        return error.status
    except BrokenPipeError:
        return Exit.DONE
    except OSError as error:
        print(f"{error.filename}: {error.strerror}" if error.filename else error, file=sys.stderr)
        return Exit.BAD_INPUT
    except KeyboardInterrupt:
        return Exit.FAILED
