"""On PYTHONPATH, this stops a process from reaching beyond this machine, and notes each attempt in a file."""

import os
import sys
from pathlib import Path

HERE = {"localhost", "127.0.0.1", "::1", "", None}


def guard(event, args):
    if event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    else:
        return
    if host not in HERE:
        with Path(os.environ["ATTEMPTS_FILE"]).open("a", encoding="utf-8") as file:
            print(host, file=file)
        raise OSError(f"offline: {host}")


sys.addaudithook(guard)
