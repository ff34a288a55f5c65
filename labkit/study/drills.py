"""Generated cases, told as stories, and drawn towards the mistakes that this student has made."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import takewhile
from random import Random
from typing import NamedTuple

from labkit.canon.answers import is_right
from labkit.canon.cases import BASELINE, FIELDS, Case
from labkit.canon.rules import RULES, State
from labkit.content import load
from labkit.i18n import pick
from labkit.study import progress
from labkit.study.headings import heading, reread
from labkit.study.misconceptions import MISCONCEPTIONS, behind
from labkit.study.progress import Entry

GOAL = 10  # right answers in a row
RULE_ORDER = "rule_order"  # the aim of a case in which a gate fails, and another decides
_PULL_OF_A_MISTAKE = 6.0


class Drill(NamedTuple):
    """A case, the misconception that it would expose (or `RULE_ORDER`), and the seed of its wording."""

    case: Case
    aim: str
    telling: int

    @property
    def story(self) -> list[str]:
        """Three paragraphs: the scene, what the student finds out, and a remark that decides nothing."""
        random, lines = Random(self.telling), load("drills")
        told = ["authority", "provenance", "promotion", "scope"]
        told += [name for name in ("conflict", "filter_ok") if self._is_told(name)]
        random.shuffle(told)
        told.insert(told.index("scope") + 1, "lifetime")
        return [
            f"{pick(self._topic['scene'])} {self.fact('origin')}",
            " ".join([pick(random.choice(lines["looking"])), *map(self.fact, told)]),
            pick(random.choice(lines["remarks"])),
        ]

    def fact(self, field: str) -> str:
        """The story's sentence about one field of the case."""
        lines = load("drills")
        words = {name: pick(texts) for name, texts in self._topic.items()}
        sentence = pick(lines[field][getattr(self.case, field)])
        return sentence.format(**words, source=pick(lines["sources"][self.case.origin]))

    @property
    def _topic(self) -> dict[str, dict[str, str]]:
        topics = load("drills")["topics"]
        return dict(topics[self.telling % len(topics)])

    def _is_told(self, field: str) -> bool:
        """A story is silent about a conflict or a handoff that never happened."""
        handed_off = field == "filter_ok" and self.case.scope == "HANDOFF"
        return handed_off or getattr(self.case, field) != getattr(BASELINE, field)


def weights(history: Sequence[Entry]) -> dict[str, float]:
    """How likely each aim is. A mistake pulls towards its kind, and a right drill halves its aim's pull."""
    pull = dict.fromkeys([*MISCONCEPTIONS, RULE_ORDER], 0.0)
    for entry in history:
        if entry.kind == "drill" and entry.data["right"] and entry.subject in pull:
            pull[entry.subject] /= 2
        elif entry.kind in ("drill", "exercise") and not entry.data["right"]:
            aims = pull.keys() & (entry.data["misconceptions"] or _aims_of(entry))
            for aim in aims:
                pull[aim] += _PULL_OF_A_MISTAKE / len(aims)
    return {aim: 1 + extra for aim, extra in pull.items()}


def _aims_of(entry: Entry) -> list[str]:
    """For a mistake that no belief explains: the drill's own aim, or those of the exercise's notebook."""
    if entry.kind == "drill" or not reread(entry.subject):
        return [entry.subject]
    notebook = heading(entry.subject).notebook
    return [key for key, belief in MISCONCEPTIONS.items() if heading(belief.section).notebook == notebook]


def streak(history: Sequence[Entry]) -> int:
    """How many of the latest drills were right in a row."""
    return sum(takewhile(bool, (entry.data["right"] for entry in reversed(history) if entry.kind == "drill")))


def next_drill(history: Sequence[Entry], seed: int) -> Drill:
    """The same history and seed always give the same drill."""
    random = Random(f"{seed}/{sum(entry.kind == 'drill' for entry in history)}")
    weight = weights(history)
    [aim] = random.choices(list(weight), list(weight.values()))
    while True:
        fields = random.sample(Case._fields, random.randint(2, 4))
        case = BASELINE.change(**{field: random.choice(list(FIELDS[field])) for field in fields})
        if _has_a_rule_overruled(case) if aim == RULE_ORDER else MISCONCEPTIONS[aim].misleads(case):
            return Drill(case, aim, random.getrandbits(32))


def _has_a_rule_overruled(case: Case) -> bool:
    return any(rule.applies(case) and not is_right(case, rule.state) for rule in RULES[:-1])


def answer(drill: Drill, state: State, at: datetime, earlier: Mapping[Case, State] | None = None) -> Entry:
    """Record an answer. The student's `earlier` answers help to tell one belief from another."""
    right = is_right(drill.case, state)
    belief = None if right else behind(drill.case, state, earlier=earlier)
    return progress.record("drill", drill.aim, at, right=right, misconceptions=[belief] if belief else [])
