"""Following links, between a workflow's nodes or a ledger's items."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def reach(starts: Iterable[T], after: Callable[[T], Iterable[T]]) -> list[T]:
    """`starts`, and all that they lead to."""
    found = list(starts)
    seen = set(found)
    for place in found:
        for following in after(place):
            if following not in seen:
                seen.add(following)
                found.append(following)
    return found
