"""A case: one row of the lesson's table, with every gate already judged."""

from collections.abc import Mapping
from enum import StrEnum
from functools import cache, lru_cache
from itertools import product
from typing import Any, NamedTuple, Self

from labkit.errors import BadInput, not_one_of
from labkit.i18n import _
from labkit.text import fold


class Word(StrEnum):
    """One of a fixed set of values, equal to its own name as a string."""

    def __repr__(self) -> str:
        return repr(self.value)

    @classmethod
    def read(cls, typed: object) -> Self:
        """The member that `typed` spells, in any letter case and with spaces or hyphens for underscores."""
        if typed is None or not (name := as_name(str(typed))):
            message = _("It is empty, and an empty gate never passes. Write one of `{choices}`.")
            raise BadInput(message.format(choices=", ".join(cls)))
        try:
            return cls(name.upper())
        except ValueError:
            raise BadInput(not_one_of(typed, cls)) from None


class Origin(Word):
    """Where an item came from (section 5)."""

    SIGNED_POLICY_DOC = "SIGNED_POLICY_DOC"
    POLICY_DRAFT = "POLICY_DRAFT"
    USER = "USER"
    SESSION_SUMMARY = "SESSION_SUMMARY"
    AGENT_OUTPUT = "AGENT_OUTPUT"
    TOOL = "TOOL"
    RETRIEVAL = "RETRIEVAL"


class Authority(Word):
    """What right its source has to decide (section 5)."""

    ORG_POLICY = "ORG_POLICY"
    DELEGATED = "DELEGATED"
    NO_AUTHORITY = "NO_AUTHORITY"


class Scope(Word):
    """For whom an item holds (section 7)."""

    ORGANIZATION = "ORGANIZATION"
    WORKSPACE = "WORKSPACE"
    HANDOFF = "HANDOFF"
    AGENT = "AGENT"
    TASK = "TASK"
    SESSION = "SESSION"


class Lifetime(Word):
    """For how long an item holds (section 7)."""

    DURABLE = "DURABLE"
    SESSION = "SESSION"


class Promotion(Word):
    """What became of its approval (sections 8 and 10). `NO_ACTOR` is an approval that names nobody."""

    APPROVED = "APPROVED"
    NONE = "NONE"
    NO_ACTOR = "NO_ACTOR"
    UNAUTHORIZED = "UNAUTHORIZED"
    SUPERSEDED = "SUPERSEDED"


class Conflict(Word):
    """Whether another item contradicts it, and whether the owner has ruled (section 9)."""

    NONE = "NONE"
    OPEN = "OPEN"
    RESOLVED = "RESOLVED"


class YesNo(Word):
    """A yes or a no, for which both `case.provenance == "NO"` and `not case.provenance` work."""

    YES = "YES"
    NO = "NO"

    def __bool__(self) -> bool:
        return self is YesNo.YES

    @classmethod
    def _missing_(cls, value: object) -> "YesNo | None":
        if value in ("TRUE", "Y", "1", "بله", "بلی", "اری"):
            return cls.YES
        return cls.NO if value in ("FALSE", "N", "0", "خیر", "نه") else None


EXTERNAL_ORIGINS = (Origin.TOOL, Origin.RETRIEVAL)
LOCAL_SCOPES = (Scope.AGENT, Scope.TASK, Scope.SESSION)
SHARED_SCOPES = (Scope.ORGANIZATION, Scope.WORKSPACE, Scope.HANDOFF)
COLUMNS = ("origin", "authority", "scope_lifetime", "provenance", "promotion", "conflict", "filter_ok")


class Case(NamedTuple):
    """An item's judged values, from which its verdict follows. Each field's type says what it means, but:

    provenance: whether this exact text can be traced to a source (section 6)
    filter_ok: whether only the declared items arrived, if it was handed off (section 11)
    """

    origin: Origin
    authority: Authority
    scope: Scope
    lifetime: Lifetime
    provenance: YesNo
    promotion: Promotion
    conflict: Conflict
    filter_ok: YesNo

    @property
    def scope_lifetime(self) -> str:
        """The two fields as the lesson's one column, such as `TASK/SESSION`."""
        return f"{self.scope}/{self.lifetime}"

    def row(self) -> dict[str, str]:
        """The case in the lesson's columns."""
        return {column: str(getattr(self, column)) for column in COLUMNS}

    def change(self, **values: object) -> "Case":
        """A copy with other values, such as `case.change(provenance="NO")`."""
        fields: dict[str, Any] = {}
        for name, typed in values.items():
            fields |= read_cell(name, typed)
        return self._replace(**fields)


FIELDS: dict[str, type[Word]] = Case.__annotations__

# The baseline policy, which passes every gate: the first value of each field.
BASELINE = Case._make(next(iter(kind)) for kind in FIELDS.values())


def as_case(row: Case | Mapping[str, object]) -> Case:
    """A case from a mapping or a DataFrame's row with the lesson's columns. Other keys are ignored."""
    if isinstance(row, Case):
        return row
    if not hasattr(row, "keys"):
        raise BadInput(_("Give a case or a table's row, not `{kind}`.", kind=type(row).__name__))
    if missing := [column for column in COLUMNS if column not in row]:
        raise BadInput(_("These columns are missing: `{columns}`.", columns=", ".join(missing)))
    return BASELINE.change(**{column: row[column] for column in COLUMNS})


def read_cell(column: str, typed: object) -> dict[str, Word]:
    """The fields that one cell of a table sets."""
    if column not in FIELDS and column not in COLUMNS:
        raise BadInput(not_one_of(column, FIELDS))
    try:
        return _read_cell(column, "" if typed is None else str(typed))
    except BadInput as error:
        raise error.at(_("column `{column}`", column=column)) from None


@lru_cache(maxsize=1024)
def _read_cell(column: str, typed: str) -> dict[str, Word]:
    if column in FIELDS:
        return {column: FIELDS[column].read(typed)}
    scope, slash, lifetime = typed.partition("/")
    if typed.strip() and not slash:
        raise BadInput(
            _("`{value}` needs a scope, a slash and a lifetime, as in `TASK/SESSION`.", value=typed)
        )
    return {"scope": Scope.read(scope), "lifetime": Lifetime.read(lifetime)}


def as_name(typed: str) -> str:
    """What was typed, as a name in lower case: `Scope-Lifetime ` becomes `scope_lifetime`."""
    return "_".join(fold(typed).replace("-", " ").split())


@cache
def all_cases() -> tuple[Case, ...]:
    """Every combination of values."""
    return tuple(map(Case._make, product(*FIELDS.values())))
