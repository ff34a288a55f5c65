"""Lets pip download through a SOCKS proxy, by standing before it as an HTTP proxy. Standard library only.

pip's own way needs PySocks, which it would have to download, and pip 26.2 fails even with it.
"""

from __future__ import annotations

import select
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import Any
from urllib.parse import SplitResult, unquote_to_bytes, urlsplit
from urllib.request import getproxies

_OPEN, _PASSWORD = 0, 2  # the ways to sign in
_PATIENCE = 60  # seconds, for the proxy to connect


@contextmanager
def http_proxies() -> Iterator[dict[str, str]]:
    """Environment variables that name an HTTP proxy on this machine in place of each SOCKS proxy."""
    proxies = getproxies()
    with ExitStack() as servers:
        for name, url in proxies.items():
            if url.lower().startswith("socks"):
                server = servers.enter_context(ThreadingTCPServer(("127.0.0.1", 0), partial(_Bridge, url)))
                server.daemon_threads = True
                Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
                servers.callback(server.shutdown)
                proxies[name] = f"http://127.0.0.1:{server.server_address[1]}"
        # All of them, since one variable that is set hides the whole of the system's setting.
        changed = proxies if proxies != getproxies() else {}
        yield {case(f"{name}_proxy"): url for name, url in changed.items() for case in (str.lower, str.upper)}


class _Bridge(BaseHTTPRequestHandler):
    """Passes one request on to the SOCKS proxy. TLS goes through unread."""

    def __init__(self, proxy: str, *request: Any) -> None:
        self._proxy = proxy
        with suppress(OSError, ValueError):  # the connection then closes, which pip reports
            super().__init__(*request)

    def do_CONNECT(self) -> None:
        try:
            far = _connect(urlsplit(self._proxy), urlsplit(f"//{self.path}"))
        except (OSError, ValueError) as error:
            self.send_error(502, f"SOCKS {error!a}")
            return
        with far:
            self.send_response(200)
            self.end_headers()
            _relay(self.connection, far)

    def do_GET(self) -> None:
        target = urlsplit(self.path)
        del self.headers["Connection"]
        self.headers["Connection"] = "close"  # the next request may be for another host
        path = target._replace(scheme="", netloc="").geturl()
        lines = [f"GET {path} HTTP/1.1", *map(": ".join, self.headers.items()), "", ""]
        with _connect(urlsplit(self._proxy), target) as far:
            far.sendall("\r\n".join(lines).encode("latin-1"))
            _relay(self.connection, far)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _connect(proxy: SplitResult, target: SplitResult) -> socket.socket:
    """A connection to `target`, by RFC 1928 and 1929. The proxy looks up the name, past any filter here."""
    with socket.create_connection((proxy.hostname, proxy.port or 1080), _PATIENCE) as far:

        def ask(question: bytes, length: int) -> bytes:
            far.sendall(question)
            answer = b""
            while len(answer) < length:
                answer += (more := far.recv(length - len(answer)))
                if not more:
                    raise OSError("the proxy hung up")
            return answer

        ways = [_OPEN, _PASSWORD] if proxy.username else [_OPEN]
        version, way = ask(b"\5" + _counted(bytes(ways)), 2)
        if version != 5 or way not in ways:
            raise OSError("the proxy wants a password, or does not speak SOCKS5")
        if way == _PASSWORD:
            words = [_counted(unquote_to_bytes(word or "")) for word in (proxy.username, proxy.password)]
            if ask(b"\1" + b"".join(words), 2)[1]:
                raise OSError("the proxy refused the name or the password")
        host, port = (target.hostname or "").encode("idna"), (target.port or 80).to_bytes(2, "big")
        _, refusal, _, kind, first = ask(b"\5\1\0\3" + _counted(host) + port, 5)
        if refusal:
            raise OSError(f"the proxy could not reach {target.hostname}")
        ask(b"", {1: 3, 4: 15}.get(kind, first) + 2)  # the rest of its own address: IPv4, IPv6 or a name
        return far.dup()


def _counted(data: bytes) -> bytes:
    return bytes([len(data)]) + data


def _relay(near: socket.socket, far: socket.socket) -> None:
    """Copy in both directions until one side closes."""
    while True:
        for source in select.select([near, far], [], [])[0]:
            if not (data := source.recv(65536)):
                return
            (far if source is near else near).sendall(data)
