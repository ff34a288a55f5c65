"""Evidence about one item, and the case that follows from it. What is missing never counts as present."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from labkit.canon.cases import (
    LOCAL_SCOPES,
    Authority,
    Case,
    Conflict,
    Lifetime,
    Origin,
    Promotion,
    Scope,
    YesNo,
)
from labkit.canon.identity import content_hash
from labkit.canon.rules import is_canon

# Who may promote, delegate and resolve, and in which scopes. No scope includes another.
Promoters = Mapping[str, Collection[str]]


class Evidence(NamedTuple):
    """One item's row, in the lesson's fields. A text that is not known is empty.

    canon_item_id, content, content_hash: which item it is, what it says, and the hash on record
    source_origin, provenance_ref: what kind of source it has, and where an auditor finds that source
    authority_level, delegated_by: the authority that it claims, and who lent it
    scope, lifetime: for whom it holds, and for how long
    promotion_state, promotion_authority: whether it was approved, and by whom
    conflict_state, conflicts_with, resolved_by: whether it is disputed, by which items, and who ruled
    supersedes_ref: the item that it is meant to replace
    declared_filter, delivered: in a handoff, the ids that were declared and those that arrived
    """

    canon_item_id: str
    source_origin: Origin
    scope: Scope
    lifetime: Lifetime
    conflict_state: Conflict
    content: str = ""
    content_hash: str = ""
    provenance_ref: str = ""
    authority_level: Authority = Authority.NO_AUTHORITY
    delegated_by: str = ""
    promotion_state: Promotion = Promotion.NONE
    promotion_authority: str = ""
    conflicts_with: tuple[str, ...] = ()
    resolved_by: str = ""
    supersedes_ref: str = ""
    declared_filter: Collection[str] | None = None
    delivered: Collection[str] | None = None


def may(promoters: Promoters, actor: str, scope: str) -> bool:
    """Whether `actor` may promote and delegate in `scope`."""
    return scope in promoters.get(actor, ())


def may_rule(promoters: Promoters, actor: str, scope: Scope) -> bool:
    """Whether `actor` may rule on an item of `scope`. Any promoter may, on an item that is not shared."""
    return actor in promoters if scope in LOCAL_SCOPES else may(promoters, actor, scope)


def judge(item: Evidence, promoters: Promoters) -> Case:
    """The case that an item's evidence supports."""
    traced = bool(item.provenance_ref.strip()) and item.content_hash == content_hash(item.content)
    return Case(
        origin=item.source_origin,
        authority=_authority(item, promoters),
        scope=item.scope,
        lifetime=item.lifetime,
        provenance=YesNo.YES if traced else YesNo.NO,
        promotion=_promotion(item, promoters),
        conflict=_conflict(item, promoters),
        filter_ok=YesNo.YES if _filter_applied(item) else YesNo.NO,
    )


def has_earned_canon(item: Evidence, promoters: Promoters) -> bool:
    """Whether an item passes, or passed until it was replaced, every gate but conflict and the filter."""
    if item.promotion_state is Promotion.SUPERSEDED:
        item = item._replace(promotion_state=Promotion.APPROVED)
    return is_canon(judge(item, promoters)._replace(conflict=Conflict.NONE, filter_ok=YesNo.YES))


def _authority(item: Evidence, promoters: Promoters) -> Authority:
    if item.authority_level is not Authority.NO_AUTHORITY and may(promoters, item.delegated_by, item.scope):
        return Authority.DELEGATED
    return Authority.NO_AUTHORITY if item.authority_level is Authority.DELEGATED else item.authority_level


def _promotion(item: Evidence, promoters: Promoters) -> Promotion:
    if item.promotion_state is not Promotion.APPROVED:
        return item.promotion_state
    if not item.promotion_authority:
        return Promotion.NO_ACTOR
    return (
        Promotion.APPROVED if may(promoters, item.promotion_authority, item.scope) else Promotion.UNAUTHORIZED
    )


def _conflict(item: Evidence, promoters: Promoters) -> Conflict:
    if item.conflict_state is Conflict.RESOLVED and not may_rule(promoters, item.resolved_by, item.scope):
        return Conflict.OPEN
    return item.conflict_state


def _filter_applied(item: Evidence) -> bool:
    if item.declared_filter is None:
        return item.delivered is None and item.scope is not Scope.HANDOFF
    delivered = item.delivered or ()
    return item.canon_item_id in delivered and set(delivered) <= set(item.declared_filter)
