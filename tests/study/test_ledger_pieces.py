"""Each check of the student's ledger, on other right answers and on plausible wrong ones."""

import re

import pytest

from labkit import set_language
from labkit.course.editions import sources
from labkit.study import pieces
from labkit.study.catalogue import exercise, run
from labkit.study.checks import check
from labkit.study.exercises import trials
from labkit.study.plain import into_labkit

OLD, NEW = "POL-2026-08", "POL-2026-09"
OWNER = {"at": "2026-09-30", "actor": "policy-owner", "canon_item_id": NEW}
SUPERSEDE = OWNER | {"kind": "supersede", "other": OLD}
PROMOTE = OWNER | {"kind": "promote", "scope": "ORGANIZATION", "decision_ref": "minutes"}
SHIP = {"canon_item_id": "POL-SHIP-A"}
RULING = OWNER | SHIP | {"kind": "resolve", "other": "POL-SHIP-B"}


def variant(name, old, new):
    """The worked solution with a text replaced; or, if `old` is None, its signature with a new body."""
    task = exercise(name)
    source = task.solution.replace(old, new) if old else f"{task.solution.splitlines()[0]}\n    {new}"
    assert source != task.solution
    return run(name, {name: source})[task.defines]


RIGHT = [
    (
        "content-hash",
        None,
        "print(text); return f'sha256-nfc-lf:{hashlib.sha256(bytes(normal(text), \"utf8\")).hexdigest()}'",
    ),
    ("new-row", "row | UNDECIDED", "{**UNDECIDED, **row}"),
    ("record-item", 'known["content_hash"] != row["content_hash"]', 'known["content"] != item["content"]'),
    ("is-traced", 'bool(row["provenance_ref"])', 'row["provenance_ref"] not in ("", None)'),
    ("may-decide", None, "return actor in PROMOTERS and scope in PROMOTERS[actor]"),
    ("is-lasting", 'in ("ORGANIZATION", "WORKSPACE", "HANDOFF")', 'not in ("AGENT", "TASK", "SESSION")'),
    (
        "open-conflict",
        '(*row["conflicts_with"], rival["canon_item_id"])',
        '[rival["canon_item_id"], *row["conflicts_with"]]',
    ),
    ("holds-back", None, "return not (earned(row) and not earned(rival))"),
    ("replay-ledger", "        if event", '        if event["at"] > day: break\n        if event'),
    (
        "whole-classifier",
        '    if case.provenance == "NO" or',
        '    if case.conflict == "OPEN": return "INCONCLUSIVE"\n    if case.provenance == "NO" or',
    ),
    ("approved-not-canon", '.groupby("state").size().to_dict()', '["state"].value_counts()'),
    ("receive-handoff", '"UNKNOWN"', '"UNKNOWN" if set(arrived) <= set(declared or ()) else "HOLD"'),
    ("build-context", "states(rows).items()", "reversed(states(rows).items())"),
]

# The exercise, a slip in its solution, part of what the student is told, and the misconception named.
WRONG = [
    ("content-hash", '"sha256-nfc-lf:" + ', "", "before its hex digits", None),
    ("content-hash", "normal(text).encode", "text.encode", "Windows line end", None),
    ("content-hash", "normal(text).encode", "normal(text).lower().encode", "capitals are part", None),
    ("new-row", "{field: item[field] for field in DESCRIBED}", "dict(item)", "Copy only", None),
    ("new-row", "row | UNDECIDED", "row | UNDECIDED | item", "`promotion_state` is `'APPROVED'`", None),
    ("new-row", "{field: item[field] for field in DESCRIBED}", "item", "You changed `item`", None),
    ("record-item", None, 'rows[item["canon_item_id"]] = new_row(item)', "belongs to another text", None),
    ("record-item", 'elif known["content_hash"] != row["content_hash"]', "else", "Nothing is wrong", None),
    ("record-item", "known is None", 'not known or known["content"] == item["content"]', "must stay", None),
    ("is-traced", None, "return True", "no reference", "provenance_optional"),
    ("is-traced", None, 'return bool(row["provenance_ref"])', "leads to another text", None),
    (
        "is-traced",
        "return ",
        'return row["source_origin"] != "POLICY_DRAFT" or ',
        "no reference",
        "only_drafts_lack_provenance",
    ),
    ("is-traced", None, 'return "YES"', "`True` or `False`", None),
    ("is-traced", None, 'return row["provenance"]', "KeyError: 'provenance'` at `return row", None),
    ("may-decide", ".get(actor, [])", "[actor]", "actor='support-agent'", None),
    ("may-decide", None, "return actor in PROMOTERS", "gives this actor", None),
    ("authority-of", None, 'return row["authority_level"]', "`delegated_by` names nobody", None),
    (
        "authority-of",
        'may(row["delegated_by"], row["scope"])',
        'row["delegated_by"]',
        "may not decide in `ORGANIZATION`",
        None,
    ),
    (
        "has-authority",
        None,
        'return authority_of(row) != "NO_AUTHORITY"',
        "only `DELEGATED` counts",
        "label_is_authority",
    ),
    ("has-authority", '("TOOL", "RETRIEVAL")', '("TOOL",)', "RETRIEVAL", "retrieval_is_trusted"),
    ("has-authority", None, 'return row["authority_level"] == "ORG_POLICY"', "only `DELEGATED` counts", None),
    ("has-authority", "authority_of(row)", 'row["authority_level"]', "names nobody", None),
    ("is-lasting", None, 'return row["lifetime"] == "DURABLE"', "not a shared scope", "lifetime_is_scope"),
    ("is-lasting", ' and row["lifetime"] == "DURABLE"', "", "ends with the session", "scope_is_lifetime"),
    ("is-lasting", " and ", " or ", "not a shared scope", None),
    (
        "promote-item",
        'may(event["actor"], event["scope"])',
        'event["actor"] in PROMOTERS',
        "may not decide",
        None,
    ),
    (
        "promote-item",
        'may(event["actor"], event["scope"])',
        'may(event["actor"], row["scope"])',
        "not the row's",
        None,
    ),
    ("promote-item", 'not event["decision_ref"]', "False", "written down", None),
    ("promote-item", '!= "NONE"', '== "APPROVED"', "`REJECTED`", None),
    ("promote-item", '== "OPEN"', '== "open"', "`conflict_state` is `OPEN`", None),
    ("promote-item", '    row["lifetime"] = "DURABLE"', "", "`lifetime` is `'SESSION'`", None),
    (
        "promote-item",
        "    if not may",
        '    row["lifetime"] = "DURABLE"\n    if not may',
        "already changed",
        None,
    ),
    ("promotion-of", '"UNAUTHORIZED"\n', '"APPROVED"\n', "may not decide", "any_actor"),
    ("promotion-of", '"NO_ACTOR"\n', '"APPROVED"\n', "names nobody", "approved_is_enough"),
    ("promotion-of", '!= "APPROVED"', '== "NONE"', "REJECTED", None),
    ("earned-canon", ' == "APPROVED"', ' != ""', "Promotion gate fails", None),
    ("earned-canon", "is_traced(row) and ", "", "no reference", "provenance_optional"),
    ("holds-back", None, "return True", "`TOOL-77` has not earned", None),
    ("holds-back", None, "return earned(rival)", "`SUM-41` has not earned", None),
    ("open-conflict", ", (second, first)", "", "row of `POL-2026-09`", None),
    (
        "open-conflict",
        '*row["conflicts_with"], rival["canon_item_id"]',
        'rival["canon_item_id"],',
        "`conflicts_with`",
        None,
    ),
    ("open-conflict", "holds_back(row, rival)", "True", "has earned canon", None),
    (
        "open-conflict",
        '= "OPEN"',
        '= "OPEN"\n        else: row["conflict_state"] = "NONE"',
        "should be `'OPEN'`",
        None,
    ),
    ("is-superseded", "and earned(other)", "", "has not earned canon", None),
    ("is-superseded", 'row["scope"]', 'other["scope"]', "`support-lead` may not decide", None),
    ("is-superseded", None, 'return bool(row["supersedes_ref"])', "has earned canon", None),
    ("is-superseded", "in others", "in others[:]", "not subscriptable", None),
    ("is-superseded", "in others", "in list(others)[:1]", "not the first", None),
    ("is-traced", 'bool(row["provenance_ref"])', 'row["provenance_ref"]', "`bool(value)`", None),
    (
        "approved-not-canon",
        '== "APPROVED"',
        '== "APPROVED" and verdicts["state"] != ""',
        "Filter twice",
        None,
    ),
    ("conflict-of", None, 'return row["conflict_state"]', "`resolved_by` names nobody", None),
    ("replay-ledger", "<= day", "< day", "lack the row", None),
    ("replay-ledger", 'event["at"] <= day', "True", "should not be there", None),
    ("filter-applied", None, "return True", "no filter declared", "filter_optional"),
    ("filter-applied", "<= set", "== set", "has to arrive", None),
    (
        "is-superseded",
        "in others",
        'in [o for o in others if o["supersedes_ref"]][:1]',
        "not the first",
        None,
    ),
    ("case-of", 'promotion == "APPROVED" and ', "", "never approved", None),
    ("case-of", "authority_of(row)", 'row["authority_level"]', "`authority` is `'DELEGATED'`", None),
    ("case-of", '"YES" if is_traced(row) else "NO"', "is_traced(row)", "should be `'YES'`", None),
    ("case-of", "is_superseded(row, others)", "False", "is_superseded", None),
    ("whole-classifier", ' or case.promotion == "NO_ACTOR"', "", "NO_ACTOR", None),
    (
        "whole-classifier",
        'case.provenance == "NO"',
        "not case.provenance",
        "provenance=NO",
        "provenance_optional",
    ),
    (
        "whole-classifier",
        '== "OPEN"',
        '== "OPEN" and case.scope == "ORGANIZATION"',
        "conflict=OPEN",
        "conflicts_are_organization_wide",
    ),
    ("whole-classifier", '"HOLD"', '"hold"', "Did you mean `HOLD`", None),
    ("approved-not-canon", None, 'return {"HOLD": 1, "UNKNOWN": 1, "INCONCLUSIVE": 1}', "twice", None),
    ("approved-not-canon", '.groupby("state").size().to_dict()', "", "Those are the rows", None),
    ("all-states", "rows.values()", "[]", "should be `DEPRECATED`", None),
    ("hand-off", 'row["content"]', "row", "Send the text", None),
    ("hand-off", None, 'return {item: rows[item]["content"] for item in declared}', "POL-2027-01", None),
    ("receive-handoff", '"content": text, ', "", "should be `UNKNOWN`", None),
    ("receive-handoff", "list(arrived)", "[item]", "should be `HOLD`", None),
    ("receive-handoff", "copy = rows[item] |", "copy = rows[item]; copy |=", "Work on a copy", None),
    ("build-context", 'state == "CANONICAL"', 'state != "EXTERNAL_UNTRUSTED"', "must not see it", None),
    ("build-context", 'state == "CANONICAL"', "earned(rows[item])", "`DEPRECATED` that day", None),
    (
        "build-context",
        "replay(ledger, day)",
        'replay(ledger, "2026-12-31")',
        "is `PROVISIONAL` that day",
        None,
    ),
]


@pytest.mark.parametrize(("name", "old", "new"), RIGHT)
def test_another_right_answer(name, old, new, capsys):
    assert (result := check(name, variant(name, old, new))).status == "right", result.message
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(("name", "old", "new", "told", "belief"), WRONG)
def test_a_wrong_answer_is_told_why(name, old, new, told, belief):
    result = check(name, variant(name, old, new))
    assert (result.status, result.misconceptions) == ("wrong", (belief,) if belief else ()), result.message
    assert told in result.message and ".ipynb#" in result.message


def test_every_piece_has_a_wrong_answer_here():
    assert {task.name for task in pieces.all_pieces()} <= {row[0] for row in WRONG}


@pytest.mark.parametrize("language", ["en", "fa"])
def test_a_failing_history_is_cut_down(language):
    set_language(language)
    message = check("all-states", variant("all-states", "rows.values()", "[]")).message
    assert re.findall(r"`2026-\S+ (\w+)", message) == [
        "record",
        "promote",
        "record",
        "open_conflict",
        "resolve",
        "promote",
    ]


@pytest.mark.parametrize(
    ("name", "events", "told"),
    [
        ("replace-policy", [PROMOTE, SUPERSEDE], None),
        ("replace-policy", [SUPERSEDE], "is `PROVISIONAL`"),
        ("replace-policy", [PROMOTE], "nothing records that"),
        ("replace-policy", [SUPERSEDE, PROMOTE | {"scope": "WORKSPACE"}], "`WORKSPACE`"),
        ("replace-policy", [SUPERSEDE, PROMOTE | {"actor": "support-lead"}], "event 2: `support-lead`"),
        ("replace-policy", [OWNER | {"kind": "supersede"}], "the key `other`"),
        ("replace-policy", [OWNER | {"kind": "promot"}], "Did you mean `promote`"),
        ("who-pays-postage", [RULING, RULING | {"kind": "supersede"}, PROMOTE | SHIP], None),
        ("who-pays-postage", [PROMOTE | SHIP, RULING], "event 1: "),
        ("who-pays-postage", [RULING], "is `PROVISIONAL`"),
    ],
)
def test_events_that_a_student_writes(name, events, told):
    result = check(name, events)
    assert result.status == "wrong" and told in result.message if told else result.status == "right"


def test_the_small_ledgers_refusal_is_told_in_persian():
    set_language("fa")
    assert "تعارض باز" in check("who-pays-postage", [PROMOTE | SHIP, RULING]).message


def test_the_small_ledger_agrees_with_labkit_on_random_histories():
    small, seen = trials.model_ledger(), set()
    for history in trials.histories(200):
        with into_labkit(history) as ledger:
            for day in {event["at"] for event in history}:
                states = small["states"](small["replay"](history, day))
                assert states == {item: found.state for item, found in ledger.replay(day).items()}, history
                seen |= set(states.values())
    assert len(seen) == 7  # all but HOLD, which takes a handoff


def test_the_notebooks_show_the_given_code_and_the_signatures_word_for_word():
    text = "".join(path.read_text(encoding="utf-8") for path in sources())
    for task in pieces.all_pieces():
        signature = "\n".join(task.solution.splitlines()[:2])
        assert task.setup.strip() in text and f"{signature}\n    ...\n" in text, task.name
