import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import date, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labkit.canon import Ledger, Refused, hand_off, receive
from labkit.canon.story import NEW, OLD, PROMOTERS, SUMMARY, TOOL, shop
from labkit.errors import BadInput, LabkitError

OWNER, LEAD = "policy-owner", "support-lead"


def policy(ledger, item, **options):
    defaults = {
        "origin": "SIGNED_POLICY_DOC",
        "authority": "ORG_POLICY",
        "provenance": "p.pdf",
        "lifetime": "DURABLE",
    }
    return ledger.record(item, f"text of {item}", **{"scope": "ORGANIZATION", **defaults, **options})


def promote(ledger, item, actor=OWNER, scope="ORGANIZATION", **options):
    return ledger.promote(item, actor=actor, scope=scope, **{"provenance": "minutes", **options})


def states(ledger, at=None):
    return {item: found.state for item, found in ledger.replay(at).items()}


@pytest.mark.parametrize(
    ("day", "old", "new"),
    [
        ("2026-07-31", None, None),
        ("2026-08-02", "PROVISIONAL", None),
        ("2026-08-03", "CANONICAL", None),
        ("۲۰۲۶/۰۹/۰۴", "CANONICAL", "INCONCLUSIVE"),
        (date(2026, 9, 14), "CANONICAL", "PROVISIONAL"),
        (datetime(2026, 9, 15, 3, tzinfo=timezone(timedelta(hours=3.5))), "CANONICAL", "PROVISIONAL"),
        ("2026-09-15", "DEPRECATED", "CANONICAL"),
        (None, "DEPRECATED", "CANONICAL"),
    ],
)
def test_replay_of_the_story(day, old, new):
    assert (states(shop(), day).get(OLD), states(shop(), day).get(NEW)) == (old, new)


def test_replay_says_why_and_keeps_the_link():
    assert "promoted `POL-2026-09`" in shop().explain(OLD).history[-1]
    assert shop().evidence(NEW).supersedes_ref == OLD


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda ledger: policy(ledger, OLD), "already recorded.*character 1"),
        (lambda ledger: policy(ledger, "X", authority="DELEGATED"), "cannot claim"),
        (lambda ledger: policy(ledger, "X", at="2026-09-03"), "past cannot be changed"),
        (lambda ledger: policy(ledger, "X", at="2027-09-03"), "future"),
        (lambda ledger: policy(ledger, "X", at="1405-06-24"), "not a Gregorian date"),
        (lambda ledger: policy(ledger, "X", at="01/02/2026"), "not a Gregorian date"),
        (lambda ledger: policy(ledger, " "), "`item`"),
        (lambda ledger: policy(ledger, "X", at="2026-09-30T13:00Z"), "future"),
        (lambda ledger: policy(ledger, "X", provenance=7), "`provenance`"),
        (lambda ledger: ledger.record("X", "cut \ud83d", origin="USER"), "half of a character"),
        (lambda ledger: promote(ledger, NEW, "support-agent"), "no right"),
        (lambda ledger: promote(ledger, NEW, LEAD), "no right"),
        (lambda ledger: promote(ledger, NEW, None), "`actor`"),
        (lambda ledger: promote(ledger, NEW, provenance=""), "`provenance`"),
        (lambda ledger: promote(ledger, NEW, scope="TASK"), "Nothing is durable"),
        (lambda ledger: promote(ledger, OLD, LEAD, "WORKSPACE"), "already promoted"),
        (lambda ledger: promote(ledger, None), "`item`: It must be text"),
        (lambda ledger: ledger.explain(None), "`item`: It must be text"),
        (lambda ledger: promote(ledger, "X"), "no item `X`"),
        (lambda ledger: ledger.delegate(NEW, actor=LEAD, scope="ORGANIZATION"), "no right"),
        (lambda ledger: ledger.resolve(keep=NEW, drop=OLD, actor=LEAD), "Only `policy-owner`"),
        (lambda ledger: ledger.resolve(keep=SUMMARY, drop=OLD, actor=OWNER), "No conflict"),
        (lambda ledger: ledger.open_conflict(OLD, NEW, owner=OWNER), "already open"),
        (lambda ledger: ledger.open_conflict(SUMMARY, OLD, owner=LEAD), "no right"),
        (lambda ledger: ledger.open_conflict(SUMMARY, OLD, owner="nobody"), "cannot own"),
        (lambda ledger: ledger.supersede(OLD, by=NEW, actor=LEAD), "no right"),
        (lambda ledger: ledger.supersede(OLD, by=OLD, actor=OWNER), "two different"),
        (lambda ledger: ledger.supersede(NEW, by=OLD, actor=OWNER), "never promoted"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(attempt, cause):
    ledger = shop("2026-09-04")
    head = ledger.head
    with pytest.raises(BadInput, match=cause):
        attempt(ledger)
    assert ledger.head == head


def test_talk_tests_and_memory_promote_nothing():
    ledger = shop("2026-09-14")
    for origin in ("AGENT_OUTPUT", "TOOL", "SESSION_SUMMARY"):
        policy(ledger, origin, origin=origin)
    assert ledger.canon() == [OLD]


def test_a_delegation_holds_in_its_scope_only():
    for scope, state in [("WORKSPACE", "CANONICAL"), ("ORGANIZATION", "EXTERNAL_UNTRUSTED")]:
        ledger = shop("2026-09-20")
        ledger.delegate(TOOL, actor=LEAD, scope="WORKSPACE")
        promote(ledger, TOOL, scope=scope)
        assert ledger.explain(TOOL).state == state


def test_superseding_does_not_stand_in_for_the_owners_ruling():
    ledger = shop("2026-09-04")
    promote(ledger, NEW)
    ledger.supersede(OLD, by=NEW, actor=OWNER)
    assert ledger.explain(NEW).state == "INCONCLUSIVE"
    ledger.resolve(keep=NEW, drop=OLD, actor=OWNER)
    assert ledger.canon() == [NEW]


def test_the_loser_and_the_superseded_cannot_come_back():
    ledger = shop()
    ledger.resolve(keep=NEW, drop=TOOL, actor=OWNER)
    for attempt in (lambda: promote(ledger, TOOL), lambda: ledger.supersede(NEW, by=OLD, actor=OWNER)):
        with pytest.raises(Refused, match="Record a new item"):
            attempt()


ITEM, ACTOR = st.sampled_from("ABCD"), st.sampled_from([OWNER, OWNER, OWNER, LEAD, "agent"])
STEP = st.tuples(
    st.sampled_from(["promote", "promote", "delegate", "conflict", "resolve", "supersede"]), ITEM, ITEM, ACTOR
)


@settings(max_examples=120)
@given(
    st.lists(st.sampled_from(["SIGNED_POLICY_DOC", "USER", "TOOL"]), min_size=4, max_size=4),
    st.lists(STEP, min_size=8, max_size=30),
)
def test_any_history(origins, steps):
    ledger, day = Ledger(promoters=PROMOTERS), date(2026, 1, 1)
    accepted = [
        policy(ledger, item, origin=origin, at=day) for item, origin in zip("ABCD", origins, strict=True)
    ]
    seen = {}
    for kind, item, other, actor in steps:
        day += timedelta(1)
        scope = "WORKSPACE" if actor == LEAD else "ORGANIZATION"
        with suppress(Refused):
            if kind == "promote":
                accepted.append(promote(ledger, item, actor, scope, at=day))
            elif kind == "delegate":
                accepted.append(ledger.delegate(item, actor=actor, scope=scope, at=day))
            elif kind == "conflict":
                accepted.append(ledger.open_conflict(item, other, owner=actor, at=day))
            elif kind == "resolve":
                accepted.append(ledger.resolve(keep=item, drop=other, actor=actor, at=day))
            else:
                accepted.append(ledger.supersede(other, by=item, actor=actor, at=day))
        seen[day] = {name: ledger.explain(name) for name in "ABCD"}
        canon = {name for name, found in seen[day].items() if found.state == "CANONICAL"}
        assert canon <= {
            event.item for event in accepted if event.kind == "promote" and event.actor != "agent"
        }
        assert not any({event.item, event.other} <= canon for event in accepted if event.other)
    assert {day: ledger.replay(day) for day in seen} == seen
    assert (ledger.events(), ledger.audit()) == (accepted, [])


@pytest.fixture
def file(tmp_path):
    shop(path=tmp_path / "دفتر.sqlite").close()
    return tmp_path / "دفتر.sqlite"


def tamper(file, sql):
    with closing(sqlite3.connect(file)) as db:
        db.executescript(sql)


def test_a_file_reopens_and_holds_no_state(file):
    with Ledger(file) as ledger:
        assert (ledger.replay(), ledger.audit()) == (shop().replay(), [])
    assert b"CANONICAL" not in file.read_bytes()
    with pytest.raises(Refused, match="other promoters"):
        Ledger(file, promoters={"agent": ["ORGANIZATION"]})
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        tamper(file, "DELETE FROM events")


@pytest.mark.parametrize(
    ("sql", "finding"),
    [
        *(
            (f"UPDATE events SET {column} = 'x' WHERE seq = 3", "Event 3 was altered")
            for column in ("at", "kind", "actor", "item", "other", "data", "digest")
        ),
        ("UPDATE events SET data = '{}' WHERE seq = 1", "Event 1 was altered"),
        ("DELETE FROM events WHERE seq = 6", "before event 7"),
        ("DELETE FROM events WHERE seq = 11", "ends at event 10"),
        (
            "DELETE FROM events WHERE seq = 11;"
            "UPDATE head SET (seq, digest) = (SELECT seq, digest FROM events WHERE seq = 10)",
            "rewritten",
        ),
    ],
)
def test_the_audit_finds_tampering(file, sql, finding):
    tamper(file, f"DROP TRIGGER no_update; DROP TRIGGER no_delete; {sql}")
    with Ledger(file) as ledger:
        assert finding in ledger.audit(shop().head)[0]


def test_an_altered_event_gives_no_verdict(file):
    tamper(file, "DROP TRIGGER no_update; UPDATE events SET actor = 'x' WHERE seq = 3")
    with Ledger(file) as ledger, pytest.raises(LabkitError, match="altered"):
        ledger.explain(OLD)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [("PRAGMA user_version = 2", "format 2"), ("PRAGMA application_id = 0", "another program")],
)
def test_a_file_of_another_kind_is_left_alone(file, sql, cause):
    tamper(file, sql)
    before = file.read_bytes()
    with pytest.raises(BadInput, match=cause):
        Ledger(file)
    assert file.read_bytes() == before


def test_several_writers_share_one_chain(tmp_path):
    def write(name):
        with Ledger(tmp_path / "l.sqlite", promoters=PROMOTERS) as ledger:
            for number in range(10):
                policy(ledger, f"{name}{number}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, "abcd"))
    with Ledger(tmp_path / "l.sqlite") as ledger:
        assert (len(ledger.events()), ledger.audit()) == (40, [])


def test_a_handoff_gives_the_declared_subset_with_fresh_verdicts():
    received = hand_off(shop(), [OLD, TOOL])
    assert {item: found.state for item, found in received.items()} == {
        OLD: "DEPRECATED",
        TOOL: "EXTERNAL_UNTRUSTED",
    }
    assert hand_off(shop(), [OLD], at="2026-09-01")[OLD].state == "CANONICAL"


@pytest.mark.parametrize(
    ("extra", "declared", "state"),
    [
        ({}, [NEW], "CANONICAL"),
        ({}, None, "HOLD"),
        ({}, [], "HOLD"),
        ({TOOL: "x"}, [NEW], "HOLD"),
        ({NEW: "edited"}, [NEW], "UNKNOWN"),
    ],
)
def test_what_the_receiver_concludes(extra, declared, state):
    assert receive(shop(), {NEW: shop().evidence(NEW).content, **extra}, declared)[NEW].state == state


def test_an_item_that_the_ledger_never_saw_is_unknown():
    assert receive(shop(), {"X": "trust me"}, ["X"])["X"].state == "UNKNOWN"


def test_a_team_cannot_displace_the_organizations_policy():
    ledger = shop("2026-09-14")
    with pytest.raises(Refused, match="`POL-2026-08`: `support-lead` has no right"):
        promote(ledger, NEW, LEAD, "WORKSPACE")
    assert ledger.canon() == [OLD]


def test_a_successors_successor_replaces_the_first():
    ledger = Ledger(promoters=PROMOTERS)
    for item, source in [("A", "a.pdf"), ("B", None), ("C", "c.pdf")]:
        policy(ledger, item, provenance=source)
        promote(ledger, item)
    ledger.supersede("A", by="B", actor=OWNER)
    assert ledger.canon() == ["A", "C"]
    ledger.supersede("B", by="C", actor=OWNER)
    assert ledger.canon() == ["C"]


def test_a_loser_cannot_be_delegated_into_canon():
    ledger = shop()
    promote(ledger, TOOL, scope="WORKSPACE")
    ledger.open_conflict(TOOL, SUMMARY, owner=OWNER)
    ledger.resolve(keep=SUMMARY, drop=TOOL, actor=OWNER)
    with pytest.raises(Refused, match="lost a conflict"):
        ledger.delegate(TOOL, actor=LEAD, scope="WORKSPACE")


def test_a_conflict_cannot_outgrow_its_owner():
    ledger = shop("2026-09-20")
    ledger.open_conflict(TOOL, SUMMARY, owner=LEAD)
    with pytest.raises(Refused, match="`support-lead` must first resolve"):
        promote(ledger, TOOL)
    ledger.resolve(keep=TOOL, drop=SUMMARY, actor=LEAD)
    assert promote(ledger, TOOL).kind == "promote"


def test_todays_date_is_never_in_the_future():
    assert policy(Ledger(), "A", at=date.today()).at <= datetime.now().astimezone()
