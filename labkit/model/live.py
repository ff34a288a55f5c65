"""Live replies from a server that speaks OpenAI's chat completions, such as Ollama or llama.cpp."""

import json
import os
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Self
from urllib.parse import urlsplit

from labkit.errors import BadInput, LabkitError
from labkit.files.reading import MB
from labkit.i18n import _
from labkit.model.replies import ModelReply, as_prompt

VARIABLES = ("LABKIT_MODEL_URL", "LABKIT_MODEL")
TEMPERATURE = 0
_CONNECTIONS: dict[str, type[HTTPConnection]] = {"http": HTTPConnection, "https": HTTPSConnection}


class ModelUnavailable(LabkitError):
    pass


@dataclass(frozen=True)
class ModelServer:
    """A server's address, with or without `/v1`, one of its models, and how many seconds to wait for it."""

    url: str
    model: str
    patience: float = 120

    @classmethod
    def from_environment(cls) -> Self | None:
        """The server that the two variables name, or None if neither is set."""
        # Windows' `set NAME="value"` keeps the quotes.
        url, model = (os.environ.get(name, "").strip(" \"'") for name in VARIABLES)
        if bool(url) != bool(model):
            message = _(
                "`{missing}` is not set. A live model needs both `LABKIT_MODEL_URL` and `LABKIT_MODEL`."
            )
            raise BadInput(message.format(missing=VARIABLES[bool(url)]))
        return cls(url, model) if url else None

    def ask(self, prompt: str, max_tokens: int) -> ModelReply:
        messages = [{"role": "user", "content": as_prompt(prompt)}]
        started = time.perf_counter()
        body = self._post(
            {"model": self.model, "messages": messages, "temperature": TEMPERATURE, "max_tokens": max_tokens}
        )
        seconds = round(time.perf_counter() - started, 2)
        try:
            answer = json.loads(body)
        except (ValueError, RecursionError):
            answer = None
        match answer:
            case {
                "choices": [{"message": {"content": str(text)}} as choice, *_rest],
                "usage": {"prompt_tokens": int(read), "completion_tokens": int(written)},
            }:
                cut_short = choice.get("finish_reason") == "length"
                return ModelReply(prompt, text, self.model, read, written, seconds, cut_short)
        message = _("Its answer is not a chat completion with token counts. It begins `{start}`.")
        raise self._failure(message.format(start=_start(body)))

    def _post(self, request: Mapping[str, object]) -> bytes:
        # http.client uses no proxy and follows no redirect, so a prompt goes to the named server only.
        connection, path = self._connection()
        try:
            with closing(connection):
                connection.request("POST", path, json.dumps(request), {"Content-Type": "application/json"})
                response = connection.getresponse()
                body = response.read(MB)
        except TimeoutError:
            message = _("It did not answer within {seconds} seconds. Try again, or try a smaller model.")
            raise self._failure(message.format(seconds=self.patience)) from None
        except (OSError, HTTPException) as error:
            message = _("It could not be reached: `{cause}`. Is it running, and is that its address?")
            raise self._failure(message.format(cause=_start(str(error).encode()))) from None
        if response.status != 200:
            message = _("It refused the request for `{model}` with status {status}: `{start}`.")
            raise self._failure(message.format(model=self.model, status=response.status, start=_start(body)))
        return body

    def _connection(self) -> tuple[HTTPConnection, str]:
        """A connection that is not yet open, and the path of chat completions on it."""
        try:
            address = urlsplit(self.url)
            kind = _CONNECTIONS[address.scheme]
            if not address.hostname or address.username or not self.url.isascii():
                raise ValueError
            connection = kind(address.hostname, address.port or kind.default_port, timeout=self.patience)
        except (KeyError, ValueError, HTTPException):
            message = _("`LABKIT_MODEL_URL` must be an address such as `http://localhost:11434/v1`.")
            raise BadInput(message) from None
        base = address.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        return connection, f"{base}/chat/completions"

    def _failure(self, cause: str) -> ModelUnavailable:
        way_back = _("To use the recordings again, unset `LABKIT_MODEL_URL` and `LABKIT_MODEL`.")
        return ModelUnavailable(f"{cause}\n{way_back}", _("The model's server at `{url}`", url=self.url))


def _start(body: bytes) -> str:
    """The beginning of what a server sent, as one printable line."""
    text = " ".join(body[:200].decode(errors="replace").replace("`", "'").split())
    return "".join(filter(str.isprintable, text)) or "…"
