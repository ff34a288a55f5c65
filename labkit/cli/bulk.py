"""Commands that read whole files."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def in_bulk() -> Iterator[None]:
    """For making many objects that all stay alive, which the cycle collector would only keep scanning."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
