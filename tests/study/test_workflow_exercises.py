"""Notebook 18's exercises, and notebook 19's windows on the assignment."""

import pytest

from labkit import graph, set_language
from labkit.errors import BadInput
from labkit.study import check
from labkit.study.catalogue import worked
from labkit.views.graph.assignment import Answers, labkit_graph


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("maker-table", '"{python}", ', '"{python}", "-S", ', None),
        ("maker-table", "edits = true", "", "`edits = true`"),
        ("maker-table", "edits = true", "edits = True", "line 8"),
        ("maker-table", ', "feedback"]', "]", '`reads` should hold `"feedback"`'),
        ("maker-table", "reads", "read", "Did you mean `reads`?"),
        ("maker-table", "[nodes.implement]", "[implement]", "`[nodes.implement]`"),
        ("rule-lines", "->", "→", None),
        ("rule-lines", "failed -> implement", "failed -> research", None),
        ("rule-lines", '"if implement lacks information -> research",', "", "where `lacks information` goes"),
        ("rule-lines", "information -> research", "information -> verify", "`implement: lacks information`"),
        ("rule-lines", "failed -> implement", "failed -> merge", "skips_verification"),
        ("fan-in-table", "conflict -> end", "conflict -> research", None),
        ("fan-in-table", "amount, phone", "phone, amount", None),
        ("fan-in-table", '"all"', '"any"', "only one module"),
        ("fan-in-table", 'fan_in = "all"', "", "`fan_in = "),
        ("fan-in-table", '"all"', '"all"\nwrites = ["feedback"]', "write over `feedback`"),
        ("fan-in-table", "gather failed -> research", "gather failed -> amount, phone", "`gather: failed`"),
        ("approval-table", '"48h"', '"2d"', None),
        ("approval-table", "No test can tell whether the mask", "هیچ تستی نمی‌فهمد که", None),
        ("approval-table", '"48h"', "48", '`timeout = "48h"`'),
        ("approval-table", '"reject"', '"escalate"', '`on_timeout = "reject"`'),
        ("approval-table", 'writes = ["feedback"]', "", '`writes` should hold `"feedback"`'),
        ("approval-table", "request.why", "# request.why", "`request.why`"),
        ("approval-table", "request.why", "request.wy", "Did you mean `why`?"),
        ("layer-rules", "rejected -> implement", "rejected -> research", None),
        ("layer-rules", "is not research", "is implement", "other values of `layer`"),
        (
            "layer-rules",
            "not research -> implement",
            "not research -> research",
            "`verify: partial: implement`",
        ),
        ("layer-rules", "rejected -> implement", "rejected -> merge", "skips_approval"),
    ],
)
def test_a_variation_of_the_worked_solution(name, old, new, said):
    assert old in worked(name)
    result = check(name, worked(name).replace(old, new))
    assert result.status == ("wrong" if said else "right") and (said or "") in result.message, result.message


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ('request.why = "x"', "Only a human"),
        ('kind = "human"\nrequest = "x"', "request.why = "),
        ('kind = "human"\nrequest.changed = 3', "request.changed = "),
    ],
)
def test_a_request_that_cannot_be_shown_is_refused(keys, said):
    with pytest.raises(BadInput, match=said):
        graph.loads(f"[nodes.ask]\n{keys}")


def test_the_notebook_shows_a_command_in_its_language_and_edits_the_real_files(home):
    set_language("fa")
    assert "هنوز مخزنی" in repr(labkit_graph("status")) and not (home / "assignment").exists()
    repo = graph.init(home / "assignment", assignment=True)
    assert repr(labkit_graph("status")).count("○") == 5
    assert "راهنمایی 1 از 3" in repr(labkit_graph("check --experiment 1 --hint 1"))
    box = Answers().boxes[1]
    assert box.value == (repo / "retrospective.md").read_text(encoding="utf-8")
    box.value += "گراف برای کارِ چندمسیره است."
    assert "(تا حالا 4 کلمه)" in repr(labkit_graph("status"))
