"""The rule for conflict and supersession, through the ledger and through the evidence file."""

import json
from contextlib import suppress
from cProfile import Profile
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labkit.canon import Ledger, Refused, build_context, classify, content_hash, read_evidence
from labkit.canon.ledger.events import EventLog
from labkit.canon.story import NEW, OLD, shop

PROMOTERS = {"owner": ["ORGANIZATION", "WORKSPACE"], "lead": ["WORKSPACE"]}
SOURCES = {
    "signed": ("SIGNED_POLICY_DOC", "ORG_POLICY", "p.pdf"),
    "untraced": ("POLICY_DRAFT", "ORG_POLICY", None),
    "tool": ("TOOL", "NO_AUTHORITY", "call/1"),
}


def row(name, source="signed", **changes):
    origin, authority, provenance = SOURCES[source]
    return {
        "canon_item_id": name,
        "content": name,
        "content_hash": content_hash(name),
        "source_origin": origin,
        "authority_level": authority,
        "provenance_ref": provenance,
        "scope": "ORGANIZATION",
        "lifetime": "DURABLE",
        "promotion_state": "APPROVED",
        "promotion_authority": "owner",
        "conflict_state": "NONE",
    } | changes


@pytest.fixture(scope="module")
def filed(tmp_path_factory):
    """The states that an evidence file of these rows gives."""
    path = tmp_path_factory.mktemp("relations") / "evidence.json"

    def states(rows):
        path.write_text(json.dumps({"promoters": PROMOTERS, "cases": list(rows)}))
        return {item.case_id: classify(item.case).state for item in read_evidence(path)}

    return states


def record(ledger, name, source="signed", **options):
    origin, authority, provenance = SOURCES[source]
    shared = {"scope": "WORKSPACE", "lifetime": "DURABLE"}
    ledger.record(name, name, origin=origin, authority=authority, provenance=provenance, **shared, **options)


def act(ledger, verb, item, other=None, actor="owner", **options):
    scope = PROMOTERS[actor][0]
    if verb == "promote":
        ledger.promote(item, actor=actor, provenance="minutes", scope=scope, **options)
    elif verb == "delegate":
        ledger.delegate(item, actor=actor, scope=scope, **options)
    elif verb == "disputes":
        ledger.open_conflict(item, other, owner=actor, **options)
    elif verb == "beats":
        ledger.resolve(keep=item, drop=other, actor=actor, **options)
    else:
        ledger.supersede(other, by=item, actor=actor, **options)


def states(ledger, at=None):
    return {name: found.state for name, found in ledger.replay(at).items()}


@dataclass
class Lesson:
    """Sections 5 to 12, asked afresh of every item after every event. It shares no code with labkit."""

    sources: dict
    promoted: dict = field(default_factory=dict)
    delegated: dict = field(default_factory=dict)
    disputes: set = field(default_factory=set)
    replaces: set = field(default_factory=set)
    lost: set = field(default_factory=set)
    canon: set = field(default_factory=set)

    def happen(self, verb, item, other, actor):
        if verb == "promote":
            self.promoted[item] = actor
        elif verb == "delegate":
            self.delegated[item, PROMOTERS[actor][0]] = actor
        elif verb == "disputes":
            self.disputes.add(frozenset([item, other]))
        else:
            self.replaces.add((item, other))
        if verb == "beats":
            self.disputes.remove(frozenset([item, other]))
            self.lost.add(other)
        self.canon = {name for name in self.sources if self.in_force(name) and self.unhindered(name)}

    def scope(self, name):
        return PROMOTERS[self.promoted.get(name, "lead")][0]

    def authorized(self, name):
        return self.sources[name] != "tool" or (name, self.scope(name)) in self.delegated

    def earned(self, name):
        return name in self.promoted and self.authorized(name) and self.sources[name] != "untraced"

    def replaced(self, name):
        return any(self.earned(new) or self.replaced(new) for new, old in self.replaces if old == name)

    def in_force(self, name):
        return self.earned(name) and not self.replaced(name)

    def rivals(self, name):
        return sorted(other for pair in self.disputes if name in pair for other in pair - {name})

    def in_doubt(self, name):
        return any(map(self.in_force, self.rivals(name)))

    def unhindered(self, name):
        if name in self.canon:
            return not self.in_doubt(name)
        return not self.rivals(name) and name not in self.lost

    def state(self, name):
        if name in self.canon:
            return "CANONICAL"
        if name in self.promoted and self.replaced(name):
            return "DEPRECATED"
        if not self.authorized(name):
            return "EXTERNAL_UNTRUSTED"
        if self.sources[name] == "untraced":
            return "UNKNOWN"
        return "INCONCLUSIVE" if self.rivals(name) else "PROVISIONAL"

    def fits_a_file(self):
        """A row names one predecessor, cannot say who lost a ruling, and has only its promoter's rights."""
        return (
            len({new for new, _old in self.replaces}) == len(self.replaces)
            and not any(self.in_force(name) and name not in self.canon for name in self.lost)
            and all(self.promoted.get(new) != "lead" for new, _old in self.replaces)
        )

    def row(self, name):
        """As a clerk would write it: never SUPERSEDED, and not OPEN where two rules in force conflict."""
        plain = name in self.canon or (self.in_force(name) and self.in_doubt(name)) or not self.rivals(name)
        lender = self.delegated.get((name, self.scope(name)))
        return row(
            name,
            self.sources[name],
            scope=self.scope(name),
            promotion_state="APPROVED" if name in self.promoted else "NONE",
            promotion_authority=self.promoted.get(name),
            conflict_state="NONE" if plain else "OPEN",
            conflicts_with=self.rivals(name),
            supersedes_ref=dict(self.replaces).get(name),
            **({"authority_level": "DELEGATED", "delegated_by": lender} if lender else {}),
        )


NAME = st.sampled_from("ABCD")
SOURCE = st.sampled_from(["signed", "signed", "signed", "tool", "untraced"])


def next_step(lesson, random):
    """Anything that could be tried now, leaning to what the ledger may accept."""
    names, pairs = sorted(lesson.sources), list(permutations(sorted(lesson.sources), 2))
    moves = {
        "promote": [(name, None) for name in names if name not in lesson.promoted],
        "delegate": [(name, None) for name in names if not lesson.authorized(name)],
        "disputes": pairs,
        "beats": [pair for pair in pairs if frozenset(pair) in lesson.disputes],
        "succeeds": [pair for pair in pairs if pair[1] in lesson.promoted],
    }
    verb = random.choice([verb for verb in ["promote", *moves] if moves[verb]])
    return verb, *random.choice(moves[verb]), random.choice(["owner", "owner", "owner", "lead"])


@settings(max_examples=150)
@given(st.fixed_dictionaries(dict.fromkeys("ABCD", SOURCE)), st.randoms(use_true_random=True))
def test_any_history_gives_the_lessons_states_by_both_routes(filed, sources, random):
    ledger, lesson, day, seen = Ledger(promoters=PROMOTERS), Lesson(sources), date(2026, 1, 1), {}
    for name, source in sources.items():
        record(ledger, name, source, at=day)
    for _ in range(12):
        verb, item, other, actor = next_step(lesson, random)
        day += timedelta(1)
        with suppress(Refused):
            act(ledger, verb, item, other, actor, at=day)
            lesson.happen(verb, item, other, actor)
            seen[day] = expected = {name: lesson.state(name) for name in sources}
            assert filed(ledger.evidence(name)._asdict() for name in sources) == expected
            if lesson.fits_a_file():
                assert filed(map(lesson.row, sources)) == expected
    assert {day: states(ledger, day) for day in seen} == seen
    assert {day: {name: ledger.explain(name, day).state for name in sources} for day in seen} == seen
    assert set(ledger.canon()) == lesson.canon and ledger.audit() == []


CLAIMS = st.fixed_dictionaries(
    {
        "source": SOURCE,
        "scope": st.sampled_from(["ORGANIZATION", "WORKSPACE"]),
        "promotion_authority": st.sampled_from(["owner", "lead"]),
        "supersedes_ref": st.none() | NAME,
        "conflicts_with": st.lists(NAME, max_size=1),
        "conflict_state": st.sampled_from(["NONE", "NONE", "OPEN", "RESOLVED"]),
        "resolved_by": st.sampled_from(["owner", "lead", None]),
    }
)


@settings(max_examples=200)
@given(st.fixed_dictionaries(dict.fromkeys("ABCD", CLAIMS)))
def test_no_file_makes_both_sides_canon_in_any_order_of_rows(filed, claims):
    rows = [row(name, **claim) for name, claim in claims.items()]
    found = filed(rows)
    assert found == filed(reversed(rows))
    canon = {name for name in found if found[name] == "CANONICAL"}
    for name in canon:
        assert claims[name]["conflict_state"] != "OPEN" and claims[name]["supersedes_ref"] != name
        assert canon.isdisjoint(claims[name]["conflicts_with"])
        older = name
        for _ in claims:
            older = older and claims[older]["supersedes_ref"]
            assert older == name or older not in canon


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        ("promote A, T disputes A", {"A": "CANONICAL"}),
        ("promote A, A disputes B", {"A": "CANONICAL", "B": "INCONCLUSIVE"}),
        ("T disputes A, promote A", {"A": "INCONCLUSIVE"}),
        ("T disputes A, promote A, A beats T", {"A": "CANONICAL"}),
        ("T disputes A, delegate T, promote T", {"T": "INCONCLUSIVE"}),
        ("promote T, T disputes A, delegate T", {"T": "INCONCLUSIVE"}),
        ("B disputes A, promote A, T disputes A, A beats B", {"A": "INCONCLUSIVE"}),
        ("promote A, T disputes A, delegate T, promote T", {"A": "INCONCLUSIVE", "T": "INCONCLUSIVE"}),
        ("B disputes A, promote B, A beats B", {"A": "PROVISIONAL", "B": "PROVISIONAL"}),
        ("promote B, B disputes A, A beats B", {"A": "PROVISIONAL", "B": "CANONICAL"}),
        ("promote A, promote B, B succeeds A, A disputes B", {"A": "DEPRECATED", "B": "CANONICAL"}),
    ],
)
def test_a_history(story, expected):
    ledger = Ledger(promoters=PROMOTERS)
    for name, source in [("A", "signed"), ("B", "signed"), ("T", "tool")]:
        record(ledger, name, source)
    for words in map(str.split, story.split(", ")):
        act(ledger, *(words if len(words) == 2 else [words[1], words[0], words[2]]))
    assert expected.items() <= states(ledger).items()


def test_rulings_cannot_go_round_in_a_loop():
    ledger = Ledger(promoters=PROMOTERS)
    for name in "ABC":
        record(ledger, name)
    for pair in ("AB", "BC", "CA"):
        act(ledger, "disputes", *pair)
    act(ledger, "beats", "A", "B")
    act(ledger, "beats", "B", "C")
    with pytest.raises(Refused, match="`C` has lost"):
        act(ledger, "beats", "C", "A")


TEAMS = {"scope": "WORKSPACE", "promotion_authority": "lead"}
RULED = {"conflict_state": "RESOLVED", "conflicts_with": ["A"]}
DRAFT = row("A", promotion_state="NONE")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([row("A"), row("B", supersedes_ref="A")], "DEPRECATED CANONICAL"),
        ([row("A"), row("B", supersedes_ref="A", **TEAMS)], "CANONICAL INCONCLUSIVE"),
        (
            [row("A"), row("B", supersedes_ref="A", **TEAMS), row("C", supersedes_ref="B", **TEAMS)],
            "CANONICAL DEPRECATED INCONCLUSIVE",
        ),
        ([row("A", supersedes_ref="A")], "INCONCLUSIVE"),
        ([row("A", supersedes_ref="B"), row("B", supersedes_ref="A")], "DEPRECATED DEPRECATED"),
        ([row("A", supersedes_ref="T"), row("T", "tool", supersedes_ref="A")], "CANONICAL DEPRECATED"),
        ([row("A"), row("T", "tool", conflicts_with=["A"])], "CANONICAL EXTERNAL_UNTRUSTED"),
        ([row("A", conflicts_with=["T"]), row("T", "tool")], "CANONICAL EXTERNAL_UNTRUSTED"),
        ([DRAFT, row("B", conflicts_with=["A"])], "INCONCLUSIVE INCONCLUSIVE"),
        ([DRAFT, row("B", **TEAMS, **RULED, resolved_by="owner")], "PROVISIONAL CANONICAL"),
        ([DRAFT, row("B", **TEAMS, **RULED, resolved_by="lead")], "INCONCLUSIVE INCONCLUSIVE"),
        ([row("T", "tool", delegated_by="owner")], "EXTERNAL_UNTRUSTED"),
        ([row("A", authority_level=None, delegated_by="owner")], "PROVISIONAL"),
        ([row("T", "tool", authority_level="DELEGATED", delegated_by="owner")], "CANONICAL"),
    ],
)
def test_a_file(filed, rows, expected):
    assert list(filed(rows).values()) == expected.split()


@pytest.mark.parametrize("promoted", [True, False])
def test_the_events_read_grow_in_step_with_the_conflicts_on_one_policy(monkeypatch, promoted):
    select, read = EventLog.select, []

    def counted(*args):
        read.extend(events := select(*args))
        return events

    def events_read(conflicts):
        read.clear()
        record(ledger := Ledger(promoters=PROMOTERS), "P")
        if promoted:
            act(ledger, "promote", "P")
        for number in range(conflicts):
            record(ledger, name := f"T{number}", "tool")
            act(ledger, "disputes", name, "P")
            if number % 2:
                act(ledger, "beats", "P", name)
            ledger.explain(name)
        assert ledger.explain("P").state == ("CANONICAL" if promoted else "INCONCLUSIVE")
        return len(read)

    monkeypatch.setattr(EventLog, "select", counted)
    assert events_read(100) <= 10 * events_read(10)


def a_draft_wins_again_and_again(ledger, name, _before):
    act(ledger, "promote", name, actor="lead")
    act(ledger, "disputes", name, "0", "lead")
    act(ledger, "beats", "0", name, "lead")


def each_draft_beats_the_last(ledger, name, before):
    act(ledger, "disputes", name, before, "lead")
    act(ledger, "beats", name, before, "lead")


def each_policy_beats_the_first(ledger, name, _before):
    act(ledger, "promote", name)
    act(ledger, "disputes", name, "0")
    act(ledger, "beats", name, "0")


@pytest.mark.parametrize(
    "step", [a_draft_wins_again_and_again, each_draft_beats_the_last, each_policy_beats_the_first]
)
def test_writing_and_replaying_rulings_take_calls_in_step_with_them(step):
    def calls(size):
        record(ledger := Ledger(promoters=PROMOTERS), "0")
        with Profile() as profile:
            for number in range(1, size):
                record(ledger, str(number))
                step(ledger, str(number), str(number - 1))
            ledger.replay()
        return sum(entry.callcount for entry in profile.getstats())

    assert calls(100) <= 6 * calls(20)


@pytest.mark.parametrize("same_writer", [True, False])
def test_a_later_ruling_puts_its_loser_at_stake_for_all_above_it(tmp_path, same_writer):
    with Ledger(tmp_path / "l", promoters=PROMOTERS) as ledger, Ledger(tmp_path / "l") as other:
        for name in "ABP":
            record(ledger, name)
        act(ledger, "promote", "P")
        each_draft_beats_the_last(ledger, "A", "B")
        for verb in ("disputes", "beats"):
            act(ledger if same_writer else other, verb, "B", "P")
        with pytest.raises(Refused, match="`P`: `lead` has no right"):
            act(ledger, "promote", "A", actor="lead")
        act(ledger, "promote", "A")
        assert ledger.canon() == ["A"]


def test_the_context_holds_the_texts_of_canon_and_no_others():
    ledger = shop()
    ledger.record("ASK", "My order is late.", origin="USER", provenance="chat/1")
    assert build_context(ledger) == [ledger.evidence(NEW).content]
    assert build_context(ledger, "2026-09-14") == [ledger.evidence(OLD).content]
    assert build_context(ledger, "2026-08-02") == []


@pytest.mark.parametrize(
    ("says", "expected"),
    [
        ({"conflict_state": "OPEN"}, "INCONCLUSIVE"),
        ({"conflict_state": "RESOLVED", "resolved_by": "lead"}, "INCONCLUSIVE"),
        ({"conflict_state": "RESOLVED", "resolved_by": "owner"}, "CANONICAL"),
        ({"promotion_state": "SUPERSEDED"}, "DEPRECATED"),
        ({"promotion_state": "SUPERSEDED", "scope": "WORKSPACE"}, "CANONICAL"),
    ],
)
def test_what_one_row_says_of_an_item_holds_for_its_other_rows(filed, says, expected):
    for rows in permutations([row("A", case_id="plain"), row("A", case_id="other", **says)]):
        assert filed(rows)["plain"] == expected
