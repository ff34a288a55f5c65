"""What can be read off a student's answer: whether it is written yet, what it leans on, where it failed."""

import ast
import dis
import inspect
import textwrap
import traceback
from collections.abc import Collection, Iterator
from enum import Enum
from types import CodeType, FunctionType, ModuleType

from labkit.i18n import _

# All that an empty function compiles to, plain or async, on Python 3.11 and later.
_IDLE = {"RESUME", "NOP", "LOAD_CONST", "RETURN_CONST", "RETURN_VALUE", "RETURN_GENERATOR", "POP_TOP"}
_IDLE |= {"CALL_INTRINSIC_1", "RERAISE"}


def is_blank(answer: object) -> bool:
    """True for `...`, a function that is empty or still holds a `...`, and a collection of only these."""
    if isinstance(answer, dict | list | tuple):
        return bool(answer) and all(map(is_blank, answer.values() if isinstance(answer, dict) else answer))
    if isinstance(answer, FunctionType):
        function = inspect.unwrap(answer)
        return _is_empty(function.__code__) or _has_a_gap(function)
    return answer is ... or (isinstance(answer, str) and answer.strip() == "...")


def borrowed(answer: object, packages: Collection[str]) -> str | None:
    """The name of something from these packages that a function uses, itself or through its helpers.

    Their enums and records only name values, so they do not count.
    """
    seen, left = set(), [(getattr(answer, "__name__", ""), answer)] if callable(answer) else []
    while left:
        name, value = left.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        kind = value if isinstance(value, type) else type(value)
        home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
        if str(home).partition(".")[0] in packages and not issubclass(kind, Enum | tuple):
            return name
        if isinstance(value, tuple | list):
            left += [(name, part) for part in value]
        elif isinstance(value, FunctionType) and home == getattr(answer, "__module__", None):
            for step in instructions(value.__code__):
                if step.opname == "IMPORT_NAME" and step.argval.partition(".")[0] in packages:
                    return str(step.argval)
                if step.opname == "LOAD_GLOBAL" and step.argval in value.__globals__:
                    left.append((step.argval, value.__globals__[step.argval]))
    return None


def failure(error: BaseException, files: Collection[str]) -> str:
    """An exception from a student's code as a sentence, with the last line that it passed in their files."""
    told = f"{type(error).__name__}: {error}"
    lines = [frame.line for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    if not lines or not lines[-1]:
        return _("Calling your code raised `{error}`.", error=told)
    message = _("Your code raised `{error}` at `{line}`.", error=told, line=lines[-1])
    if isinstance(error, NameError):
        message += " " + _("If a cell above defines that name, run that cell first.")
    return message


def _is_empty(code: CodeType) -> bool:
    steps = list(dis.get_instructions(code))
    return all(step.opname in _IDLE and ("CONST" not in step.opname or step.argval is None) for step in steps)


def _has_a_gap(function: FunctionType) -> bool:
    try:
        nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))))
    except (OSError, SyntaxError):  # no source, or a lambda in the middle of a line
        return ... in function.__code__.co_consts
    in_types = {part for node in nodes if isinstance(node, ast.Subscript) for part in ast.walk(node.slice)}
    return any(isinstance(node, ast.Constant) and node.value is ... for node in set(nodes) - in_types)


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """The steps of compiled code, and of every function inside it."""
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from instructions(inner)
