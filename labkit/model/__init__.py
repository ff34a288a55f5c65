"""A language model to ask: recorded by default, and live if the student names a server."""

from labkit.model.live import ModelServer, ModelUnavailable
from labkit.model.recordings import NoRecording, recording
from labkit.model.replies import ModelReply

__all__ = ["ModelReply", "ModelUnavailable", "NoRecording", "ask", "recording"]


def ask(prompt: str, *, max_tokens: int = 200) -> ModelReply:
    """The model's reply: from the server that the environment names, or else from the recordings."""
    if server := ModelServer.from_environment():
        return server.ask(prompt, max_tokens)
    return recording(prompt)
