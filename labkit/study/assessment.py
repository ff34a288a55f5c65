"""Q1-Q6: write, commit, and only then see the criteria and mark yourself."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from typing import Any

from labkit.content import load, package_version
from labkit.errors import BadInput, one_of
from labkit.i18n import N_, _, pick
from labkit.study import drafts, progress
from labkit.study.progress import Entry

AIDS = {"lesson": N_("the lesson"), "ai": N_("an AI"), "notes": N_("my notes")}
MAX_ANSWER = 30_000  # characters; a cell of a spreadsheet holds little more


@dataclass
class Attempt:
    """A committed answer, and the student's own mark for it."""

    answer: Entry
    mark: Entry | None = None

    @property
    def standing(self) -> str:
        if not self.mark:
            return _("not marked")
        return _("got it") if self.mark.data["got_it"] else _("needs review")

    @property
    def aids(self) -> str:
        used = [_(AIDS.get(key, key)) for key in self.answer.data["aids"]]
        return _("Used: {aids}", aids=_(", ").join(used)) if used else _("Closed book")

    @property
    def asked(self) -> str:
        """The question that this answers, though the course's questions may have changed since."""
        question, data = self.answer.subject, self.answer.data
        if data["package"] != package_version()["version"] and "asked" in data:
            return str(data["asked"])
        if not 0 <= data["variant"] < len(questions().get(question, {}).get("variants", ())):
            return _("This question is no longer in the course.")
        if data["package"] == package_version()["version"]:
            return wording(question, data["variant"])
        note = _("Asked in version `{version}` of the questions. Today it reads:", version=data["package"])
        return f"{note} {wording(question, data['variant'])}"


@dataclass
class Work:
    """All that one student has done on one question. `drafts` are those of the answer now being written."""

    question: str
    attempts: list[Attempt] = field(default_factory=list)
    drafts: list[Entry] = field(default_factory=list)

    @property
    def marks(self) -> list[Entry]:
        return [attempt.mark for attempt in self.attempts if attempt.mark]

    @property
    def mark(self) -> Entry | None:
        """The mark of the latest answer."""
        return self.attempts[-1].mark if self.attempts else None

    @property
    def unmarked(self) -> Attempt | None:
        return next((attempt for attempt in self.attempts if not attempt.mark), None)

    @property
    def last_answer(self) -> str:
        """Its id, which the next answer's drafts name as what they follow."""
        return self.attempts[-1].answer.id if self.attempts else ""

    @property
    def draft(self) -> str:
        """The text that is written and not yet committed."""
        return str(self.drafts[-1].data["text"]) if self.drafts else ""

    @property
    def standing(self) -> str:
        if self.attempts:
            return self.attempts[-1].standing
        return _("draft, not committed") if self.draft.strip() else _("not answered")

    def next_variant(self, student: str) -> int:
        """The variant being answered, or the one after the last answer's, or else this student's first."""
        if self.drafts:
            variant = self.drafts[-1].data.get("variant", len(self.attempts))
        elif self.attempts:
            variant = self.attempts[-1].answer.data["variant"] + 1
        else:
            variant = int.from_bytes(sha256(f"{student} {self.question}".encode()).digest())
        return int(variant) % len(questions()[self.question]["variants"])


def questions() -> dict[str, Any]:
    return load("questions")


def wording(question: str, variant: int) -> str:
    return pick(questions()[question]["variants"][variant]).strip()


def criteria(question: str | None = None) -> dict[str, str]:
    """The rubric's criteria, or those of one question. The one that is ours says so."""
    return {
        key: pick(criterion["name"]) + ("" if criterion["in_lesson"] else " " + _("(added by this course)"))
        for key, criterion in load("rubric").items()
        if question is None or key in questions()[question]["criteria"]
    }


def work(history: Sequence[Entry]) -> dict[str, Work]:
    """The work on each question, and on any answered one that has since left the course."""
    attempts = {entry.id: Attempt(entry) for entry in history if entry.kind == "answer"}
    found = {name: Work(name) for name in (*questions(), *(a.answer.subject for a in attempts.values()))}
    for entry in history:
        if (mine := found.get(entry.subject)) is None:
            continue
        if entry.kind == "draft" and entry.data.get("follows", mine.last_answer) == mine.last_answer:
            mine.drafts.append(entry)
        elif entry.kind == "answer":
            mine.attempts.append(attempts[entry.id])
            mine.drafts.clear()
        elif entry.kind == "mark" and entry.data["answer"] in attempts:
            attempts[entry.data["answer"]].mark = entry
    return found


def criteria_met(works: dict[str, Work]) -> dict[str, bool | None]:
    """By the mark of each question's latest answer. None where it has no mark."""
    return {
        key: key in own.data["met"] if (own := works[name].mark) else None
        for name, question in questions().items()
        for key in question["criteria"]
    }


def full_credit(works: dict[str, Work]) -> bool:
    """Whether each of the lesson's criteria is ticked, on a latest answer that is marked "got it"."""
    marks = [mine.mark.data for mine in works.values() if mine.mark]
    earned = {key for mark in marks if mark["got_it"] for key in mark["met"]}
    return all(key in earned for key, criterion in load("rubric").items() if criterion["in_lesson"])


def save_draft(question: str, text: str, at: datetime) -> bool:
    return drafts.save(one_of(question, questions()), text, at)


def commit(question: str, variant: int, text: str, aids: Collection[str], at: datetime) -> Entry:
    if not text.strip():
        raise BadInput(_("Write your answer first."))
    if len(text) > MAX_ANSWER:
        raise BadInput(_("An answer may have {limit} characters at most. Shorten it.", limit=MAX_ANSWER))
    return progress.record(
        "answer",
        one_of(question, questions()),
        at,
        text=text,
        variant=variant,
        asked=wording(question, variant),
        aids=[one_of(aid, AIDS) for aid in aids],
        package=package_version()["version"],
    )


def mark(answer: Entry, met: Collection[str], got_it: bool, at: datetime) -> Entry:
    ticked = [one_of(key, criteria(answer.subject)) for key in met]
    return progress.record("mark", answer.subject, at, answer=answer.id, met=ticked, got_it=got_it)
