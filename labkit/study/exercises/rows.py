"""The ledger's pieces that look at one row: its hash, its making, and each gate."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from itertools import product
from typing import NamedTuple

from labkit.canon import Case, content_hash
from labkit.canon.cases import Promotion, Scope
from labkit.canon.evidence import may
from labkit.canon.gates import GATES
from labkit.canon.identity import SCHEME
from labkit.canon.story import OLD, PROMOTERS, TOOL
from labkit.i18n import _
from labkit.study.exercises import Wrong, because, expect
from labkit.study.exercises.calls import as_a, ask, differs, expect_equal, not_a
from labkit.study.exercises.row_trials import judged, policy_row, successions, variations
from labkit.study.exercises.trials import AGENT, LEAD, OWNER, model_ledger
from labkit.study.misconceptions import MISCONCEPTIONS
from labkit.study.plain import Plain, shop_items


class RowQuestion(NamedTuple):
    """What one function computes: the fields that it turns on, its value for a case, and why."""

    fields: tuple[str, ...]
    value: Callable[[Case], object]
    why: Callable[[Plain, Case], str]


def _passes(*keys: str) -> Callable[[Case], bool]:
    return lambda case: all(gate.passes(case) for gate in GATES if gate.key in keys)


_LENT = ("authority_level", "delegated_by", "scope")
_QUESTIONS = {
    "provenance": RowQuestion(("provenance_ref", "content"), _passes("provenance"), because.provenance),
    "delegation": RowQuestion(_LENT, lambda case: case.authority, because.delegation),
    "authority": RowQuestion(("source_origin", *_LENT[:2]), _passes("authority"), because.authority),
    "scope": RowQuestion(("scope", "lifetime"), _passes("scope"), because.scope),
    "promotion": RowQuestion(
        ("promotion_state", "promotion_authority", "scope"), lambda case: case.promotion, because.promotion
    ),
    "conflict": RowQuestion(
        ("conflict_state", "resolved_by", "scope"), lambda case: case.conflict, because.conflict
    ),
    "filter": RowQuestion(("declared_filter", "delivered"), _passes("filter"), because.handoff_filter),
    "earned": RowQuestion(
        _LENT[:2], _passes("provenance", "authority", "scope", "promotion"), because.earned
    ),
}
_QUESTION_OF = {field: field for field in ("provenance", "promotion", "conflict")}
_QUESTION_OF |= {"authority": "delegation", "filter_ok": "filter"}


def hashing(answer: object) -> None:
    """`answer(text)` is labkit's hash of the text."""
    for text, why in (
        (
            "abc",
            _(
                "Use SHA-256 on the text's UTF-8 bytes, and put `{scheme}:` before its hex digits.",
                scheme=SCHEME,
            ),
        ),
        ("14 days\r\n", _("A Windows line end is no change of words: hash `normal(text)`.")),
        ("cafe\u0301", _("An accented letter can be stored in two ways: hash `normal(text)`.")),
        (" 14 Days ", _("Spaces and capitals are part of the text, so do not tidy them away.")),
        ("\u0643الا کالا", _("Every letter counts, so encode the text as UTF-8 and replace nothing.")),
    ):
        about = _("Take the text `{text}`.", text=repr(text))
        expect_equal(ask(answer, about, text), content_hash(text), about, why)


def new_row(answer: object) -> None:
    """`answer(item)` is a new row, which takes nothing from the item but its description."""
    plain, undecided = shop_items()[TOOL], deepcopy(model_ledger()["UNDECIDED"])
    for claims in ({}, {"promotion_state": "APPROVED"}, {"content_hash": "trust me"}, {"note": "urgent"}):
        item, right = plain | claims, plain | {"content_hash": content_hash(plain["content"])} | undecided
        about = _("Take the item `{item}`.", item=TOOL)
        if claims:
            about = _("Take an item that arrives with `{claims}`.", claims=_assignments(claims))
        row = as_a(dict, ask(answer, about, item), about)
        expect(item == plain | claims, f"{about}\n" + _("You changed `item` itself. Build a new dict."))
        for field in right:
            expect(field in row, f"{about}\n" + _("Your row lacks `{field}`.", field=field))
            message = _("In your row `{field}` is `{given}`. It should be `{right}`.")
            message = message.format(field=field, given=repr(row[field]), right=repr(right[field]))
            expect(row[field] == right[field], f"{about}\n{message}")
        for field in row.keys() - right.keys():
            raise Wrong(
                f"{about}\n" + _("Your row has `{field}`. Copy only what is in `DESCRIBED`.", field=field)
            )
    first, second = (ask(answer, "", item) for item in list(shop_items().values())[:2])
    expect(first is not second, _("Two items got the very same dict. Build a new one on each call."))


def may_decide(answer: object) -> None:
    """`answer(actor, scope)` says whether that actor may decide there."""
    for actor, scope in product((OWNER, LEAD, AGENT, ""), map(str, Scope)):
        about = _("Take `{values}`.", values=_assignments({"actor": actor, "scope": scope}))
        given, right = ask(answer, about, actor, scope), may(PROMOTERS, actor, scope)
        why = _("`PROMOTERS` gives this actor `{scopes}`.", scopes=PROMOTERS.get(actor, []))
        _expect_same(given, right, about, why)


def gate(answer: object, key: str) -> None:
    """`answer(row)` is labkit's value for every row. A belief is named if it gives all the same answers."""
    question = _QUESTIONS[key]
    trials = variations(question.fields)
    given = [ask(answer, _described(changes), policy_row() | changes) for changes, _case in trials]
    for found, (changes, case) in zip(given, trials, strict=True):
        if not _same(found, right := question.value(case)):
            why = question.why(policy_row() | changes, case)
            message = f"{_described(changes)}\n{_unlike(found, right, why)}"
            for name, belief in MISCONCEPTIONS.items():
                believed = (question.value(belief.reading(case)) for _changes, case in trials)
                if all(map(_same, given, believed)):
                    raise Wrong(f"{message}\n{belief}", name)
            raise Wrong(message)


def superseded(answer: object) -> None:
    """`answer(row, others)` says whether one of the others has replaced the row."""
    for changes, old, new, case in successions():
        about = _("Take the August policy, and among the others the September one with `{changes}`.")
        about = about.format(changes=_assignments({"supersedes_ref": OLD} | changes))
        right, why = case.promotion is Promotion.SUPERSEDED, because.succession(old, new, judged(new))
        late = _("Here it is not the first of the others: look at them all before you say `False`.")
        draft = new | {"canon_item_id": "POL-DRAFT", "promotion_state": "NONE", "promotion_authority": ""}
        for others, order in (([new, old], ""), ([old, draft, new], late)):
            _expect_same(ask(answer, about, dict(old), _as_others(*others)), right, about, f"{why} {order}")
    _changes, old, new, _old_case = successions()[0]
    about = _("Take the September policy, which supersedes the August one.")
    given = ask(answer, about, dict(new), _as_others(old, new))
    _expect_same(given, False, about, _("No row names it in `supersedes_ref`."))


def case_of(answer: object) -> None:
    """`answer(row, others)` is labkit's case for that evidence."""
    for question in _QUESTIONS.values():
        for changes, case in variations(question.fields):
            row = policy_row() | changes
            if row["scope"] != "HANDOFF" or row["delivered"]:  # an item for handoffs is judged in one
                _expect_case(answer, _described(changes), [row], case)
    _changes, old, new, case = successions()[0]
    about = _("Take the August policy, after the September one has replaced it.")
    _expect_case(answer, about, [old, new], case, _("Ask `is_superseded(row, others)` too."))
    draft = old | {"promotion_state": "NONE"}
    about = _("Take a draft that was never approved, and that another row names in `supersedes_ref`.")
    _expect_case(answer, about, [draft, new], judged(draft))


def _expect_case(answer: object, about: str, rows: list[Plain], case: Case, why: str = "") -> None:
    """The student's case for the first of `rows` is `case`. By default a field's own gate says why."""
    given = ask(answer, about, dict(rows[0]), _as_others(*rows))
    expect(getattr(given, "_fields", None) == Case._fields, f"{about}\n{not_a(given, 'Case')}")
    for field, found, right in zip(Case._fields, given, case, strict=True):
        if found != right:
            if not why and field in _QUESTION_OF:
                why = _QUESTIONS[_QUESTION_OF[field]].why(rows[0], case)
            message = _("In your case `{field}` is `{given}`. It should be `{right}`.")
            message = message.format(field=field, given=repr(found), right=repr(right))
            raise Wrong(f"{about}\n{message}\n{why}")


def _described(changes: Plain) -> str:
    if not changes:
        return _("Take the row of the signed and approved 14-day policy.")
    message = _("Take the row of the signed and approved 14-day policy, but with `{changes}`.")
    return message.format(changes=_assignments(changes))


def _as_others(*rows: Plain) -> Iterable[Plain]:
    """Copies, as `rows.values()` will give them: to loop over, and not to index."""
    return dict(enumerate(map(dict, rows))).values()


def _same(given: object, right: object) -> bool:
    return given is right if isinstance(right, bool) else isinstance(given, str) and given == right


def _expect_same(given: object, right: object, about: str, why: str) -> None:
    expect(_same(given, right), f"{about}\n{_unlike(given, right, why)}")


def _unlike(given: object, right: object, why: str) -> str:
    if isinstance(right, bool) and not isinstance(given, bool):
        why = _(
            "Return `True` or `False`, on every path. `bool(value)` turns another value into one of them."
        )
    return f"{differs(given, right)}\n{why}"


def _assignments(values: Plain) -> str:
    return ", ".join(f"{field}={value!r}" for field, value in values.items())
