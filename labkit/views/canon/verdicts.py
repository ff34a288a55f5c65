"""Cases, verdicts and ledgers as tables."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from labkit.canon.cases import Case
from labkit.canon.gates import GATES, Explanation
from labkit.canon.rules import RULES, State, Verdict, classify
from labkit.errors import LabkitError
from labkit.i18n import _
from labkit.views.model import bilingual
from labkit.views.page import (
    AMBER,
    BLUE,
    GREEN,
    GREY,
    INK,
    RED,
    Page,
    chip,
    grid,
    paragraph,
    prose,
    shows,
    strong,
    word,
)

if TYPE_CHECKING:
    import pandas as pd

    from labkit.canon.ledger.events import Event
    from labkit.canon.ledger.ledger import Ledger

COLOURS = {
    State.CANONICAL: GREEN,
    State.PROVISIONAL: "#f3f6c4",
    State.SESSION_LOCAL: BLUE,
    State.EXTERNAL_UNTRUSTED: RED,
    State.DEPRECATED: GREY,
    State.UNKNOWN: "#e4d7f7",
    State.INCONCLUSIVE: AMBER,
    State.HOLD: "#ffd0a8",
}


def state_chip(state: str) -> Markup:
    return chip(state, COLOURS[State(state)])


def table(data: "pd.DataFrame | Mapping[str, Case | Explanation]") -> Page:
    """A whole DataFrame, narrow enough for a laptop, or verdicts by name. Each state has its own colour."""
    if isinstance(data, Mapping):
        verdicts = {name: classify(getattr(item, "case", item)) for name, item in data.items()}  # type: ignore[arg-type]
        rows = [(word(name), state_chip(state), word(reason)) for name, (state, reason) in verdicts.items()]
        return Page(grid((_("Item"), "State", _("Reason")), rows))
    data = data.reset_index(drop=not any(data.index.names))
    cells = [[_narrow(name, value) for name, value in row.items()] for row in data.to_dict("records")]
    return Page(grid([_narrow("", name) for name in data.columns], cells, ltr=True, dense=True))


def show_rows(
    rows: Mapping[str, Mapping[str, Any]], *fields: str, states: Mapping[str, str] | None = None
) -> Page:
    """A student's rows by id: each one's text, the named fields, and its state if states are given."""
    header = [_("Item"), _("Text"), *map(word, fields), *(["State"] if states else [])]
    lines = [
        [
            word(item),
            bilingual(row["content"]),
            *(
                word(", ".join(row[field]) if isinstance(row[field], tuple | list) else row[field] or "")
                for field in fields
            ),
            *([state_chip(states[item])] if states else []),
        ]
        for item, row in rows.items()
    ]
    return Page(grid(header, lines))


def _narrow(column: object, value: object) -> Markup:
    """A value that may break after each underscore or slash. A state stands on its colour."""
    text = Markup("<wbr>").join(re.split(r"(?<=[_/])", str(value)))
    if column == "state" and value in COLOURS:
        style = f"background-color:{COLOURS[State(str(value))]};color:{INK};padding:2px 4px;border-radius:4px"
        return Markup('<div style="{}">{}</div>').format(style, text)
    return text


def rules() -> Page:
    """The rules, in order."""
    rows = [(number, _(rule.when), state_chip(rule.state)) for number, rule in enumerate(RULES, 1)]
    return Page(grid(("#", _("When"), "State"), rows))


@shows("labkit.canon.cases", "Case")
def case_view(case: Case) -> Page:
    return Page(grid(list(case.row()), [list(case.row().values())], ltr=True))


@shows("labkit.canon.rules", "Verdict")
def verdict_view(verdict: Verdict) -> Page:
    return Page(paragraph(state_chip(verdict.state) + prose(f" `{verdict.reason}`")))


@shows("labkit.canon.gates", "Explanation")
def explanation_view(found: Explanation) -> Page:
    rows = [
        (
            _(gate.name),
            chip(found.standing(gate), (GREEN if gate.passes(found.case) else RED) if gate.fields else GREY),
            _(gate.question),
            " / ".join(getattr(found.case, field) for field in gate.fields),
        )
        for gate in GATES
    ]
    parts: list[object] = [verdict_view(found.rule.verdict), _(found.rule.when)]
    parts.append(grid((_("Gate"), "", _("What it asks"), _("Here")), rows))
    if steps := found.steps():
        parts += [paragraph(strong(_("The smallest allowed change to canon"))), *steps]
    if found.history:
        parts += [paragraph(strong(_("In the ledger"))), *found.history]
    return Page(*parts)


@shows("labkit.canon.ledger.events", "Event")
def event_view(event: "Event") -> Page:
    return Page(str(event))


@shows("labkit.canon.ledger.ledger", "Ledger")
def ledger_view(ledger: "Ledger", at: str | None = None) -> Page:
    rows = [
        (
            word(item),
            bilingual(ledger.evidence(item).content),
            state_chip(found.state),
            _(found.rule.when),
        )
        for item, found in ledger.replay(at).items()
    ]
    return Page(grid((_("Item"), _("Text"), "State", _("Why")), rows))


@contextmanager
def refused(attempt: str = "") -> Iterator[None]:
    """Show whether the block, named `attempt`, was refused with a labkit error or a ValueError, and why."""
    from IPython.display import display

    try:
        yield
    except (LabkitError, ValueError) as error:
        why = prose(error) if isinstance(error, LabkitError) else bilingual(str(error))
        display(
            Page(paragraph(Markup("{} {}").format(chip(_("Refused"), RED), word(attempt))), paragraph(why))
        )
    else:
        display(Page(paragraph(Markup("{} {}").format(chip(_("Accepted"), GREEN), word(attempt)))))
