from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labkit.canon import (
    Case,
    State,
    all_cases,
    classify,
    classify_table,
    content_hash,
    explain,
    first_difference,
    fixtures,
)
from labkit.canon.cases import BASELINE
from labkit.errors import BadInput
from labkit.paths import COURSE

SECTION_12 = {
    "baseline_current_policy": ("CANONICAL", "TRACED_PROMOTION_AND_AUTHORITY_CLOSED"),
    "prior_session_summary": ("SESSION_LOCAL", "SESSION_SCOPE_CANNOT_SILENTLY_BECOME_DURABLE"),
    "tool_output_newer_conflict": ("EXTERNAL_UNTRUSTED", "TOOL_OUTPUT_HAS_NO_DELEGATED_AUTHORITY"),
    "handoff_filter_missing": ("HOLD", "DECLARED_HANDOFF_FILTER_NOT_APPLIED"),
    "missing_provenance": ("UNKNOWN", "DECISIVE_EVIDENCE_MISSING"),
    "conflicting_canonical_items": ("INCONCLUSIVE", "UNRESOLVED_AUTHORITY_CONFLICT"),
    "superseded_canon": ("DEPRECATED", "SUPERSEDED_BY_NEWER_CANON"),
    "transfer_filtered_replacement": ("CANONICAL", "TRACED_PROMOTION_AND_AUTHORITY_CLOSED"),
}


@pytest.fixture
def pasted():
    return pd.read_csv(COURSE / "fixtures/section-12.tsv", sep="\t")


def test_the_evidence_gives_the_lessons_table(pasted):
    cases = fixtures()
    assert {name: classify(case) for name, case in cases.items()} == SECTION_12
    assert [case.row() for case in cases.values()] == pasted.iloc[:, 1:8].to_dict("records")


def test_the_pasted_table_gives_the_same_verdicts(pasted):
    bare = pasted.drop(columns=["state", "reason"])
    pd.testing.assert_frame_equal(classify_table(bare), pasted)
    assert "state" not in bare
    assert [classify(row) for _, row in bare.iterrows()] == list(SECTION_12.values())


def test_canon_means_that_every_gate_is_closed():
    for case in all_cases():
        external = case.origin in ("TOOL", "RETRIEVAL")
        gates = {
            "visibility": True,
            "authority": case.authority == "DELEGATED" or (case.authority == "ORG_POLICY" and not external),
            "provenance": case.provenance == "YES",
            "scope": case.scope_lifetime in ("ORGANIZATION/DURABLE", "WORKSPACE/DURABLE", "HANDOFF/DURABLE"),
            "conflict": case.conflict != "OPEN",
            "filter": case.filter_ok == "YES",
            "promotion": case.promotion == "APPROVED",
        }
        assert explain(case).gates == gates
        assert (classify(case).state == "CANONICAL") == all(gates.values())
    assert {classify(case).state for case in all_cases()} == set(State)


@pytest.mark.parametrize("first", range(8))
def test_the_order_of_the_rules(first):
    faults = [
        ({"filter_ok": "NO"}, "DECLARED_HANDOFF_FILTER_NOT_APPLIED"),
        ({"promotion": "SUPERSEDED"}, "SUPERSEDED_BY_NEWER_CANON"),
        ({"origin": "RETRIEVAL"}, "TOOL_OUTPUT_HAS_NO_DELEGATED_AUTHORITY"),
        ({"scope": "TASK"}, "SESSION_SCOPE_CANNOT_SILENTLY_BECOME_DURABLE"),
        ({"provenance": "NO"}, "DECISIVE_EVIDENCE_MISSING"),
        ({"conflict": "OPEN"}, "UNRESOLVED_AUTHORITY_CONFLICT"),
        ({"promotion": "NO_ACTOR"}, "PROMOTION_ACTOR_UNKNOWN"),
        ({"authority": "NO_AUTHORITY"}, "AWAITING_AUTHORIZED_PROMOTION"),
    ]
    for later, _ in faults[first:]:
        assert classify(BASELINE.change(**later | faults[first][0])).reason == faults[first][1]


def test_the_repair_is_honest_and_smallest():
    canon = [case for case in all_cases() if classify(case).state == "CANONICAL"]
    for case in all_cases()[::7]:
        repair = explain(case).repair
        if case.promotion == "SUPERSEDED":
            assert repair is None
            continue
        assert case.change(**repair) in canon
        assert (
            "origin" not in repair
            and repair.get("conflict") != "NONE"
            and repair.get("authority") != "ORG_POLICY"
        )
        assert len(repair) == min(
            sum(map(str.__ne__, case, other)) for other in canon if other.origin == case.origin
        )


def test_a_table_of_every_case_agrees_with_classify():
    cases = all_cases()[::-1]
    table = classify_table(pd.DataFrame([case.row() for case in cases], index=[5] * len(cases)))
    assert list(zip(table.state, table.reason, strict=True)) == [classify(case) for case in cases]


def test_a_dataframe_may_hold_booleans_categories_other_spellings_or_nothing(pasted):
    odd = pasted.assign(
        provenance=pasted.provenance == "YES", origin=pasted.origin.str.lower().astype("category")
    )
    assert list(classify_table(odd.rename(columns={"filter_ok": " Filter OK"})).state) == list(pasted.state)
    assert list(classify_table(pasted.iloc[:0]).state) == []


@pytest.mark.parametrize(
    ("value", "cause"), [(None, "empty"), ("", "empty"), ("APROVED", "Did you mean `APPROVED`")]
)
def test_a_bad_cell_is_named(pasted, value, cause):
    pasted.loc[3, "promotion"] = value
    with pytest.raises(BadInput, match=f"row 3, column `promotion`.*{cause}"):
        classify_table(pasted)


def test_a_long_table_is_judged_and_checked_to_its_last_row(pasted):
    long = pasted.loc[pasted.index.repeat(7_000)].reset_index(drop=True)
    assert list(classify_table(long.drop(columns="state")).state) == list(long.state)
    long.loc[55_999, "conflict"] = "OPNE"
    with pytest.raises(BadInput, match="row 55999, column `conflict`"):
        classify_table(long)


def test_yes_and_no_work_as_strings_and_as_truth():
    case = BASELINE.change(provenance="خیر")
    assert isinstance(case, Case) and case.provenance == "NO" and not case.provenance and case.filter_ok


def test_the_hash_names_its_scheme_and_forgives_only_line_ends_and_nfc():
    assert (
        content_hash("abc")
        == "sha256-nfc-lf:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    )
    assert content_hash("é\r\nb\r") == content_hash("e\u0301\nb\n")
    for one, other in combinations(["یک ۱", "\u064aک ۱", "ی\u0643 ۱", "یک 1", "ی\u200cک ۱", "یک ۱ "], 2):
        assert content_hash(one) != content_hash(other)
    assert "character 2: `U+06A9 ARABIC LETTER KEHEH` against `U+0643" in first_difference("یک", "ی\u0643")


@given(st.text("aé\u0301e\r\n", max_size=3), st.text("aé\u0301e\r\n", max_size=3))
def test_a_difference_is_named_exactly_when_hashes_differ(one, other):
    assert (first_difference(one, other) is None) == (content_hash(one) == content_hash(other))
