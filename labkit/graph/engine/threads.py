"""Threads for nodes' work. Unlike an executor's, one that hangs does not keep Python from exiting."""

import os
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread

_idle: list[SimpleQueue[Callable[[], None]]] = []  # starting a thread would be a quarter of a quick step

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def in_background(job: Callable[[], None]) -> None:
    """Start a job on an idle thread, or on a new one."""
    try:
        inbox = _idle.pop()
    except IndexError:
        Thread(target=_serve, args=[inbox := SimpleQueue()], daemon=True).start()
    inbox.put(job)


def _serve(inbox: SimpleQueue[Callable[[], None]]) -> None:
    while True:
        inbox.get()()
        _idle.append(inbox)
