"""What makes two texts the same text."""

import hashlib
import unicodedata
from itertools import zip_longest

from labkit.i18n import _

SCHEME = "sha256-nfc-lf"


def _normal(text: str) -> str:
    # Nothing more is folded (not yeh, kaf, digits or non-joiners): a false "unchanged" breaks the audit.
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def content_hash(text: str) -> str:
    """SHA-256 of the UTF-8 text after NFC and LF line ends, with the scheme's name in front."""
    return f"{SCHEME}:{hashlib.sha256(_normal(text).encode(errors='surrogatepass')).hexdigest()}"


def first_difference(old: str, new: str) -> str | None:
    """A sentence naming the first character at which the texts differ. None if their hashes are equal."""
    if old == new:  # as it is for nearly every item of an evidence file
        return None
    for position, (before, after) in enumerate(zip_longest(_normal(old), _normal(new)), 1):
        if before != after:
            message = _("The texts first differ at character {position}: `{old}` against `{new}`.")
            return message.format(position=position, old=_name(before), new=_name(after))
    return None


def _name(character: str | None) -> str:
    if character is None:
        return _("the end of the text")
    if "!" <= character <= "~" and character != "`":  # these cannot be mistaken for another
        return character
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
