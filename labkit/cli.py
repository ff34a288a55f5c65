"""The `labkit` command: parses arguments, runs one command, turns errors into an exit status."""

import argparse
import sys
from collections.abc import Sequence

from labkit.commands import classify, course, graph, study
from labkit.errors import Exit, LabkitError
from labkit.i18n import LANGUAGES, set_language
from labkit.text import utf8_console


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="labkit", description="An offline course on governing AI agents.")
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    for module in (course, classify, study, graph):
        module.register(commands)
    _offer_language(top)
    return top


def _offer_language(command: argparse.ArgumentParser) -> None:
    """Accept --lang before or after any command's name."""
    command.add_argument("--lang", choices=LANGUAGES, default=argparse.SUPPRESS, help="the language to use")
    for action in command._actions:
        if isinstance(action, argparse._SubParsersAction):
            for child in action.choices.values():
                _offer_language(child)


def main(argv: Sequence[str] | None = None) -> int:
    utf8_console()
    args = parser().parse_args(argv)
    if "lang" in args:
        set_language(args.lang)
    try:
        return int(args.run(args))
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
