"""Brings the pieces of a student's ledger into a later notebook, and joins them into one file."""

import hashlib
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from labkit.files.writing import write_whole
from labkit.i18n import _
from labkit.paths import COURSE, home, make_home
from labkit.study import pieces
from labkit.study.catalogue import Exercise, run
from labkit.study.checks import Advice
from labkit.study.headings import heading

EVALUATOR = Path("lab/PLN-026-LAB1/learner/evaluator.py")

_NOT_YOURS = "# Not yours yet: the worked solution of {name}, from notebook {number}."

_OPENING = '''"""My Agent Canon Boundary & Authority Ledger. It needs nothing but Python.

`python evaluator.py` prints the table of section 12, computed from the evidence in fixtures/cases.json.
"""'''

_ENDING = """if __name__ == "__main__":
    evidence = json.loads((Path(__file__).parent / "fixtures" / "cases.json").read_bytes())
    cases = [UNDECIDED | row for row in evidence["cases"]]
    related = [UNDECIDED | row for row in evidence["related"]]
    for row in cases:
        case = case_of(row, cases + related)
        state = evaluate(case)
        print(row["case_id"], state, REASONS[state])
        print("   ", case.origin, case.authority, f"{case.scope}/{case.lifetime}", *case[4:])"""


def bring_ledger(before: str) -> Advice:
    """Define, in the caller's notebook, every piece from the notebooks before this number."""
    tasks = [task for task in pieces.all_pieces() if _number(task) < before]
    names = run(tasks[-1].name, own := pieces.kept())
    sys._getframe(1).f_globals.update({name: value for name, value in names.items() if name[:2] != "__"})
    return Advice(_("Your ledger so far"), _whose(tasks, own))


def write_ledger() -> Advice:
    """Join the pieces into the lab's evaluator.py, unless the student has edited that file."""
    path, stamp, own = make_home() / EVALUATOR, pieces.folder() / "evaluator.sha256", pieces.kept()
    untouched = {_digest(COURSE / EVALUATOR), stamp.read_text() if stamp.exists() else ""}
    if path.exists() and _digest(path) not in untouched:
        message = _(
            "You have edited `{file}`, so it stays as it is. To have it made afresh from your notebooks, "
            "rename it and run this cell again."
        )
        return Advice(_("Not written"), message.format(file=EVALUATOR.as_posix()))
    write_whole(path, joined(own).encode())
    write_whole(stamp, _digest(path).encode())
    if not (home() / (evidence := EVALUATOR.parent / "fixtures" / "cases.json")).exists():
        write_whole(home() / evidence, (COURSE / evidence).read_bytes())
    where = _("Your ledger is in `{file}`.", file=EVALUATOR.as_posix())
    return Advice(_("Written"), f"{where}\n{_whose(pieces.all_pieces(), own)}")


def joined(own: Mapping[str, str]) -> str:
    """The whole file. A piece that is missing from `own` is the worked solution, and is marked as such."""
    imports, parts = ["import json", "from pathlib import Path"], list[str]()
    for task in pieces.all_pieces():
        for found in pieces.statements(f"{task.setup}\n{own.get(task.name, task.solution)}"):
            if found.text.startswith(("import ", "from ")):
                imports.append(found.text)
            elif task.name not in own and task.defines in found.binds:
                parts.append(f"{_NOT_YOURS.format(name=task.defines, number=_number(task))}\n{found.text}")
            else:
                parts.append(found.text)
    top = "\n".join(sorted(set(imports), key=lambda line: (line.startswith("from"), line)))
    return "\n\n\n".join([f"{_OPENING}\n\n{top}", *dict.fromkeys(parts), _ENDING]) + "\n"


def not_yours(source: str) -> list[str]:
    """The functions of a joined file that are still marked as worked solutions."""
    return re.findall(_NOT_YOURS.format(name=r"(\w+)", number=r"\d+"), source)


def _whose(tasks: list[Exercise], own: Mapping[str, str]) -> str:
    lines = []
    if mine := [f"`{task.defines}`" for task in tasks if task.name in own]:
        lines.append(_("Written by you: {names}", names=" ".join(mine)))
    missing = [task for task in tasks if task.name not in own]
    for number in dict.fromkeys(map(_number, missing)):
        names = " ".join(f"`{task.defines}`" for task in missing if _number(task) == number)
        lines.append(
            _(
                "Worked solutions, until you solve them in notebook {number}: {names}",
                number=number,
                names=names,
            )
        )
    return "\n".join(lines)


def _number(task: Exercise) -> str:
    return heading(task.name).notebook[:2]


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
