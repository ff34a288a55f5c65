"""Reads an evidence file, such as cases.json, and judges each of its items."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from typing import Any, NamedTuple

from labkit.canon.cases import Case, Conflict, Promotion, Scope, Word, as_name
from labkit.canon.evidence import Evidence, Promoters, judge, may, stands
from labkit.canon.identity import first_difference
from labkit.errors import BadInput, given_twice, not_one_of
from labkit.files.reading import MB, FilePath, read_json
from labkit.i18n import _
from labkit.walk import reach

FORMAT = 1
MAX_CASE_FILE = 200 * MB

_REQUIRED = [field for field in Evidence._fields if field not in Evidence._field_defaults]


class JudgedItem(NamedTuple):
    case_id: str
    evidence: Evidence
    case: Case
    expected: Any  # the row that the file's author expects; never an input to the verdict


def fixtures() -> dict[str, Case]:
    """The lesson's eight cases by id, computed from their evidence."""
    from labkit.paths import COURSE

    return {entry.case_id: entry.case for entry in read_evidence(COURSE / "fixtures" / "cases.json")}


def read_evidence(path: FilePath) -> list[JudgedItem]:
    data = read_json(path, MAX_CASE_FILE)
    try:
        data = _keyed(data, ("format", "about", "promoters", "cases", "related"))
        if data.get("format", FORMAT) != FORMAT:
            raise BadInput(_("This labkit reads format {known} only.", known=FORMAT), "`format`")
        promoters = read_promoters(data.get("promoters", {}))
        rows = list(_rows(data, "cases"))
        items = _related([row[1] for row in (*rows, *_rows(data, "related"))], promoters)
        if not rows:
            raise BadInput(_("It holds no cases."))
    except BadInput as error:
        raise error.at(f"`{path}`") from None
    return [
        JudgedItem(case_id, item, judge(item, promoters), expected)
        for (case_id, _unrelated, expected), item in zip(rows, items, strict=False)
    ]


def read_promoters(given: object) -> dict[str, list[Scope]]:
    try:
        if not isinstance(given, dict) or not all(isinstance(name, str) and name.strip() for name in given):
            raise BadInput(_("Give each actor's name with the scopes in which they may promote."))
        return {name.strip(): sorted(map(Scope.read, _names(scopes))) for name, scopes in given.items()}
    except BadInput as error:
        raise error.at("`promoters`") from None


def _rows(data: dict[str, Any], key: str) -> Iterator[tuple[str, Evidence, Any]]:
    if not isinstance(rows := data.get(key, []), list):
        raise BadInput(_("It must be a list."), f"`{key}`")
    for number, given in enumerate(rows, 1):
        try:
            row = _keyed(given, ("case_id", "note", "expected", *Evidence._fields))
            values = {field: _value(field, row.get(field)) for field in Evidence._fields}
            item = Evidence(**{field: value for field, value in values.items() if value is not None})
            if not item.content:  # an absent text must not match the hash of an empty one
                item = item._replace(content_hash="")
        except BadInput as error:
            raise error.at(f"`{key}`", _("row {number}", number=number)) from None
        yield str(row.get("case_id") or item.canon_item_id).strip(), item, row.get("expected")


def _keyed(given: object, known: tuple[str, ...]) -> dict[str, Any]:
    """A misspelt key is an error: ignoring `supersedes_reff` would leave an old policy in force."""
    if not isinstance(given, dict):
        raise BadInput(_("It must be an object with these keys: `{keys}`.", keys=", ".join(known)))
    keyed: dict[str, Any] = {}
    for typed, value in given.items():
        if (key := typed if typed in known else as_name(typed)) not in known:
            raise BadInput(not_one_of(typed, known))
        if key in keyed:
            raise given_twice(key)
        keyed[key] = value
    return keyed


def _value(field: str, given: object) -> Any:
    kind = Evidence.__annotations__[field]
    if given in (None, "") and field not in _REQUIRED:
        return None
    try:
        if kind is str:
            if not isinstance(given, str) or (field in _REQUIRED and not given.strip()):
                raise BadInput(_("It must be text, and not empty."))
            return given if field == "content" else given.strip()
        return kind.read(given) if isinstance(kind, type) and issubclass(kind, Word) else _names(given)
    except BadInput as error:
        raise error.at(_("column `{column}`", column=field)) from None


def _names(given: object) -> tuple[str, ...]:
    names = [given] if isinstance(given, str) else given
    if not isinstance(names, list | tuple | set) or not all(isinstance(name, str) for name in names):
        raise BadInput(_("It must be a list of names."))
    return tuple(name.strip() for name in names)


def _related(items: list[Evidence], promoters: Promoters) -> list[Evidence]:
    """The items, with the supersessions and conflicts that follow from what the others say."""
    texts: dict[str, str] = {}
    for item in items:
        if difference := first_difference(texts.setdefault(item.canon_item_id, item.content), item.content):
            raise BadInput(_("One id has two texts.") + " " + difference, f"`{item.canon_item_id}`")

    for item in items:
        for name in filter(None, (item.supersedes_ref, *item.conflicts_with)):
            if name not in texts:  # a mistyped id would leave both rules in force
                message = _(
                    "No item has the id `{name}`. Correct it, or add that item to `related`.", name=name
                )
                raise BadInput(message, f"`{item.canon_item_id}`")

    standing = [stands(item, promoters) for item in items]
    replacers = _replacers(items, standing)
    items = [
        item._replace(promotion_state=Promotion.SUPERSEDED)
        if item.promotion_state is Promotion.APPROVED
        and any(may(promoters, actor, item.scope) for actor in replacers[item.canon_item_id])
        else item
        for item in items
    ]

    live = {
        item.canon_item_id
        for item, earned in zip(items, standing, strict=True)
        if earned and item.promotion_state is Promotion.APPROVED
    }
    pairs = [{item.canon_item_id, rival} for item in items for rival in item.conflicts_with]
    contested = {name for pair in pairs if pair <= live for name in pair}
    return [
        item._replace(conflict_state=Conflict.OPEN)
        if item.canon_item_id in contested or (item.conflicts_with and item.conflict_state is Conflict.NONE)
        else item
        for item in items
    ]


def _replacers(items: list[Evidence], standing: list[bool]) -> dict[str, set[str]]:
    """For each id, who promoted the items that have earned canon and supersede it, directly or not."""
    older, replacers = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for item in items:
        older[item.canon_item_id].update(filter(None, [item.supersedes_ref]))
    claims = {(item.supersedes_ref, item.promotion_authority) for item in compress(items, standing)}
    for name, actor in reach(claims, lambda claim: [(earlier, claim[1]) for earlier in older[claim[0]]]):
        replacers[name].add(actor)
    return replacers
