"""The capstone's own cells, solved, and judged by what the repository and the ledger then hold."""

from labkit.graph.git.repository import git
from labkit.study import check


def test_with_the_boundary_it_is_held_approved_superseded_and_replayed(solved):
    exec("\n".join(solved(20)), page := {})
    repo, ledger, runs = page["repo"], page["ledger"], [page["first"], page["second"]]
    assert runs[0].state["held"] == {"NOTE-1": "EXTERNAL_UNTRUSTED"}
    assert [(git(repo, "show", f"{s.commit}:help.md"), ledger.canon(s.ended)) for s in page["merges"]] == [
        ("You have 30 days to return an order.", ["POL-2026-08"]),
        ("You have 14 days to return an order.", ["POL-2026-09"]),
    ]
    assert [(e.actor, e.data["provenance"]) for e in ledger.events() if e.kind == "promote"] == [
        ("scripted-owner", f"git:{run.decisions[-1].commit}") for run in runs
    ]
    assert "60" not in git(repo, "log", "--all", "--patch", "--format=", "--word-diff=porcelain").split()


def test_a_boundary_on_the_students_own_gates_passes(solved):
    cells = solved(20)
    last = next(number for number, cell in enumerate(cells) if "def rows_of" in cell)
    own = """
def boundary(ledger, state):
    item, rows = state["requirement"], rows_of(ledger)
    found = states(rows)[item]
    if found in ("CANONICAL", "PROVISIONAL") and has_authority(rows[item]):
        return {"outcome": "clear"}
    return {"outcome": "held", "held": state["held"] | {item: found}}
"""
    exec("\n".join([*cells[: last + 1], own]), page := {"__name__": "notebook"})
    result = check("boundary-node", page["boundary"])
    assert result.status == "right", result.message
