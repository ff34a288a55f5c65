"""Why a row passes or fails a gate, in terms of that row's own evidence."""

from labkit.canon import Case
from labkit.canon.cases import EXTERNAL_ORIGINS, LOCAL_SCOPES
from labkit.canon.evidence import may
from labkit.canon.gates import GATES
from labkit.canon.story import PROMOTERS
from labkit.i18n import _
from labkit.study.plain import Plain


def provenance(row: Plain, case: Case) -> str:
    if not row["provenance_ref"]:
        return _("It has no reference, so nobody can trace it.")
    if not case.provenance:
        return _("Its text no longer has the recorded hash, so the reference leads to another text.")
    return _("It has a reference, and its text has the recorded hash. This gate asks nothing else.")


def delegation(row: Plain, case: Case) -> str:
    if row["authority_level"] == "DELEGATED":
        return right_of(row["delegated_by"], row["scope"], "delegated_by")
    return _("It claims no delegation, so its authority is `{authority_level}`, as recorded.", **row)


def authority(row: Plain, case: Case) -> str:
    if row["authority_level"] == "DELEGATED":
        return delegation(row, case)
    if case.origin in EXTERNAL_ORIGINS:
        return _("Its origin is `{source_origin}`, for which only `DELEGATED` counts as authority.", **row)
    return _("Its origin is `{source_origin}`, for which anything but `NO_AUTHORITY` will do.", **row)


def scope(row: Plain, case: Case) -> str:
    if case.scope in LOCAL_SCOPES:
        return _("`{scope}` is not a shared scope, however long the item lasts.", **row)
    if case.lifetime == "SESSION":
        return _("It ends with the session, however wide its scope is.")
    return _("`{scope}` is a shared scope, and it is `DURABLE`. This gate asks nothing else.", **row)


def promotion(row: Plain, case: Case) -> str:
    if row["promotion_state"] != "APPROVED":
        return _("Its `promotion_state` is not `APPROVED`, so there is no promotion to examine.")
    return right_of(row["promotion_authority"], row["scope"], "promotion_authority")


def conflict(row: Plain, case: Case) -> str:
    if row["conflict_state"] == "RESOLVED":
        return right_of(row["resolved_by"], row["scope"], "resolved_by")
    return _("It claims no ruling, so its conflict is `{conflict_state}`, as recorded.", **row)


def handoff_filter(row: Plain, case: Case) -> str:
    if row["delivered"] is None:
        return _("It was never handed off, so there was nothing to filter.")
    if row["declared_filter"] is None:
        return _("It was handed off with no filter declared.")
    if extra := [item for item in row["delivered"] if item not in row["declared_filter"]]:
        return _("`{item}` arrived, and was not declared.", item=extra[0])
    return _("All that arrived was declared. Not all that is declared has to arrive.")


def earned(row: Plain, case: Case) -> str:
    own = {"provenance": provenance, "authority": authority, "scope": scope, "promotion": promotion}
    for gate in GATES:
        if gate.key in own and not gate.passes(case):
            return _("Its {gate} gate fails.", gate=_(gate.name)) + " " + own[gate.key](row, case)
    return _("Its provenance, authority, scope and promotion gates all pass. `earned` asks nothing else.")


def succession(old: Plain, new: Plain, case_of_new: Case) -> str:
    if new["supersedes_ref"] != old["canon_item_id"]:
        return _("No row names it in `supersedes_ref`.")
    if not all(gate.passes(case_of_new) for gate in GATES):
        return _("The successor has not earned canon.") + " " + earned(new, case_of_new)
    return _("The successor has earned canon.") + " " + right_of(new["promotion_authority"], old["scope"])


def right_of(actor: str, scope: str, field: str = "actor") -> str:
    if not actor:
        return _("`{field}` names nobody.", field=field)
    if may(PROMOTERS, actor, scope):
        return _("`{actor}` may decide in `{scope}`.", actor=actor, scope=scope)
    return _("`{actor}` may not decide in `{scope}`.", actor=actor, scope=scope)
