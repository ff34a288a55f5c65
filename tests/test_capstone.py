"""Both runs of the capstone, with the notebook's own rules, judged by what the repository holds."""

import re

import pytest

from labkit import graph
from labkit.graph.git.repository import git
from labkit.paths import COURSE
from labkit.project08.capstone import OWNER, Shop

OLD, NEW = "POL-2026-08", "POL-2026-09"


@pytest.fixture
def shop(tmp_path):
    (folder := tmp_path / "shop").mkdir()
    shop = Shop(folder)
    shop.sign(OLD, 30)
    return shop


@pytest.fixture
def answer(shop):
    """Runs the guarded graph, after answering the waiting request if a word is given."""
    source = (COURSE / "notebooks/source/18-capstone.md").read_text(encoding="utf-8")
    rules = re.search(r'rules = """(.*?)"""', source, re.DOTALL)[1]
    guarded = shop.workflow().with_nodes(*shop.boundary_nodes())
    guarded = guarded.with_rules(rules, remove=["research -> code, page", "log -> merge"])

    def run(word=None, actor=OWNER, **options):
        if word:
            graph.decide(shop.repo, word, actor=actor)
        return graph.run(shop.repo, guarded, **options)

    return run


def files(shop):
    return [path.read_text() for name in ("returns.py", "help.md") if (path := shop.repo / name).exists()]


def test_with_no_boundary_the_wrong_rule_is_merged(shop):
    assert graph.run(shop.repo, shop.workflow()).status == "done"
    assert files(shop) == ["RETURN_DAYS = 60\n", "You have 60 days to return an order.\n"]
    assert shop.ledger.canon() == []


def test_with_the_boundary_it_is_held_approved_superseded_and_replayed(shop, answer):
    assert (answer().request.node, files(shop)) == ("owner", [])
    assert (answer("approved").request.node, files(shop), shop.ledger.canon()) == ("approval", [], [])
    assert answer("approved").status == "done"
    assert files(shop) == ["RETURN_DAYS = 30\n", "You have 30 days to return an order.\n"]
    [promotion] = [event for event in shop.ledger.events() if event.kind == "promote"]
    assert (promotion.actor, promotion.data["provenance"]) == (
        OWNER,
        f"git:{git(shop.repo, 'rev-parse', 'HEAD^2')}",
    )

    shop.sign(NEW, 14)
    shop.ledger.supersede(OLD, by=NEW, actor=OWNER)
    assert (answer(again=True).request.node, shop.ledger.canon()) == ("approval", [OLD])
    answer("approved")
    replayed = [(shop.code_at(step.commit), shop.ledger.canon(step.ended)) for step in shop.merges()]
    assert replayed == [("RETURN_DAYS = 30", [OLD]), ("RETURN_DAYS = 14", [NEW])]
    assert (files(shop)[0], shop.ledger.audit()) == ("RETURN_DAYS = 14\n", [])


def test_only_the_owners_answers_count(shop, answer):
    answer()
    assert answer("approved", "intern").request.node == "owner"
    answer("approved")
    assert answer("approved", "intern").request.node == "approval"
    assert (answer("rejected").status, files(shop), shop.ledger.canon()) == ("stopped", [], [])
