"""Reads an evidence file, such as cases.json, and judges each of its items."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from sys import intern
from typing import Any, NamedTuple

from labkit.canon.cases import Case, Conflict, Promotion, Scope, Word, as_name
from labkit.canon.evidence import Evidence, Promoters, has_earned_canon, judge, may_rule
from labkit.canon.gates import GATES
from labkit.canon.identity import first_difference
from labkit.canon.relations import Relations
from labkit.errors import BadInput, given_twice, not_one_of
from labkit.files.long_json import Packed, read_long_json
from labkit.files.reading import MB, FilePath
from labkit.i18n import _

FORMAT = 1
MAX_CASE_FILE = 200 * MB

_REQUIRED = [field for field in Evidence._fields if field not in Evidence._field_defaults]
_UNNAMED = ""  # the other side of a conflict that a row reports, and does not name
_AUTHORITY = next(gate for gate in GATES if gate.key == "authority")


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
    return list(judged_items(path))


def judged_items(path: FilePath) -> Iterator[JudgedItem]:
    """The same, one at a time, so that a long file's rows are never all in memory."""
    data = read_long_json(path, MAX_CASE_FILE)
    try:
        data = _keyed(data, ("format", "about", "promoters", "cases", "related"))
        if data.get("format", FORMAT) != FORMAT:
            raise BadInput(_("This labkit reads format {known} only.", known=FORMAT), "`format`")
        promoters = read_promoters(data.get("promoters", {}))
        cases, related = Packed(_rows(data, "cases")), Packed(_rows(data, "related"))
        linked = _linked(lambda: (item for _case_id, item, _expected in chain(cases, related)))
        if not cases:
            raise BadInput(_("It holds no cases."))
    except BadInput as error:
        raise error.at(f"`{path}`") from None
    del data
    relations = _relations(linked, promoters)
    for case_id, item, expected in cases:
        yield JudgedItem(case_id, item := relations.apply(item), judge(item, promoters), expected)


def read_promoters(given: object) -> dict[str, list[Scope]]:
    """The scopes of each actor, from a dict as a user wrote it."""
    try:
        if not isinstance(given, dict) or not all(isinstance(name, str) and name.strip() for name in given):
            raise BadInput(_("Give each actor's name with the scopes in which they may promote."))
        return {name.strip(): sorted(map(Scope.read, _names(scopes))) for name, scopes in given.items()}
    except BadInput as error:
        raise error.at("`promoters`") from None


def _rows(data: dict[str, Any], key: str) -> Iterator[tuple[str, Evidence, Any]]:
    if not isinstance(rows := data.get(key, []), list | Packed):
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


def _linked(items: Callable[[], Iterable[Evidence]]) -> Packed[Evidence]:
    """The rows of the items that name another, are named, or have several rows.

    Refuses an id with two texts, or with no row.
    """
    rows, names = Counter[str](), set[str]()
    for item in items():
        rows[intern(item.canon_item_id)] += 1
        if named := _named(item):
            names.update(map(intern, (item.canon_item_id, *named)))

    if rows.total() > len(rows):
        texts: dict[str, str] = {}
        for item in (item for item in items() if rows[item.canon_item_id] > 1):
            first = texts.setdefault(item.canon_item_id, item.content)
            if difference := first_difference(first, item.content):
                raise BadInput(_("One id has two texts.") + " " + difference, f"`{item.canon_item_id}`")
        names.update(texts)

    if not names <= rows.keys():  # a mistyped id would leave both rules in force
        item, name = next((item, name) for item in items() for name in _named(item) if name not in rows)
        message = _("No item has the id `{name}`. Correct it, or add that item to `related`.", name=name)
        raise BadInput(message, f"`{item.canon_item_id}`")
    return Packed(item for item in (items() if names else ()) if item.canon_item_id in names)


def _named(item: Evidence) -> list[str]:
    return [name for name in (item.supersedes_ref, *item.conflicts_with) if name]


def _relations(items: Iterable[Evidence], promoters: Promoters) -> Relations:
    """The rule, told what the rows say. Rows with one id are one item, and its id is held once."""
    relations, rivals = Relations(), set[str]()
    for item in items:
        rivals.update(map(intern, item.conflicts_with))
        if item.promotion_state is Promotion.SUPERSEDED:
            relations.retire(intern(item.canon_item_id), item.scope)
        if item.supersedes_ref:
            relations.supersede(intern(item.supersedes_ref), by=intern(item.canon_item_id))

    in_scope = {scope: set[str]() for scope in Scope}
    says_open, has_authority = set[str](), set[str]()
    for item in items:
        name = intern(item.canon_item_id)
        if has_earned_canon(item, promoters):
            scope = item.scope if item.promotion_state is Promotion.APPROVED else None
            relations.earn(name, scope, rights=promoters[item.promotion_authority])
        if name in rivals:
            in_scope[item.scope].add(name)
            if (case := judge(item, promoters)).conflict is Conflict.OPEN:
                says_open.add(name)
            elif _AUTHORITY.passes(case):
                has_authority.add(name)
    may_stand = has_authority - says_open  # by its own rows, any other cannot be a conflict's standing side

    for item in (item for item in items if item.conflicts_with or item.conflict_state is not Conflict.NONE):
        name, state = intern(item.canon_item_id), judge(item, promoters).conflict
        for rival in map(intern, item.conflicts_with or [_UNNAMED] * (state is Conflict.OPEN)):
            may_end_it = state is Conflict.RESOLVED and any(
                may_rule(promoters, item.resolved_by, scope) for scope in Scope if rival in in_scope[scope]
            )
            # A ruling that leaves both sides in force has settled nothing.
            if may_end_it and not all(map(relations.in_force, (name, rival))):
                continue
            relations.open_conflict(name, rival)
            # A file has no dates. Unless it shows otherwise, the row that reports a conflict came later.
            if state is Conflict.OPEN or rival in may_stand:
                relations.challenge(name)
    return relations
