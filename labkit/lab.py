"""What the lab's run_checks.py does. Standard library only."""

import sys
from importlib import import_module

from labkit.canon.answers import Classifier, answer_for, crash, is_right
from labkit.canon.cases import COLUMNS
from labkit.canon.evidence_file import JudgedItem, read_evidence
from labkit.canon.rules import allowed_verdicts, classify
from labkit.errors import BadInput, Exit, LabkitError
from labkit.i18n import _, set_language
from labkit.text import aligned, utf8_console


def main(folder: str, arguments: list[str]) -> int:
    utf8_console()
    everything = _parse(arguments) if arguments else False
    try:
        evaluate = _evaluator()
        passed = _check_fixtures(read_evidence(f"{folder}/fixtures/cases.json"), evaluate)
        if everything:
            from labkit.study.diagnosis import diagnose

            print(diagnosis := diagnose(evaluate))
            passed = passed and not diagnosis.wrong
    except LabkitError as error:
        print(error, file=sys.stderr)
        return error.status
    return Exit.DONE if passed else Exit.FAILED


def _parse(arguments: list[str]) -> bool:
    from argparse import ArgumentParser

    from labkit.i18n import LANGUAGES, language

    parser = ArgumentParser(description="Check evaluator.py against the lesson's eight fixtures.")
    parser.add_argument("--all", action="store_true", help="also check every possible case")
    parser.add_argument("--lang", choices=LANGUAGES, default=language())
    options = parser.parse_args(arguments)
    set_language(options.lang)
    return bool(options.all)


def _evaluator() -> Classifier:
    sys.dont_write_bytecode = True  # an edit within the same second could leave stale bytecode in use
    try:
        evaluate: Classifier = import_module("evaluator").evaluate
    except (Exception, SystemExit) as error:
        raise LabkitError(crash(error), "`evaluator.py`") from None
    return evaluate


def _check_fixtures(entries: list[JudgedItem], evaluate: Classifier) -> bool:
    rows: list[tuple[str, ...]] = [("case_id", *COLUMNS, "state", "reason")]
    mismatches, failed = [], set()
    for case_id, _evidence, case, expected in entries:
        if not isinstance(expected, dict) or "state" not in expected:
            raise BadInput(_("It needs an `expected` row with a `state`."), "`cases.json`", f"`{case_id}`")
        state, reason = answer_for(evaluate, case)
        reason = reason or next((v.reason for v in allowed_verdicts(case) if v.state == state), None)
        rows.append((case_id, *case.row().values(), state, reason or "-"))
        # Another order that the lesson allows is as right as the course's own.
        verdict = classify(case) if is_right(case, state, reason) else (state, reason or "-")
        found = dict(zip(rows[0][1:], (*case.row().values(), *verdict), strict=True))
        for column, value in expected.items():
            if found.get(column) != value:
                message = _("MISMATCH `{case}`: `{column}` is `{found}`, and `{expected}` was expected.")
                mismatches.append(
                    message.format(case=case_id, column=column, found=found.get(column), expected=value)
                )
                failed.add(case_id)
    total = _("{right} of {total} fixtures match.", right=len(entries) - len(failed), total=len(entries))
    print(aligned(rows), "", *mismatches, total, sep="\n")
    return not failed
