"""What a human types into state.md's form, and what it means."""

from dataclasses import dataclass

from labkit.errors import BadInput
from labkit.i18n import _
from labkit.text import fold

_WORDS = {
    "approved": ("approved", "approve", "تأیید", "تأیید شد", "قبول", "قبول شد"),
    "rejected": ("rejected", "reject", "not approved", "رد", "رد شد", "تأیید نشد", "قبول نشد", "عدم تأیید"),
}
_MEANINGS = {fold(word).replace(" ", ""): outcome for outcome, words in _WORDS.items() for word in words}


@dataclass(frozen=True)
class Answer:
    """The four lines of the form, as they were typed."""

    request: str = ""
    decision: str = ""
    actor: str = ""
    reason: str = ""

    def lines(self) -> list[str]:
        return [f"{key}: {' '.join(value.split())}" for key, value in vars(self).items()]


def meaning(typed: str) -> str | None:
    """`approved`, `rejected` or None. The whole field must match, so `approved?` is neither."""
    return _MEANINGS.get(fold(typed).strip(" .!۔*`'\"«»“”").replace(" ", ""))


def how_to_answer() -> str:
    return _(
        "In `state.md`, write `approved` or `rejected` after `decision:`, and any reason after `reason:`. "
        "Save the file, then run again."
    )


def unclear(word: str) -> BadInput:
    return BadInput(_("`{word}` is neither an approval nor a rejection.", word=word[:80]))
