"""What a human types into state.md's form, and what it means."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from labkit.errors import BadInput
from labkit.i18n import _
from labkit.text import fold

_WORDS = {
    "approved": ("approved", "approve", "تأیید", "تأیید شد", "قبول", "قبول شد"),
    "rejected": ("rejected", "reject", "not approved", "رد", "رد شد", "تأیید نشد", "قبول نشد", "عدم تأیید"),
}
_MEANINGS = {fold(word).replace(" ", ""): outcome for outcome, words in _WORDS.items() for word in words}
_KEYS = {"request": "request", "decision": "decision", "actor": "actor", "reason": "reason"}
_KEYS |= {"تصمیم": "decision", "دلیل": "reason"}


@dataclass(frozen=True)
class Answer:
    """The four lines of the form, as they were typed."""

    request: str = ""
    decision: str = ""
    actor: str = ""
    reason: str = ""

    def lines(self) -> list[str]:
        """The form as state.md shows it."""
        return [f"{key}: {' '.join(value.split())}" for key, value in vars(self).items()]


def read_form(lines: Iterable[str], own: Collection[str]) -> tuple[Answer, list[str]]:
    """The form in labkit's part of state.md, and the other lines that were typed there.

    `own` holds the lines that labkit wrote, folded. A decision or a reason may run over several lines.
    """
    form: dict[str, list[str]] = {}
    strays, key = [], ""
    for line in lines:
        name, colon, value = line.partition(":")
        known = _KEYS.get(fold(name).strip("*_`- ")) if colon else None
        if known == "request" and known not in form and (found := re.match(r"[0-9a-f]{8}\b", fold(value))):
            form[key := known] = [found[0]]
            strays += [line] * (found[0] != fold(value))
        elif known and known != "request":
            form.setdefault(key := known, []).append(value.strip())
        elif not fold(line) or fold(line) in own:
            key = ""
        elif key in ("decision", "reason"):
            form[key].append(line.strip())
        else:
            strays.append(line)
    form["decision"] = list(dict.fromkeys(form.get("decision", ())))  # the same word twice is one answer
    return Answer(**{key: " ".join(filter(None, values)) for key, values in form.items()}), strays


def meaning(typed: str) -> str | None:
    """What a typed decision means, or None. The whole field must match, so `approved?` is neither."""
    return _MEANINGS.get(fold(typed).strip(" .!۔*`'\"«»“”").replace(" ", ""))


def how_to_answer() -> str:
    return _(
        "In `state.md`, write `approved` or `rejected` after `decision:`, and any reason after `reason:`. "
        "Save the file, then run again."
    )


def unclear(word: str) -> BadInput:
    return BadInput(_("`{word}` is neither an approval nor a rejection.", word=word[:80]))
