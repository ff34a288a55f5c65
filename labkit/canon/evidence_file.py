"""Reads an evidence file, such as cases.json, and judges each of its items."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from labkit.canon.cases import Case, Conflict, Promotion, Scope, Word, as_name
from labkit.canon.evidence import Evidence, Promoters, has_earned_canon, judge, may_rule
from labkit.canon.gates import explain
from labkit.canon.identity import first_difference
from labkit.canon.relations import Relations
from labkit.errors import BadInput, given_twice, not_one_of
from labkit.files.reading import MB, FilePath, read_json
from labkit.i18n import _

FORMAT = 1
MAX_CASE_FILE = 200 * MB

_REQUIRED = [field for field in Evidence._fields if field not in Evidence._field_defaults]


class JudgedItem(NamedTuple):
    """One entry of a file's `cases`.

    case_id: its name in reports
    evidence: its row, with what the file's other items make of it
    case: the case that this evidence supports
    expected: the columns that the file's author expects, which never bear on the verdict
    """

    case_id: str
    evidence: Evidence
    case: Case
    expected: Any


def fixtures() -> dict[str, Case]:
    """The lesson's eight cases by id, computed from their evidence."""
    from labkit.paths import COURSE

    return {entry.case_id: entry.case for entry in read_evidence(COURSE / "fixtures" / "cases.json")}


def read_evidence(path: FilePath) -> list[JudgedItem]:
    """The cases of an evidence file, each judged, in the file's order."""
    data = read_json(path, MAX_CASE_FILE)
    try:
        data = _keyed(data, ("format", "about", "promoters", "cases", "related"))
        if data.get("format", FORMAT) != FORMAT:
            raise BadInput(_("This labkit reads format {known} only.", known=FORMAT), "`format`")
        promoters = read_promoters(data.get("promoters", {}))
        rows = list(_rows(data, "cases"))
        items = [row[1] for row in (*rows, *_rows(data, "related"))]
        _check_ids(items)
        if not rows:
            raise BadInput(_("It holds no cases."))
    except BadInput as error:
        raise error.at(f"`{path}`") from None
    del data  # as large as all the rest
    relations = _relations(items, promoters)
    return [
        JudgedItem(case_id, related := relations.apply(item), judge(related, promoters), expected)
        for case_id, item, expected in rows
    ]


def read_promoters(given: object) -> dict[str, list[Scope]]:
    """The scopes of each actor, from a dict as a user wrote it."""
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
    """An object by its known keys. To pass over `supersedes_reff` would leave an old policy in force."""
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


def _check_ids(items: list[Evidence]) -> None:
    """Refuse an id with two texts, and a reference to an id that the file lacks."""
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


def _relations(items: list[Evidence], promoters: Promoters) -> Relations:
    """The rule, told what the rows say. Rows with one id are one item."""
    linked = {name for item in items for name in (item.supersedes_ref, *item.conflicts_with)}
    linked.update(item.canon_item_id for item in items if item.supersedes_ref or item.conflicts_with)
    items = [item for item in items if item.canon_item_id in linked]
    relations, rows = Relations(), defaultdict[str, list[Evidence]](list)
    for item in items:
        rows[item.canon_item_id].append(item)
        if item.supersedes_ref:
            relations.supersede(item.supersedes_ref, by=item.canon_item_id)
    for item in items:
        if has_earned_canon(item, promoters):
            scope = item.scope if item.promotion_state is Promotion.APPROVED else None
            relations.earn(item.canon_item_id, scope, rights=promoters[item.promotion_authority])

    @cache
    def scopes(name: str) -> set[Scope]:
        return {row.scope for row in rows[name]}

    @cache
    def is_challenger(name: str) -> bool:
        """Whether an item's own rows show that it cannot be the standing side of a conflict."""
        cases = [judge(row, promoters) for row in rows[name]]
        says_open = any(case.conflict is Conflict.OPEN for case in cases)
        return says_open or not any(explain(case).gates["authority"] for case in cases)

    for item in items:
        name, state = item.canon_item_id, item.conflicts_with and judge(item, promoters).conflict
        for rival in item.conflicts_with:
            may_end_it = any(may_rule(promoters, item.resolved_by, scope) for scope in scopes(rival))
            # A ruling that leaves both sides in force has settled nothing.
            if state is Conflict.RESOLVED and may_end_it and not all(map(relations.in_force, (name, rival))):
                continue
            relations.open_conflict(name, rival)
            # A file has no dates. Unless it shows otherwise, the row that reports a conflict came later.
            if state is Conflict.OPEN or not is_challenger(rival):
                relations.challenge(name)
    return relations
