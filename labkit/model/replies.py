"""What a model said, and what saying it took."""

from dataclasses import dataclass

from labkit.errors import BadInput
from labkit.i18n import _


@dataclass(frozen=True)
class ModelReply:
    """One call of a model.

    The token counts are the server's own, and `seconds` is how long the call took when it was made.
    `cut_short` is true if the limit on tokens ended the text. `recorded` is the date of a recording,
    and None for a live reply.
    """

    prompt: str
    text: str
    model: str
    prompt_tokens: int
    completion_tokens: int
    seconds: float
    cut_short: bool = False
    recorded: str | None = None


def as_prompt(prompt: object) -> str:
    if not isinstance(prompt, str):
        raise BadInput(_("A prompt is one string, not `{kind}`.", kind=type(prompt).__name__))
    return prompt
