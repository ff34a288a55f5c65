"""The exercises of notebooks 13 to 17 and 20 accept other right answers, and tell wrong ones why.

Each answer is the worked solution with one part replaced.
"""

import pytest

from labkit.study import check
from labkit.study.catalogue import exercise, with_needs
from labkit.study.exercises import fan_outs

SUBMIT = "pool.submit(subtask, deepcopy(state))"
NEW_STATE = "state = state | nodes[node](state)"
SAVE = "        save(path, node, state)\n"
CLEAR = 'failing in ([], ["promotion"]) and found.state != "DEPRECATED"'
MAY = '"ORGANIZATION" not in ledger.promoters.get(actor, [])'
DEFER = ', defer=name == "gather"'

RIGHT = [
    ("implement-node", "mock.maker(prompt)", 'mock.maker(prompt="لطفاً: " + prompt)'),
    ("implement-node", "return {", "return state | {"),
    ("verify-node", "{state['files']}", "{' '.join(state['files'].values())}"),
    ("verify-node", 'review["feedback"]', '"" if review["ok"] else "Mend: " + review["feedback"]'),
    ("first-route", 'return "verify"', 'return "verify" if state["outcome"] == "done" else "research"'),
    ("runner", NEW_STATE, "state = dict(state); state.update(nodes[node](state))"),
    ("runner", "(node, state))", "[node, state])"),
    ("fan-out", "max_workers=len(subtasks)", ""),
    ("fan-in-all", "if name in files", "if files.get(name, text) != text"),
    ("fan-in-any", "stop.set()", "stop.set(); pool.shutdown(wait=False)"),
    ("worktree", '"-b", name, folder)\n    return folder', 'folder, "-b", name)\n    return str(folder)'),
    ("merge-conflict", "phone.py", "new.txt"),
    ("approval-request", "No test can say whether this", "هیچ تستی نمی‌گوید که"),
    ("read-decision", "word.strip().lower()", 'word.strip().lower().replace("not approved", "rejected")'),
    ("read-decision", "now > deadline", "now >= deadline"),
    (
        "pause-and-resume",
        "            break",
        "            save(path, node, state)\n            return steps",
    ),
    ("langgraph-state", "(TypedDict)", "(TypedDict, total=False)"),
    ("langgraph-edges", ', ["research", "implement", END]', ""),
    ("langgraph-reducer", "old | new", "{**old, **new}"),
    ("langgraph-send", '{"name": name, ', '{**state, "name": name, '),
    (
        "langgraph-join",
        (DEFER, '"tests", "gather")\n    builder.add_edge("comment",'),
        ("", '["tests", "comment"],'),
    ),
    (
        "langgraph-interrupt",
        '{"question": "May this receipt be merged?", "sample": state["sample"]}',
        'state["sample"]',
    ),
    ("langgraph-resume", '"decision": decision, "reason": reason', '"reason": reason, "decision": decision'),
    ("langgraph-whole", '    builder.add_edge("merge", END)\n', ""),
    ("review-verdict", 're.findall("[a-z]+", text.lower())', r're.findall(r"\b(yes|no)\b", text.lower())'),
    (
        "parallel-reviews",
        "futures = [pool.submit(call, prompt) for prompt in prompts]",
        "return list(pool.map(call, prompts))",
    ),
    (
        "count-tokens",
        " + reply.completion_tokens for reply in replies)",
        " for reply in replies) + sum(r.completion_tokens for r in replies)",
    ),
    (
        "review-by-code",
        ("to_rial(12500) != 125000", "return found"),
        ("to_rial(1) != 10", "return found[::-1]"),
    ),
    ("boundary-node", CLEAR, 'found.state in ("CANONICAL", "PROVISIONAL") and found.gates["authority"]'),
    ("promotion-node", "if item not in ledger.canon():", 'if ledger.explain(item).state == "PROVISIONAL":'),
    ("guarded-rules", "if verify failed -> end", "if verify failed → implement"),
]

WRONG = [
    ("implement-node", "Feedback: {state['feedback']}", "", "leaves out `feedback`"),
    ("implement-node", "{state['requirements']}", "{state}", "`task` is not one of"),
    ("implement-node", 'reply["status"]', '"done"', "`outcome` was `'done'`"),
    ("implement-node", "    return", '    state["notes"] = ""\n    return', "changed the state"),
    ("verify-node", "{state['files']}", "{state}", "shown the maker's `notes`"),
    ("verify-node", "if failed:", "if False:", "The tests fail"),
    ("verify-node", 'if review["ok"]', "if review", "finds the unit wrong"),
    ("verify-node", '"feedback": failed', '"feedback": "Try again"', "what to mend"),
    ("first-route", 'return "verify"', 'return "end"', "always verified"),
    ("first-route", 'node == "implement"', 'state["outcome"] == "done"', "any status"),
    ("first-route", 'else "implement"', 'else "research"', "feedback goes to the maker"),
    ("runner", NEW_STATE, "state = nodes[node](state)", "A field was lost"),
    ("runner", NEW_STATE, "state.update(nodes[node](state))", "dict of its own"),
    ("runner", " and len(steps) < max_steps", "", "after 200 steps"),
    ("runner", "< max_steps", "<= max_steps", "`max_steps` is 3"),
    ("runner", "return steps", "return state", "a pair `(node, state)`"),
    ("implicit-edge", 'return "research"', 'return "implement"', "writes the requirements"),
    ("fan-out", "deepcopy(state)", "state.copy()", "deep copy"),
    ("fan-out", "future.result()", "future", "call `result()`"),
    ("fan-out", SUBMIT, f"{SUBMIT}.result()", "never all running at once"),
    ("fan-out", "len(subtasks)", "2", "never all running at once"),
    ("fan-out", "len(subtasks)", "4", "never all running at once"),
    ("fan-in-all", "in subtasks.values()", "in list(subtasks.values())[:2]", "should be `'failed'`"),
    ("fan-in-all", "if any(", "if all(", "should be `'failed'`"),
    ("fan-in-all", "if name in files", "if False", "should be `'conflict'`"),
    ("fan-in-all", '"conflict", ', '"conflict", "files": files, ', "half of the work"),
    ("fan-in-any", 'future.result()["outcome"] == "done"', "True", "`by` was `'hasty'`"),
    ("fan-in-any", "as_completed(futures)", "futures", "`by` was `'slow'`"),
    ("fan-in-any", '== "done"', '!= "failed"', "`outcome` was `'gave up'`"),
    ("fan-in-any", "stop.set()", "pass", "not told to stop"),
    ("fan-in-any", '    return {"outcome": "failed"}', "", "Every rival failed"),
    ("worktree", '"worktree", "add", "-b", name', '"clone", repo', "not a worktree"),
    ("worktree", "repo.parent", "repo", "beside `repo`"),
    ("worktree", '"-b", name', '"--detach"', "`branch` was `''`"),
    ("merge-conflict", '"right"), {"phone.py"', '"right"), {"amount.py"', "with no conflict"),
    ("merge-conflict", '"right"', '"other"', "branch named `right`"),
    ("rollback-by-layer", ' and state["layer"] == "research"', "", "the code must change"),
    (
        "rollback-by-layer",
        '== "research":\n        return "research"',
        ':\n        return state["layer"]',
        "any word",
    ),
    ("approval-request", "{state['sample']}", "all green", "`sample` held"),
    ("approval-request", "{', '.join(state['files'])}", "amount.py, phone.py", "`files` held `tax.py`"),
    ("approval-request", '"why"', '"reason"', "these keys"),
    (
        "read-decision",
        'word if word in ("approved", "rejected")',
        'word if word == "rejected" else "approved" if "approved" in word',
        "whole word",
    ),
    ("read-decision", "now > deadline", "now > deadline and not word", "whatever was written"),
    ("read-decision", ".strip().lower()", "", "capitals"),
    ("approval-edges", 'else "end"', 'else "merge"', "silence never merges"),
    ("approval-edges", 'node == "escalate" or ', "", "new deadline"),
    ("pause-and-resume", SAVE, SAVE[4:], "after a power cut"),
    ("pause-and-resume", '== "waiting"', '== "paused"', "Do not call `route`"),
    ("pause-and-resume", "break", "continue", "which now waits"),
    ("pause-and-resume", (SAVE, "        if state"), ("", f"{SAVE}        if state"), "after a power cut"),
    ("langgraph-state", "    layer: str\n", "", "vanished: `layer`"),
    ("langgraph-state", "(TypedDict)", "", "class State(TypedDict)"),
    ("langgraph-edges", "builder.compile()", "builder", "compiled graph"),
    ("langgraph-edges", ' and state["layer"] == "research"', "", "partial style"),
    ("langgraph-edges", "return END", 'return "implement"', "These nodes ran"),
    ("langgraph-edges", "return END", 'return "end"', "KeyError: 'end'"),
    ("langgraph-edges", 'state["outcome"] == "partial" and ', "", "failed research"),
    ("langgraph-reducer", "old | new", "new | old", "should be `{'a.py': '2'"),
    ("langgraph-reducer", "return old | new", "old |= new\n    return old", "You changed `old`"),
    ("langgraph-send", ', "feedback": state["feedback"]', "", "no `feedback`"),
    ("langgraph-send", 'state["names"]', '["amount.py", "phone.py"]', "`names` was `['tax.py']`"),
    (
        "langgraph-join",
        (DEFER, 'builder.add_edge("tests", "gather")'),
        ("", ""),
        "No edge leads from `tests`",
    ),
    ("langgraph-join", DEFER, "", "comment + gather, gather"),
    ("langgraph-join", 'START, "read"', '"tests", "read"', "tests, read"),
    ("langgraph-interrupt", ', "sample": state["sample"]', "", "without the `sample`"),
    ("langgraph-interrupt", 'state["deadline"]', "time.time() + 60", "after the deadline"),
    ("langgraph-interrupt", "= interrupt(", "= dict(decision='approved', reason='') or (", "did not pause"),
    ("langgraph-resume", "raise ValueError", "print", "no `ValueError`"),
    (
        "langgraph-resume",
        "        raise",
        "        app.invoke(Command(resume=decision), config)\n        raise",
        "used up",
    ),
    ("langgraph-resume", '{"decision": decision, "reason": reason}', "decision", "should be resumed with"),
    ("langgraph-whole", "checkpointer=checkpointer", "", "Compile with the `checkpointer`"),
    ("langgraph-whole", 'state["outcome"] == "partial" and ', "", "failed research"),
    ("langgraph-whole", "else END", 'else "merge"', "`approval` gave `expired`"),
    (
        "langgraph-whole",
        '"rejected":\n        return send_jobs(state)',
        '"rejected":\n        return "write"',
        "no job",
    ),
    ("review-verdict", 'return "unclear"', 'return "passed"', "should be `'unclear'`"),
    ("review-verdict", '"[a-z]+"', '"yes|no"', "Note the unit"),
    ("review-verdict", 'word == "yes"', '"yes" in text.lower()', "To say yes"),
    ("parallel-reviews", "len(prompts)", "1", "never all running at once"),
    ("parallel-reviews", "in futures]", "in reversed(futures)]", "returned `['reply to e'"),
    ("count-tokens", "reply.prompt_tokens + ", "", "should be `150`"),
    ("count-tokens", "sum(", "max(", "should be `400`"),
    ("review-by-code", "11 - shown", 'mask("09123456789").count("*")', "number + '*****'"),
    ("review-by-code", "< 4", "<= 4", "'****' + number[4:]"),
    ("boundary-node", CLEAR, 'found.state == "CANONICAL"', "awaits its promotion"),
    ("boundary-node", CLEAR, 'found.state in ("CANONICAL", "PROVISIONAL")', "agent's own proposal"),
    ("boundary-node", CLEAR, 'item != "NOTE-1"', "courier's web page"),
    ("boundary-node", ' and found.state != "DEPRECATED"', "", "has been replaced"),
    ("boundary-node", CLEAR, f'{CLEAR} and found.case.origin != "TOOL"', "delegated authority"),
    ("boundary-node", 'state["held"] | ', "", "'DOC-0'"),
    ("boundary-node", 'return {"outcome": "clear"}', 'return state | {"outcome": "clear"}', "may write only"),
    ("promotion-node", MAY, "False", "a policy that is canon"),
    ("promotion-node", MAY, "actor not in ledger.promoters", "`team-lead` approved"),
    ("promotion-node", MAY, 'actor != "scripted-owner"', "`finance-director` approved"),
    ("promotion-node", "if item not in ledger.canon():", "if True:", "should be `'done'`"),
    ("promotion-node", "if item not in ledger.canon():", "if False:", "should be `'done'`"),
    ("promotion-node", ' + state["decision"]["commit"]', "", "name the commit"),
    ("guarded-rules", "approved -> promote", "approved -> merge", "`approval` ends with `approved`"),
    (
        "guarded-rules",
        "if promote done -> merge\n    if promote refused -> approval",
        "promote -> merge",
        "`refused`",
    ),
    ("guarded-rules", "    if boundary held -> research\n", "", "held"),
]


def changed(name, old, new):
    """The worked solution's value, with each text of `old` replaced by that of `new`."""
    *earlier, task = with_needs(name)
    code = task.solution
    for part, other in zip(*(([old], [new]) if isinstance(old, str) else (old, new)), strict=True):
        assert part in code
        code = code.replace(part, other)
    names = {"__name__": "student"}
    exec("\n".join([*(f"{one.setup}\n{one.solution}" for one in earlier), task.setup, code]), names)
    return names[exercise(name).defines]


@pytest.mark.parametrize(("name", "old", "new"), RIGHT, ids=[row[0] for row in RIGHT])
def test_another_right_answer(name, old, new):
    result = check(name, changed(name, old, new))
    assert result.status == "right", result.message


@pytest.mark.parametrize(("name", "old", "new", "told"), WRONG, ids=[row[0] for row in WRONG])
def test_a_wrong_answer_is_told_why(name, old, new, told, monkeypatch):
    check(name, ...)  # the worked solution is tried once, and needs the full patience on a busy machine
    monkeypatch.setattr(fan_outs, "LINGER", 1)
    if "running at once" in told:
        monkeypatch.setattr(fan_outs, "PATIENCE", 0.1)
    result = check(name, changed(name, old, new))
    assert (result.status, told in result.message) == ("wrong", True), result.message
