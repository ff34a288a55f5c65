"""Generated cases, told as stories, and drawn towards the beliefs that have tripped this student."""

from collections.abc import Sequence
from datetime import datetime
from random import Random
from typing import NamedTuple

from labkit.canon.answers import is_right
from labkit.canon.cases import CLOSED, FIELDS, Case
from labkit.canon.rules import State, is_canon
from labkit.content import load
from labkit.i18n import pick
from labkit.study import progress
from labkit.study.misconceptions import MISCONCEPTIONS, behind
from labkit.study.progress import Entry

_SHARE_OF_PLAIN_CANON = 0.2  # or "never canon" would be a winning strategy
_PULL_OF_A_MISTAKE = 6.0


class Drill(NamedTuple):
    case: Case
    aim: str  # the misconception that this case would expose, if any
    topic: int

    @property
    def story(self) -> str:
        lines = load("drills")
        told = " ".join(pick(lines[field][value]) for field, value in self.case._asdict().items())
        return told.format(topic=pick(lines["topics"][self.topic]))


def weights(history: Sequence[Entry]) -> dict[str, float]:
    """Each mistake pulls towards its belief, and each right answer to that belief's drill halves the pull."""
    pull = dict.fromkeys(MISCONCEPTIONS, 0.0)
    for entry in history:
        if entry.kind == "drill" and entry.data["right"] and entry.subject in pull:
            pull[entry.subject] /= 2
        elif entry.kind in ("drill", "exercise") and not entry.data["right"]:
            for key in pull.keys() & (entry.data["misconceptions"] or [entry.subject]):
                pull[key] += _PULL_OF_A_MISTAKE
    return {key: 1 + extra for key, extra in pull.items()}


def next_drill(history: Sequence[Entry], seed: int) -> Drill:
    """The same history and seed always give the same drill."""
    random = Random(f"{seed}/{sum(entry.kind == 'drill' for entry in history)}")
    weight = weights(history)
    aim = (
        ""
        if random.random() < _SHARE_OF_PLAIN_CANON
        else random.choices(list(weight), list(weight.values()))[0]
    )
    while True:
        fields = random.sample(Case._fields, random.randint(2, 4))
        case = CLOSED.change(**{field: random.choice(list(FIELDS[field])) for field in fields})
        if is_canon(case) != (is_canon(MISCONCEPTIONS[aim].reading(case)) if aim else False):
            return Drill(case, aim, random.randrange(len(load("drills")["topics"])))


def answer(drill: Drill, state: State, at: datetime) -> Entry:
    right = is_right(drill.case, state)
    belief = None if right else behind(drill.case, state, drill.aim)
    return progress.record("drill", drill.aim, at, right=right, misconceptions=[belief] if belief else [])
