"""Q1-Q6: write, commit, and only then see the criteria and mark yourself."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from labkit.content import load, package_version
from labkit.errors import BadInput, one_of
from labkit.i18n import N_, _, pick
from labkit.study import progress
from labkit.study.progress import Entry

AIDS = {"lesson": N_("the lesson"), "ai": N_("an AI"), "notes": N_("my notes")}


@dataclass
class Attempt:
    answer: Entry
    marks: list[Entry] = field(default_factory=list)


@dataclass
class Work:
    """All that one student has done on one question."""

    question: str
    attempts: list[Attempt] = field(default_factory=list)
    drafts: list[Entry] = field(default_factory=list)  # since the last commit

    @property
    def marks(self) -> list[Entry]:
        return [attempt.marks[-1] for attempt in self.attempts if attempt.marks]

    @property
    def unmarked(self) -> Attempt | None:
        return next((attempt for attempt in self.attempts if not attempt.marks), None)

    @property
    def next_variant(self) -> int:
        return len(self.attempts) % len(questions()[self.question]["variants"])

    @property
    def standing(self) -> str:
        if self.marks:
            return _("got it") if self.marks[-1].data["got_it"] else _("needs review")
        return _("not marked") if self.attempts else _("not answered")


def questions() -> dict[str, Any]:
    return load("questions")


def wording(question: str, variant: int) -> str:
    variants = questions()[question]["variants"]
    return pick(variants[variant % len(variants)]).strip()


def criteria(question: str | None = None) -> dict[str, str]:
    """The rubric's criteria, or those of one question. The one that is ours says so."""
    return {
        key: pick(criterion["name"]) + ("" if criterion["in_lesson"] else " " + _("(added by this course)"))
        for key, criterion in load("rubric").items()
        if question is None or key in questions()[question]["criteria"]
    }


def work(history: Sequence[Entry]) -> dict[str, Work]:
    found = {question: Work(question) for question in questions()}
    attempts = {entry.id: Attempt(entry) for entry in history if entry.kind == "answer"}
    for entry in history:
        if (mine := found.get(entry.subject)) is None:
            continue
        if entry.kind == "draft":
            mine.drafts.append(entry)
        elif entry.kind == "answer":
            mine.attempts.append(attempts[entry.id])
            mine.drafts.clear()
        elif entry.kind == "mark" and entry.data["answer"] in attempts:
            attempts[entry.data["answer"]].marks.append(entry)
    return found


def criteria_met(works: dict[str, Work]) -> dict[str, bool | None]:
    """By each question's latest mark. None where there is no mark yet."""
    return {
        key: key in mine.marks[-1].data["met"] if mine.marks else None
        for question, mine in works.items()
        for key in questions()[question]["criteria"]
    }


def full_credit(met: dict[str, bool | None]) -> bool:
    return all(met.get(key) for key, criterion in load("rubric").items() if criterion["in_lesson"])


def save_draft(question: str, text: str, at: datetime) -> None:
    progress.record("draft", one_of(question, questions()), at, text=text)


def commit(question: str, variant: int, text: str, aids: Collection[str], at: datetime) -> Entry:
    if not text.strip():
        raise BadInput(_("Write your answer first."))
    used, package = [one_of(aid, AIDS) for aid in aids], package_version()["version"]
    return progress.record(
        "answer", one_of(question, questions()), at, text=text, variant=variant, aids=used, package=package
    )


def mark(answer: Entry, met: Collection[str], got_it: bool, at: datetime) -> Entry:
    ticked = [one_of(key, criteria(answer.subject)) for key in met]
    return progress.record("mark", answer.subject, at, answer=answer.id, met=ticked, got_it=got_it)
