"""Reads workflow.toml."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from labkit.errors import BadInput, given_twice, not_one_of, other_format
from labkit.files.reading import MAX_NESTING, MB, FilePath, read_text, shallow, too_deep
from labkit.graph.spec.node import DAY, Node, node_place
from labkit.graph.spec.workflow import MAX_NODES, Workflow, within
from labkit.i18n import _, language
from labkit.text import fold

VERSION = 1
FILE = "workflow.toml"
MAX_WORKFLOW_FILE = 1 * MB

Types = Mapping[str, tuple[type, ...]]

_TOP: Types = {
    **dict.fromkeys(("version", "max_rounds"), (int,)),
    **dict.fromkeys(("name", "start"), (str,)),
    **dict.fromkeys(("nodes", "state"), (dict,)),
    **dict.fromkeys(("copy", "setup"), (list,)),
    "rules": (list, str),
}
_NODE: Types = {
    **dict.fromkeys(("kind", "role", "function", "agent", "fan_in", "on_timeout"), (str,)),
    **dict.fromkeys(("reads", "writes", "outcomes", "command", "tests"), (list,)),
    **dict.fromkeys(("edits", "stand_in"), (bool,)),
    "responsibility": (str, dict),
    "timeout": (str, int, float),
    "request": (dict,),
}
_EXAMPLES = {int: "1", str: '"…"', dict: "[…]", list: '["…", "…"]', bool: "true"}
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": DAY}

# tomllib's memory grows with the square of a dotted key's length, so such a key is refused unparsed.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\."""
_DEEP_KEY = re.compile(rf"(?m)(?:^|[\[{{,])(?:{_KEY_PART}){{{MAX_NESTING}}}")


def load(path: FilePath) -> Workflow:
    """The workflow in a file, or in a folder's workflow.toml."""
    file = Path(path, FILE) if Path(path).is_dir() else Path(path)
    text = read_text(file, MAX_WORKFLOW_FILE)
    try:
        return loads(text)
    except BadInput as error:
        raise error.at(f"`{file.name}`") from None


def loads(text: str) -> Workflow:
    """The workflow in a TOML text."""
    if _DEEP_KEY.search(text):
        raise too_deep()
    try:
        data = _typed(shallow(tomllib.loads(text)), _TOP)
    except RecursionError:
        raise too_deep() from None
    except BadInput:
        raise
    except ValueError as error:
        comma = f" {_('Put a comma after each item of a list.')}" * ("Unclosed array" in str(error))
        raise BadInput(_("It is not valid TOML: `{cause}`.", cause=error) + comma) from None
    if (version := data.pop("version", VERSION)) != VERSION:
        raise other_format(FILE, version, VERSION)
    tables = data.pop("nodes", {})
    within(len(tables), MAX_NODES, "nodes")
    return Workflow([_node(name, table) for name, table in tables.items()], data.pop("rules", ()), **data)


def _node(name: str, table: object) -> Node:
    try:
        if not isinstance(table, dict):
            raise _wrong_type(f"[nodes.{name}]")
        keys = _typed(table, _NODE)
    except BadInput as error:
        raise error.at(node_place(name)) from None
    if isinstance(texts := keys.get("responsibility"), dict):
        keys["responsibility"] = str(texts.get(language(), next(iter(texts.values()), "")))
    if "timeout" in keys:
        keys["timeout"] = _seconds(keys["timeout"]) or -1  # to Node, 0 would mean the default
    return Node(name, **keys)


def _seconds(typed: str | float) -> float:
    if not isinstance(typed, str):
        return typed
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd])", fold(typed))
    return float(match[1]) * _UNITS[match[2]] if match else 0


def _typed(table: dict[str, Any], types: Types) -> dict[str, Any]:
    found = {}
    for typed, value in table.items():
        if (key := fold(typed)) not in types:
            misplaced = key in _TOP and " " + _("Put `{key}` above the first table.", key=key)
            raise BadInput(not_one_of(typed, types) + (misplaced or ""))
        if key in found:
            raise given_twice(key)
        items = value if isinstance(value, list) else ()
        if type(value) not in types[key] or not all(isinstance(item, str) for item in items):
            example = 'request.why = "…"' if key == "request" else f"{key} = {_EXAMPLES[types[key][0]]}"
            raise _wrong_type(example)
        found[key] = value
    return found


def _wrong_type(example: str) -> BadInput:
    return BadInput(_("Write it like this: `{example}`.", example=example))
