"""The client against servers that these tests run on this machine, well and badly behaved."""

import json
import socket
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from labkit.errors import BadInput
from labkit.model import ModelUnavailable, ask, recording
from labkit.model.live import ModelServer
from labkit.model.shop import support_prompt
from labkit.views.model import reply_view

GOOD = {
    "choices": [{"message": {"content": "<b>۱۴</b> days"}, "finish_reason": "length"}],
    "usage": {"prompt_tokens": 31, "completion_tokens": 7},
}


@pytest.fixture
def serve(monkeypatch):
    """Start a server with one answer, name it in the environment, and return the requests that it gets."""

    def start(answer, status=200, path="/v1", headers=()):
        requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                requests.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
                if status:
                    self.send_response(status)
                    for header in headers:
                        self.send_header(*header)
                    self.end_headers()
                self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

        server = stack.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
        Thread(target=server.serve_forever, args=[0.01]).start()
        stack.callback(server.shutdown)
        monkeypatch.setenv("LABKIT_MODEL_URL", f"http://127.0.0.1:{server.server_port}{path}")
        monkeypatch.setenv("LABKIT_MODEL", "tiny")
        return requests

    with ExitStack() as stack:
        yield start


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_a_live_reply_has_the_servers_text_and_counts(serve, path):
    requests = serve(GOOD, path=path)
    reply = ask("سلام", max_tokens=7)
    messages = [{"role": "user", "content": "سلام"}]
    assert requests == [
        ("/v1/chat/completions", {"model": "tiny", "messages": messages, "temperature": 0, "max_tokens": 7})
    ]
    assert (reply.text, reply.prompt_tokens, reply.completion_tokens) == ("<b>۱۴</b> days", 31, 7)
    page = reply_view(reply)
    assert "Live" in repr(page) and "cut the reply short" in repr(page) and "<b>" not in page.html


def test_a_recorded_prompt_goes_live_too_but_a_recording_stays_one(serve):
    requests, prompt = serve(GOOD), support_prompt([])
    assert recording(prompt).recorded and requests == []
    assert ask(prompt).recorded is None and len(requests) == 1


def test_a_proxy_setting_is_not_used(serve, monkeypatch):
    to_proxy = serve(GOOD)
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, ModelServer.from_environment().url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    to_model = serve(GOOD)
    ask("Hello")
    assert (len(to_proxy), len(to_model)) == (0, 1)


def test_a_redirect_is_not_followed(serve):
    elsewhere = serve(GOOD)
    serve(b"", 307, headers=[("Location", ModelServer.from_environment().url)])
    with pytest.raises(ModelUnavailable, match="status 307"):
        ask("Hello")
    assert elsewhere == []


@pytest.mark.parametrize(
    ("answer", "status", "told"),
    [
        ({"error": {"message": "model 'tiny' not found"}}, 404, "status 404: .*model 'tiny' not found"),
        (b"\x1b[2JUnauthorized", 401, r"status 401: `\[2JUnauthorized`"),
        (b"<html>Sign in</html>", 200, "not a chat completion.*Sign in"),
        (b"\xff\xfe\xfd", 200, "not a chat completion"),
        (b"[" * 100_000, 200, "not a chat completion"),
        ({**GOOD, "choices": []}, 200, "not a chat completion"),
        ({**GOOD, "choices": [{"message": {"content": None}}]}, 200, "not a chat completion"),
        ({"choices": GOOD["choices"]}, 200, "with token counts"),
        (b"SSH-2.0-OpenSSH\r\n", None, "could not be reached: `SSH-2.0"),
        (b"", None, "could not be reached"),
    ],
    ids=range(10),
)
def test_a_bad_answer_is_named_and_no_recording_stands_in(serve, answer, status, told):
    serve(answer, status)
    with pytest.raises(ModelUnavailable, match=told) as raised:
        ask(support_prompt([]))
    assert ModelServer.from_environment().url in str(raised.value)


def test_a_server_that_is_down_or_silent():
    with socket.socket() as mute:
        mute.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{mute.getsockname()[1]}"
        with pytest.raises(ModelUnavailable, match="Is it running"):
            ModelServer(url, "tiny").ask("Hello", 1)
        mute.listen()
        with pytest.raises(ModelUnavailable, match=r"within 0\.05 seconds"):
            ModelServer(url, "tiny", patience=0.05).ask("Hello", 1)


@pytest.mark.parametrize(
    "url",
    [
        "localhost:1",
        "ftp://localhost",
        "http://",
        "http://localhost:x",
        "http://[",
        "http://me:pw@localhost:1",
    ],
)
def test_a_bad_address_is_refused_before_any_connection(url, monkeypatch):
    monkeypatch.delattr(socket, "getaddrinfo")
    with pytest.raises(BadInput, match="must be an address"):
        ModelServer(url, "tiny").ask("Hello", 1)


@pytest.mark.parametrize(("given", "missing"), [("_URL", ""), ("", "_URL")])
def test_one_variable_alone_is_an_error(monkeypatch, given, missing):
    monkeypatch.setenv(f"LABKIT_MODEL{given}", "something")
    with pytest.raises(BadInput, match=f"`LABKIT_MODEL{missing}` is not set"):
        ask("Hello")


def test_the_quotes_that_windows_keeps_are_dropped(monkeypatch):
    monkeypatch.setenv("LABKIT_MODEL_URL", '"http://localhost:11434/v1" ')
    monkeypatch.setenv("LABKIT_MODEL", '"smollm2"')
    assert ModelServer.from_environment() == ModelServer("http://localhost:11434/v1", "smollm2")
