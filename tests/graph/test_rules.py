import pytest
from hypothesis import given
from hypothesis import strategies as st

from labkit.errors import BadInput
from labkit.graph import Node, Rule, Workflow
from labkit.graph.spec.rules import parse_rule


@pytest.mark.parametrize(
    ("typed", "rule"),
    [
        ("if verify passed → merge node", Rule("verify", ("merge",), "passed")),
        ("  IF Verify  failed->implement. ", Rule("verify", ("implement",), "failed")),
        (
            "if implement node lacks information → research node",
            Rule("implement", ("research",), "lacks information"),
        ),
        ("research --> amount, phone", Rule("research", ("amount", "phone"))),
        ("if verify partial and layer != code → a", Rule("verify", ("a",), "partial", "layer", "code", True)),
        ("اگر بازبين قبول → ادغام", Rule("بازبین", ("ادغام",), "قبول")),
    ],
)
def test_a_rule_reads_as_the_lesson_writes_it(typed, rule):
    assert parse_rule(typed) == rule
    assert parse_rule(str(rule)) == rule


@pytest.mark.parametrize(
    "typed",
    [
        "verify",
        "a →",
        "→ b",
        "a → b → c",
        "a → b, b",
        "if print(1) → b",
        "if a x and y → b",
        "if a and b is c and d is e → f",
    ],
)
def test_anything_else_is_refused(typed):
    with pytest.raises(BadInput, match="is not a rule"):
        parse_rule(typed)


@given(
    st.lists(
        st.sampled_from(["if", "a", "b", "is", "not", "and", "→", ",", "passed", "!=", "(", "و"]), max_size=9
    )
)
def test_a_rule_is_refused_or_survives_being_stored(words):
    try:
        rule = parse_rule("x " + " ".join(words) + " → y")
    except BadInput:
        return
    assert parse_rule(str(rule)) == rule


LAYERED = Workflow(
    [Node("verify", outcomes=["passed", "partial"])],
    [
        "if verify partial and layer is research → research",
        "if verify partial and layer is not research → implement",
    ],
)


@pytest.mark.parametrize(("layer", "target"), [(" Research", "research"), ("code", "implement")])
def test_route_says_which_rule_fired_and_why(layer, target):
    routing = LAYERED.route({"node": "verify", "outcome": "partial", "layer": layer})
    assert routing.targets == (target,)
    assert routing.why == f"`verify` ended with `partial`, and `layer` is `{layer}`."


def test_route_never_guesses():
    with pytest.raises(BadInput, match="No rule says where `passed` goes"):
        LAYERED.route({"node": "verify", "outcome": "passed"})
    with pytest.raises(BadInput, match="Did you mean `partial`"):
        LAYERED.route({"node": "verify", "outcome": "partal"})
    with pytest.raises(BadInput, match="can both fire"):
        LAYERED.with_rules("verify → end").route({"node": "verify", "outcome": "partial"})


def test_changing_rules_makes_a_copy_and_a_typo_removes_nothing_silently():
    assert len(LAYERED.with_rules(remove=LAYERED.rules[:1]).rules) == 1
    assert len(LAYERED.rules) == 2
    with pytest.raises(BadInput):
        LAYERED.with_rules(remove="verify → end")
