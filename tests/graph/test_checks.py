from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labkit import graph
from labkit.graph import Node, Workflow, check
from labkit.graph.spec.topology import Topology
from labkit.paths import COURSE

EXPLICIT, PARALLEL, HUMAN = (
    graph.load(COURSE / f"fixtures/project08/workflows/{b}.toml") for b in graph.BRANCHES
)
OTHER_LAYERS = "if verify partial and layer is not research → implement"


def found(workflow):
    return [(finding.kind, finding.place) for finding in check(workflow)]


def changed(workflow, name, **keys):
    return workflow.with_nodes(replace(workflow.nodes[name], **keys))


def rerouted(workflow, old, target):
    return workflow.with_rules(f"{old.partition('→')[0]}→ {target}", remove=old)


def test_the_starter_is_sound():
    assert found(EXPLICIT) == found(PARALLEL) == found(HUMAN) == []


@pytest.mark.parametrize(
    ("workflow", "kind", "place"),
    [
        (rerouted(EXPLICIT, "if verify passed → merge", "marge"), "unknown_node", "if verify passed → marge"),
        (Workflow([Node("a")], "a → end", start="b"), "unknown_node", "start"),
        (EXPLICIT.with_rules("if verify fine → end"), "unknown_outcome", "if verify fine → end"),
        (EXPLICIT.with_nodes(Node("lint")).with_rules("lint → end"), "unreachable_node", "lint"),
        (EXPLICIT.with_rules(remove="if verify failed → implement"), "missing_rule", "verify"),
        (HUMAN.with_rules(remove=OTHER_LAYERS), "missing_rule", "verify"),
        (changed(HUMAN, "approval", on_timeout="escalate", outcomes=()), "missing_rule", "approval"),
        (EXPLICIT.with_rules("if verify failed → end"), "overlapping_rules", "if verify failed → end"),
        (
            HUMAN.with_rules("if verify partial and layer is x → end"),
            "overlapping_rules",
            "if verify partial and layer is x → end",
        ),
        (changed(EXPLICIT, "implement", reads=["sample"]), "read_before_write", "implement"),
        (changed(HUMAN, "verify", writes=["feedback", "sample"]), "read_before_write", "verify"),
        (
            changed(changed(PARALLEL, "amount", writes=["x"]), "phone", reads=["x"]),
            "read_before_write",
            "phone",
        ),
        (Workflow([Node("a"), Node("b")], "a → b\nb → a"), "endless_loop", "b → a"),
        (
            changed(changed(PARALLEL, "amount", writes=["x"]), "phone", writes=["x"]),
            "parallel_writers",
            "phone",
        ),
        (
            rerouted(EXPLICIT, "if implement lacks information → research", "merge"),
            "skips_verification",
            "merge",
        ),
        (rerouted(EXPLICIT, "if verify failed → implement", "merge"), "skips_verification", "merge"),
        (changed(EXPLICIT, "verify", role="work"), "skips_verification", "merge"),
        (rerouted(PARALLEL, "phone → gather", "end"), "bad_fan_out", "phone → end"),
        (
            rerouted(PARALLEL, "if verify failed → amount, phone", "gather"),
            "bad_fan_out",
            "if verify failed → gather",
        ),
    ],
)
def test_one_fault_gives_its_kind_and_place(workflow, kind, place):
    findings = found(workflow)
    assert (kind, place) in findings
    assert {other for other, _ in findings} == {kind}


@pytest.mark.parametrize("target", ["research", "merge", "amount"])
def test_only_the_rule_that_leaves_a_subtask_is_blamed(target):
    workflow = changed(PARALLEL, "phone", outcomes=["done", "stale"]).with_rules(
        f"if phone done → gather\nif phone stale → {target}", remove="phone → gather"
    )
    [finding] = graph.check(workflow)
    assert (
        finding.place == f"if phone stale → {target}" and "Send this outcome to `gather`" in finding.message
    )


def test_neither_a_rejection_nor_a_timeout_nor_a_shortcut_is_an_approval():
    escalating = changed(HUMAN, "approval", on_timeout="escalate", outcomes=())
    for workflow in (
        rerouted(HUMAN, "if approval rejected → implement", "merge"),
        rerouted(HUMAN, "if verify passed → approval", "merge"),
        escalating.with_rules("if approval escalated → merge"),
    ):
        assert ("skips_approval", "merge") in found(workflow)


def test_an_edit_after_the_gates_voids_them():
    polished = rerouted(HUMAN, "if approval approved → merge", "polish").with_rules("polish → merge")
    assert found(polished.with_nodes(Node("polish"))) == []
    assert [kind for kind, _ in found(polished.with_nodes(Node("polish", edits=True)))] == [
        "skips_verification",
        "skips_approval",
    ]


@pytest.mark.parametrize(
    ("fan_in", "other", "sound"),
    [
        ("all", Node("b"), True),
        ("all", Node("b", edits=True), False),
        ("any", Node("b"), False),
        ("any", Node("b", role="verify"), True),
    ],
)
def test_verification_may_be_a_subtask(fan_in, other, sound):
    nodes = [Node("make", edits=True), Node("verify"), other, Node("join", fan_in=fan_in), Node("merge")]
    rules = "make → verify, b\nverify → join\nb → join\nif join merged → merge\nmerge → end"
    workflow = Workflow(nodes, rules).with_rules("if join failed → make\nif join conflict → make")
    assert found(workflow) == ([] if sound else [("skips_verification", "merge")])


def test_one_subtask_can_be_sent_back_alone():
    workflow = rerouted(PARALLEL, "if verify failed → amount, phone", "phone")
    assert found(workflow) == []
    assert sorted(rule.source for rule in Topology(workflow).rollbacks) == ["gather", "gather", "verify"]


NAMES = ["make", "verify", "approval", "merge", "note"]
NODES = [Node("make", edits=True), Node("verify"), Node("approval", "human"), Node("merge"), Node("note")]
EXITS = [(node.name, outcome) for node in NODES for outcome in node.outcomes]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*NAMES, "end"]), min_size=len(EXITS), max_size=len(EXITS)))
def test_the_approval_check_agrees_with_walking_every_path(targets):
    edges = dict(zip(EXITS, targets, strict=True))
    seen, queue = set(), [("make", False)]
    while queue:
        if (state := queue.pop()) not in seen:
            seen.add(state)
            for (name, outcome), target in edges.items():
                if name == state[0]:
                    kept = state[1] and name not in ("make", "approval") and outcome != "failed"
                    queue.append((target, kept or outcome == "approved"))
    workflow = Workflow(
        NODES, [f"if {name} {outcome} → {target}" for (name, outcome), target in edges.items()]
    )
    assert (("skips_approval", "merge") in found(workflow)) == (("merge", False) in seen)


@settings(max_examples=200)
@given(
    st.lists(
        st.tuples(
            st.sampled_from("abcj"), st.sets(st.sampled_from([*"abcj", "end"]), min_size=1, max_size=2)
        ),
        max_size=6,
    )
)
def test_any_tangle_of_fan_outs_can_be_checked_and_drawn(edges):
    nodes = [Node("a"), Node("b"), Node("c"), Node("j", fan_in="all")]
    workflow = Workflow(nodes, [f"{source} → {', '.join(sorted(targets))}" for source, targets in edges])
    assert check(workflow) or {source for source, _ in edges} == set("abcj")
    assert len(graph.edge_rows(workflow)) == sum(len(targets) for _, targets in edges)


@pytest.mark.parametrize(
    ("rules", "sound"),
    [
        ("make → unit; if unit passed → lint; if unit failed → make", True),
        ("make → unit; unit → lint", False),
        ("make → unit; if unit passed → lint; if unit failed → note; note → unit", True),
        ("make → unit, note; unit → join; note → join; if join merged → lint; if join failed → make", True),
        ("make → unit, note; unit → join; note → join; if join merged → lint; if join failed → lint", False),
        (
            "make → unit, other; unit → note; note → join; other → join; "
            "if join merged → lint; if join failed → make",
            False,
        ),
    ],
)
def test_one_verifiers_pass_does_not_hide_anothers_failure(rules, sound):
    rules += "; if lint passed → merge; if lint failed → make; merge → end" + "; if join conflict → make" * (
        "join" in rules
    )
    nodes = [
        Node("make", edits=True),
        Node("unit", role="verify"),
        Node("lint", role="verify"),
        Node("note"),
        Node("other"),
        Node("join", fan_in="all"),
        Node("merge"),
    ]
    workflow = Workflow([node for node in nodes if node.name in rules], rules.split("; "))
    assert found(workflow) == ([] if sound else [("skips_verification", "merge")])
