"""One module for each family of commands.

Each has `register(commands)`, which sets `run`: a function from the parsed arguments to an exit status.
A command imports what it needs when it runs, so that the others do not pay for it.
"""

import argparse
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


@contextmanager
def in_bulk() -> Iterator[None]:
    """For making many objects that all stay alive, which the cycle collector would only keep scanning."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
