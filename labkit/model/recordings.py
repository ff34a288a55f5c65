"""The replies that real models gave to the course's prompts. tools/model/record.py writes them."""

import json
from functools import cache

from labkit.errors import LabkitError
from labkit.i18n import _
from labkit.model.replies import ModelReply, as_prompt
from labkit.paths import COURSE

FOLDER = COURSE / "fixtures" / "model" / "recordings"
MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
SMALLER_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


class NoRecording(LabkitError):
    pass


def recording(prompt: str, model: str = MODEL) -> ModelReply:
    """A model's recorded reply to exactly this prompt, whether or not a server is set."""
    if reply := recordings().get((model, as_prompt(prompt))):
        return reply
    raise NoRecording(
        _(
            "There is no recording of this exact prompt, and the course makes no reply up. To try prompts "
            "of your own, run a model and set `LABKIT_MODEL_URL` and `LABKIT_MODEL`, as notebook 01 shows."
        )
    )


@cache
def recordings() -> dict[tuple[str, str], ModelReply]:
    """Every recorded reply, by its model and prompt."""
    files = [json.loads(path.read_bytes()) for path in sorted(FOLDER.glob("*.json"))]
    return {
        (file["model"], reply["prompt"]): ModelReply(**reply, model=file["model"], recorded=file["date"])
        for file in files
        for reply in file["replies"]
    }
