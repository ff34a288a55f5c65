from itertools import permutations

import pytest

from labkit.canon import RULES, State, all_cases, allowed_verdicts, classify, fixtures
from labkit.canon.answers import differences
from labkit.canon.cases import BASELINE
from labkit.study.diagnosis import diagnose
from labkit.study.headings import heading
from labkit.study.misconceptions import COARSE, MISCONCEPTIONS, PASS_THE_FIXTURES, behind
from labkit.study.reasons import why_not


def student(belief):
    """Written as a student would, apart from the package's own account of each belief."""

    def evaluate(c):
        tool = c.origin in ("TOOL", "RETRIEVAL")
        if c.filter_ok == "NO":
            return "HOLD"
        if belief == "filter_proves_canon" and c.scope == "HANDOFF":
            return "CANONICAL"
        if c.promotion == "SUPERSEDED" and (
            belief != "supersession_needs_resolved" or c.conflict == "RESOLVED"
        ):
            return "DEPRECATED"
        if belief == "resolved_means_canon" and c.conflict == "RESOLVED":
            return "CANONICAL"
        trusted = c.authority == "DELEGATED" and belief != "delegation_changes_nothing"
        if tool and not trusted and (belief != "tool_distrusted_in_conflict_only" or c.conflict == "OPEN"):
            return "EXTERNAL_UNTRUSTED"
        local = c.scope in ("AGENT", "TASK", "SESSION") or c.lifetime == "SESSION"
        if c.origin == "SESSION_SUMMARY" if belief == "only_summaries_are_local" else local:
            return "SESSION_LOCAL"
        if (
            not c.provenance
            and belief != "provenance_optional"
            and (belief != "only_drafts_lack_provenance" or c.origin == "POLICY_DRAFT")
        ):
            return "UNKNOWN"
        if c.conflict == "OPEN" and (
            belief != "conflicts_are_organization_wide" or c.scope == "ORGANIZATION"
        ):
            return "INCONCLUSIVE"
        if c.promotion == "NO_ACTOR" and belief != "approved_is_enough":
            return "UNKNOWN"
        if c.promotion == "UNAUTHORIZED" and belief != "any_actor":
            return "PROVISIONAL"
        if c.promotion == "NONE" and belief != "promotion_optional":
            return "PROVISIONAL"
        signed = belief == "signature_is_authority" and c.origin == "SIGNED_POLICY_DOC"
        return "PROVISIONAL" if c.authority == "NO_AUTHORITY" and not signed else "CANONICAL"

    return evaluate


@pytest.mark.parametrize("belief", PASS_THE_FIXTURES)
def test_each_of_the_twelve_passes_the_fixtures_and_is_named(belief):
    assert len(PASS_THE_FIXTURES) == 12
    assert all(student(belief)(case) == classify(case).state for case in fixtures().values())
    [finding] = diagnose(student(belief)).findings
    assert finding.misconception == belief
    assert (
        len(differences(finding.case)) <= 2 and student(belief)(finding.case) != classify(finding.case).state
    )


def test_a_forgotten_gate_is_not_called_a_subtlety():
    assert [f.misconception for f in diagnose(student("provenance_optional")).findings] == [
        "provenance_optional"
    ]


def test_two_beliefs_are_both_named():
    def evaluate(case):
        return student("any_actor")(
            case.change(promotion="APPROVED") if case.promotion == "NO_ACTOR" else case
        )

    assert {f.misconception for f in diagnose(evaluate).findings} == {"any_actor", "approved_is_enough"}


def test_exactly_the_orders_that_the_lesson_allows_are_accepted():
    before = [(3, 4), (3, 5), (3, 6), (3, 8), (4, 5), (4, 8), (5, 8)]
    orders = [(*o, 9) for o in permutations(range(1, 9)) if all(o.index(a) < o.index(b) for a, b in before)]
    kinds = {
        frozenset(n for n, rule in enumerate(RULES, 1) if rule.applies(case)): case for case in all_cases()
    }
    for applying, case in kinds.items():
        given = {RULES[next(n for n in order if n in applying) - 1].verdict for order in orders}
        assert given == set(allowed_verdicts(case))
    for order in (orders[-1], orders[len(orders) // 2], (1, 2, 3, 5, 4, 6, 7, 8, 9)):
        rules = [RULES[n - 1] for n in order]
        diagnosis = diagnose(lambda case, rules=rules: next(r for r in rules if r.applies(case)).verdict)
        assert (diagnosis.wrong == 0) == (order in orders)


def named(classifier):
    return {finding.misconception for finding in diagnose(classifier).findings}


def reading(**wrong):
    """A classifier that is right but for what it takes each of these fields to be."""
    return lambda case: classify(case.change(**{name: see(case) for name, see in wrong.items()})).state


def test_a_tool_filed_as_policy_is_not_put_down_to_conflicts():
    def authority(case):
        return "NO_AUTHORITY" if case.authority == "NO_AUTHORITY" else "DELEGATED"

    assert named(reading(authority=authority)) == {"label_is_authority"}


def test_a_gate_that_wants_org_policy_is_wrong_in_both_directions():
    def authority(case):
        return "DELEGATED" if case.authority == "ORG_POLICY" else "NO_AUTHORITY"

    assert named(reading(authority=authority)) == {"label_is_authority", "only_policy_has_authority"}


@pytest.mark.parametrize(
    "classifier",
    [
        reading(provenance=lambda case: case.provenance == "yes"),
        lambda case: "HOLD",
        lambda case: "CANONICAL" if case.scope != "ORGANIZATION" else classify(case).state,
        lambda case: "PROVISIONAL" if classify(case).state == "UNKNOWN" else classify(case).state,
    ],
    ids=["a typo", "never canon", "a stray return", "two states confused"],
)
def test_a_slip_that_no_belief_explains_names_none_and_is_told_why(classifier):
    [finding] = diagnose(classifier).findings
    assert finding.misconception is None and why_not(finding.case, finding.state) in str(finding)


def test_always_canon_gets_plain_beliefs_and_none_about_a_value_that_it_never_reads():
    assert named(lambda case: "CANONICAL") == {
        "source_needs_no_authority",
        "provenance_optional",
        "useful_is_durable",
    }


@pytest.mark.parametrize("key", COARSE)
def test_each_plain_belief_is_named_and_no_other(key):
    assert named(MISCONCEPTIONS[key].state) == {key}


def test_one_answer_names_a_belief_only_if_it_is_no_guess():
    assert behind(BASELINE.change(promotion="NO_ACTOR"), State.CANONICAL) == "approved_is_enough"
    assert behind(BASELINE.change(promotion="NO_ACTOR"), State.PROVISIONAL) is None
    either = BASELINE.change(promotion="NONE", conflict="RESOLVED")
    assert behind(either, State.CANONICAL) is None
    assert behind(either, State.CANONICAL, "resolved_means_canon") == "resolved_means_canon"
    assert behind(either, State.CANONICAL, "any_actor") is None
    plain = BASELINE.change(promotion="NONE")
    assert behind(either, State.CANONICAL, earlier={plain: State.PROVISIONAL}) == "resolved_means_canon"
    assert behind(either, State.CANONICAL, earlier={plain: State.CANONICAL}) == "promotion_optional"


@pytest.mark.parametrize(
    ("changes", "state", "said", "section"),
    [
        (
            {"promotion": "NO_ACTOR"},
            "PROVISIONAL",
            "nobody is named as the approver. `promotion=NO_ACTOR`\n",
            8,
        ),
        ({"promotion": "UNAUTHORIZED"}, "UNKNOWN", "But here: `provenance=YES` `promotion=UNAUTHORIZED`", 8),
        ({"authority": "NO_AUTHORITY"}, "EXTERNAL_UNTRUSTED", "But here: `origin=SIGNED_POLICY_DOC`", 5),
        ({"origin": "TOOL", "scope": "TASK"}, "SESSION_LOCAL", "puts another rule first", 5),
        ({"provenance": "NO", "promotion": "NONE"}, "CANONICAL", "its source. `provenance=NO`\n", 6),
        ({"scope": "TASK", "lifetime": "SESSION"}, "CANONICAL", "only. `scope=TASK` `lifetime=SESSION`\n", 7),
        ({"conflict": "RESOLVED"}, "INCONCLUSIVE", "But here: `conflict=RESOLVED`", 9),
    ],
)
def test_a_wrong_state_is_told_why_with_the_cases_values_and_a_link(changes, state, said, section):
    why = why_not(BASELINE.change(**changes), State(state))
    assert said in why and why.endswith(heading(section).link() + ".")


def test_no_wrong_state_is_left_without_one_of_the_cases_values():
    for case in (case for case in all_cases() if len(differences(case)) <= 2):
        for state in set(State) - {verdict.state for verdict in allowed_verdicts(case)}:
            assert any(f"`{name}={value}`" in why_not(case, state) for name, value in case._asdict().items())
