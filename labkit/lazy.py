"""A package's public names, each loaded on first use so that a command pays only for what it needs."""

from collections.abc import Callable, Mapping
from importlib import import_module


def names_from(modules: Mapping[str, str]) -> Callable[[str], object]:
    """A module's `__getattr__`. `modules` gives, for each module of labkit, the names that it holds."""
    homes = {name: module for module, names in modules.items() for name in names.split()}

    def find(name: str) -> object:
        if name not in homes:
            raise AttributeError(name)
        return getattr(import_module(f"labkit.{homes[name]}"), name)

    return find
