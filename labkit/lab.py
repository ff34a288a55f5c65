"""What the lab's run_checks.py does. Standard library only."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from labkit.canon.answers import Classifier, answer_for, crash
from labkit.canon.cases import BASELINE, COLUMNS, Case
from labkit.canon.evidence_file import JudgedItem, read_evidence
from labkit.canon.rules import allowed_verdicts, classify
from labkit.errors import BadInput, Exit, LabkitError
from labkit.i18n import LANGUAGES, _, language, set_language
from labkit.study.diagnosis import diagnose
from labkit.study.headings import without_links
from labkit.study.own_ledger import not_yours
from labkit.study.plain import fixture_evidence
from labkit.study.student_code import borrowed, is_blank
from labkit.text import aligned, utf8_console

HEADER = ("case_id", *COLUMNS, "state", "reason")


def main(folder: str, arguments: list[str]) -> int:
    """Check the evaluator.py of a lab's folder. It passes if it is right, and is the student's own work."""
    utf8_console()
    options, path = _parse(arguments), Path(folder, "evaluator.py")
    set_language(options.lang)
    print(_("Checking `{file}`", file=path), end="\n\n", flush=True)
    try:
        names, evidence = _load(path), Path(folder, "fixtures", "cases.json")
        evaluate, entries = names.get("evaluate", ...), read_evidence(evidence)
        cases = _own_cases(names, evidence) if "case_of" in names else [entry.case for entry in entries]
        rows = [_row(entry, case, evaluate) for entry, case in zip(entries, cases, strict=True)]
        print(*_fitted([HEADER, *rows]), sep="\n\n", end="\n\n", flush=True)
        _require_own_work(names, path)
        passed = _report(entries, rows)
        if options.all:
            print(without_links(str(diagnosis := diagnose(evaluate))))
            passed = passed and not diagnosis.wrong
    except LabkitError as error:
        print(error, file=sys.stderr)
        return error.status
    return Exit.DONE if passed else Exit.FAILED


def _parse(arguments: list[str]) -> Namespace:
    parser = ArgumentParser(description="Check evaluator.py against the lesson's eight fixtures.")
    parser.add_argument("--all", action="store_true", help="also check every possible case")
    parser.add_argument("--lang", choices=LANGUAGES, default=language())
    return parser.parse_args(arguments)


def _load(path: Path) -> dict[str, Any]:
    """The names that the file defines. It is read afresh, so no stale bytecode stands in for an edit."""
    module = sys.modules["evaluator"] = ModuleType("evaluator")
    module.__file__ = str(path)
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise LabkitError(crash(error), "`evaluator.py`") from None
    return vars(module)


def _own_cases(names: dict[str, Any], evidence: Path) -> list[Case]:
    """The fixtures' cases as the file's own `case_of` computes them from their evidence."""
    cases, related = (
        [names.get("UNDECIDED", {}) | row for row in rows] for rows in fixture_evidence(evidence)
    )
    try:
        found = [names["case_of"](row, cases + related) for row in cases]
        return [BASELINE.change(**{field: getattr(case, field) for field in Case._fields}) for case in found]
    except (Exception, SystemExit) as error:
        raise LabkitError(crash(error), "`case_of`") from None


def _require_own_work(names: dict[str, Any], path: Path) -> None:
    if is_blank(names.get("evaluate", ...)):
        message = _(
            "`evaluate` is not written yet. Write it there, or let notebook 08 put your ledger there."
        )
        raise LabkitError(message, "`evaluator.py`")
    for function in ("evaluate", "case_of"):
        if name := borrowed(names.get(function), ["labkit"]):
            message = _("`{name}` would do the work for you. Write this step yourself.", name=name)
            raise LabkitError(message, "`evaluator.py`")
    if worked := not_yours(path.read_text(encoding="utf-8", errors="replace")):
        message = _("Not yours yet: `{names}`. Solve these, then run `write_ledger()` in notebook 08 again.")
        raise LabkitError(message.format(names=", ".join(worked)), "`evaluator.py`")


def _row(entry: JudgedItem, case: Case, evaluate: Classifier) -> tuple[str, ...]:
    if is_blank(evaluate):
        return (entry.case_id, *case.row().values(), "?", "?")
    state, reason = answer_for(evaluate, case)
    reason = reason or next((v.reason for v in allowed_verdicts(case) if v.state == state), None)
    return (entry.case_id, *case.row().values(), state, reason or "-")


def _report(entries: list[JudgedItem], rows: list[tuple[str, ...]]) -> bool:
    """Print each cell that differs from its fixture's expected row, and say whether none does."""
    failed = set()
    for entry, row in zip(entries, rows, strict=True):
        if not isinstance(entry.expected, dict) or "state" not in entry.expected:
            raise BadInput(_("It needs an `expected` row with a `state`."), "`cases.json`", f"`{row[0]}`")
        found = dict(zip(HEADER, row, strict=True))
        if row[-2:] in allowed_verdicts(entry.case):  # another order that the lesson allows is as right
            found |= classify(entry.case)._asdict()
        for column, value in entry.expected.items():
            if found.get(column) != value:
                message = _("MISMATCH `{case}`: `{column}` is `{found}`, and `{expected}` was expected.")
                print(message.format(case=row[0], column=column, found=found.get(column), expected=value))
                failed.add(entry.case_id)
                if column == "state":  # then its reason differs too, which is no news
                    break
    print(_("{right} of {total} fixtures match.", right=len(entries) - len(failed), total=len(entries)))
    return not failed


def _fitted(table: Sequence[Sequence[str]]) -> Iterator[str]:
    """The table in as many parts as the terminal's width needs, with its rows numbered in each."""
    numbers = ["#", *map(str, range(1, len(table)))]

    def drawn(columns: list[Sequence[str]]) -> str:
        return aligned(list(zip(numbers, *columns, strict=True)))

    part: list[Sequence[str]] = []
    for column in zip(*table, strict=True):
        if part and max(map(len, drawn([*part, column]).splitlines())) >= shutil.get_terminal_size().columns:
            yield drawn(part)
            part = []
        part.append(column)
    yield drawn(part)
