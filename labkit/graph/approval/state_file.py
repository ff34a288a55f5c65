"""state.md: labkit's part on top, the student's below. Nothing that a person typed in it is ever dropped."""

import re
from pathlib import Path

from labkit.errors import other_format
from labkit.files.reading import MB, read_text
from labkit.files.writing import write_whole
from labkit.graph import markdown
from labkit.graph.approval.form import Answer, how_to_answer, meaning
from labkit.graph.engine.journal import Journal
from labkit.graph.records import Request, Run, shown_fields
from labkit.i18n import _
from labkit.text import fold

VERSION = 1
FILE = "state.md"
MAX_STATE_FILE = 5 * MB
RECENT_STEPS = 50

_TOP, _BOTTOM = f"<!-- labkit state {VERSION} -->", "<!-- labkit end -->"
_KEYS = {"request": "request", "decision": "decision", "actor": "actor", "reason": "reason"}
_KEYS |= {"تصمیم": "decision", "دلیل": "reason"}


class StateFile:
    def __init__(self, root: Path, journal: Journal) -> None:
        self._path, self._journal = root / FILE, journal

    def answer(self, request: Request) -> Answer:
        """Empty unless the form carries this request's id, which nobody could know before it was made."""
        typed = self._read()[0]
        return typed if fold(typed.request) == request.id else Answer(request.id)

    def write(self, run: Run | None, answer: Answer | None = None) -> None:
        typed, strays, notes = self._read()
        request = run.request if run else None
        form = answer or (self.answer(request) if request else Answer())
        if typed != form and not _recorded(typed, run):
            strays += [line for line in typed.lines()[1:] if not line.endswith(": ")]
        if strays:
            notes += [
                "",
                _("Typed above, and kept here. It counts as no answer:"),
                *(f"> {line}" for line in strays),
            ]
        lines = [_TOP, *_body(run, form).split("\n"), _BOTTOM]
        self._journal.add_own_lines(map(fold, lines))
        write_whole(self._path, ("\n".join([*lines, *notes]).rstrip("\n") + "\n").encode())

    def _read(self) -> tuple[Answer, list[str], list[str]]:
        """The form, the other lines that were typed in labkit's part, and the student's part."""
        text = read_text(self._path, MAX_STATE_FILE) if self._path.exists() else ""
        lines = text.rstrip("\n").split("\n")
        folded = [fold(line) for line in lines]
        for line in folded[:20]:
            if (found := re.fullmatch(r"<!-- labkit state (\d+) -->", line)) and line != _TOP:
                raise other_format(FILE, found[1], VERSION)
        end = folded.index(_BOTTOM) + 1 if _BOTTOM in folded else len(lines) * (_TOP in folded)
        own = self._journal.own_lines(folded[:end])
        form: dict[str, list[str]] = {}
        strays, key = [], ""
        for line, plain in zip(lines[:end], folded, strict=False):
            name, colon, value = line.partition(":")
            if colon and (known := _KEYS.get(fold(name).strip("*_`- "))):
                form.setdefault(key := known, []).append(value.strip())
            elif not plain or plain in own:
                key = ""
            elif key in ("decision", "reason"):
                form[key].append(line.strip())
            else:
                strays.append(line)
        joined = {key: " ".join(dict.fromkeys(filter(None, values))) for key, values in form.items()}
        return Answer(**joined), strays, lines[end:]


def _recorded(typed: Answer, run: Run | None) -> bool:
    said = (fold(typed.request), "answer", meaning(typed.decision), typed.reason)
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
        _asking(run.request, run.base, form) if run.request else "",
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
