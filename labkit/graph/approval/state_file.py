"""state.md: labkit's part on top, the student's below. Nothing that a person typed in it is ever dropped."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from labkit.errors import other_format
from labkit.files.reading import MB, read_text
from labkit.files.writing import write_whole
from labkit.graph import markdown
from labkit.graph.approval.form import Answer, how_to_answer, meaning, read_form
from labkit.graph.records import Request, Run, shown_fields
from labkit.graph.spec.words import Cause
from labkit.i18n import _
from labkit.text import fold

VERSION = 1
FILE = "state.md"
MAX_STATE_FILE = 5 * MB
RECENT_STEPS = 50

_TOP, _BOTTOM = f"<!-- labkit state {VERSION} -->", "<!-- labkit end -->"


class Memory(Protocol):
    """What state.md needs of the journal."""

    def own_lines(self, lines: Iterable[str]) -> set[str]: ...
    def add_own_lines(self, lines: Iterable[str]) -> None: ...
    def hold_answer(self, answer: Answer) -> bool: ...
    def held_answer(self, request: str) -> Answer: ...


class StateFile:
    """A checkout's state.md, which shows one run at a time."""

    def __init__(self, root: Path, journal: Memory) -> None:
        self._path, self._journal = root / FILE, journal

    def shown_request(self) -> str:
        """The id of the request that the form is for, or nothing."""
        return self._read()[0].request

    def answer(self, request: Request) -> Answer:
        """What was typed beside this request's id, which nobody could know before the request was made."""
        return self._answer(self._read()[0], request)

    def write(self, run: Run | None, answer: Answer | None = None) -> None:
        """Show a run, with `answer` in its form. Whatever was typed in labkit's part moves below it."""
        typed, strays, notes = self._read()
        request = run.request if run else None
        form = answer or (self._answer(typed, request) if request else Answer())
        if typed != form and not _recorded(typed, run):
            filled = [line for line in typed.lines()[1:] if not line.endswith(": ")]
            if typed.request != form.request and self._journal.hold_answer(typed):
                held = _("Typed for the request `{id}`. It counts when that run goes on:", id=typed.request)
                notes += _quoted(held, filled)
            else:
                strays += filled
        notes += _quoted(_("Typed above, and kept here. It counts as no answer:"), strays)
        lines = [_TOP, *_body(run, form).split("\n"), _BOTTOM]
        self._journal.add_own_lines(map(fold, lines))
        write_whole(self._path, ("\n".join([*lines, *notes]).rstrip("\n") + "\n").encode())

    def _answer(self, typed: Answer, request: Request) -> Answer:
        return typed if typed.request == request.id else self._journal.held_answer(request.id)

    def _read(self) -> tuple[Answer, list[str], list[str]]:
        """The form, the other lines that were typed in labkit's part, and the student's part."""
        text = read_text(self._path, MAX_STATE_FILE) if self._path.exists() else ""
        lines = text.rstrip("\n").split("\n")
        folded = [fold(line) for line in lines]
        for line in folded[:20]:
            if (found := re.fullmatch(r"<!-- labkit state (\d+) -->", line)) and line != _TOP:
                raise other_format(FILE, found[1], VERSION)
        end = folded.index(_BOTTOM) + 1 if _BOTTOM in folded else len(lines) * (_TOP in folded)
        return *read_form(lines[:end], self._journal.own_lines(folded[:end])), lines[end:]


def _quoted(heading: str, typed: list[str]) -> list[str]:
    return ["", heading, *(f"> {line}" for line in typed)] if typed else []


def _recorded(typed: Answer, run: Run | None) -> bool:
    """Whether a decision of the run holds this answer."""
    said = (typed.request, Cause.ANSWER, meaning(typed.decision), typed.reason)
    decisions = run.decisions if run else ()
    return any((made.request, made.cause, made.outcome, made.reason) == said for made in decisions)


def _body(run: Run | None, form: Answer) -> str:
    notes = _("labkit rewrites this part. Your own notes go below it.")
    if run is None:
        return markdown.document(
            _("Shared state"), _("Nothing has run yet. Start with `labkit graph run`."), notes
        )
    decisions = [made.row() | {"commit": made.commit[:10]} for made in run.decisions[-RECENT_STEPS:]]
    fields = "\n\n".join(shown_fields(run.state))
    return markdown.document(
        f"{run.workflow.name} ({run.branch}): {run.status}",
        markdown.block(run.note) if run.note not in ("", how_to_answer()) else "",
        _asking(run.request, run.current_base, form) if run.request else "",
        markdown.section(_("Shared state"), _short(fields)),
        markdown.section(
            _("Progress of the run"), markdown.table([s.row() for s in run.steps[-RECENT_STEPS:]])
        ),
        markdown.section(_("Human decisions"), markdown.table(decisions)) if decisions else "",
        notes,
    )


def _asking(request: Request, base: str, form: Answer) -> str:
    deadline = f"{request.deadline.astimezone():%Y-%m-%d %H:%M %z}"
    return markdown.section(
        _("Approval request"),
        _short(request.text()),
        "### " + _("Your answer"),
        _("To read the whole change: `{command}`", command=f"git diff {base[:10]} {request.branch}"),
        how_to_answer() + " " + _("The time limit is `{deadline}`.", deadline=deadline),
        "\n".join(["```text", *form.lines(), "```"]),
    )


def _short(text: str) -> str:
    """What nodes wrote must not push state.md past the size that labkit reads."""
    limit = MAX_STATE_FILE // 20
    if len(text) <= limit:
        return text
    kept = text[:limit]
    return kept + " …" + "\n```" * (len(re.findall("^```", kept, re.MULTILINE)) % 2)
