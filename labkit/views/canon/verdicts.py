"""Cases, verdicts and ledgers as tables."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from labkit.canon.cases import Case
from labkit.canon.gates import GATES, Explanation
from labkit.canon.rules import RULES, State, Verdict, classify
from labkit.errors import LabkitError
from labkit.i18n import _
from labkit.views.page import (
    AMBER,
    BLUE,
    GREEN,
    GREY,
    RED,
    Page,
    chip,
    grid,
    panel,
    paragraph,
    prose,
    shows,
    strong,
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


def frame(cases: Mapping[str, Case]) -> "pd.DataFrame":
    """Cases as a DataFrame with the lesson's columns."""
    import pandas as pd

    return pd.DataFrame([{"case_id": name, **case.row()} for name, case in cases.items()])


def table(data: "pd.DataFrame | Mapping[str, Case | Explanation]") -> Page:
    """A whole DataFrame, or verdicts by name, with each state named on its own colour."""
    if isinstance(data, Mapping):
        verdicts = {name: classify(getattr(item, "case", item)) for name, item in data.items()}  # type: ignore[arg-type]
        rows = [(name, state_chip(state), reason) for name, (state, reason) in verdicts.items()]
        return Page(grid(("id", "state", "reason"), rows, ltr=True))
    # The state comes second, where a narrow window still shows it.
    columns = sorted(data.columns, key=lambda name: (name != "case_id", name != "state"))
    cells = [[_cell(name, row[name]) for name in columns] for row in data.to_dict("records")]
    return Page(grid(columns, cells, ltr=True))


def _cell(column: str, value: Any) -> Markup:
    return state_chip(value) if column == "state" and value in COLOURS else Markup.escape(value)


def rules() -> Page:
    rows = [
        (number, _(rule.when), state_chip(rule.state), f"`{rule.reason}`", rule.section)
        for number, rule in enumerate(RULES, 1)
    ]
    return Page(grid(("#", _("When"), "state", "reason", _("Section")), rows))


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
            chip(
                found.standing(gate), (GREEN if gate.is_closed(found.case) else RED) if gate.fields else GREY
            ),
            _(gate.question),
            " / ".join(getattr(found.case, field) for field in gate.fields),
            gate.section,
        )
        for gate in GATES
    ]
    parts: list[object] = [verdict_view(found.rule.verdict), _(found.rule.when)]
    parts.append(grid((_("Gate"), "", _("What it asks"), _("Here"), _("Section")), rows))
    if steps := found.steps():
        parts += [paragraph(strong(_("The smallest honest change to canon"))), *steps]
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
            Markup.escape(item),
            state_chip(found.state),
            Markup.escape(ledger.evidence(item).content),
            _(found.rule.when),
        )
        for item, found in ledger.replay(at).items()
    ]
    return Page(grid(("id", "state", _("Text"), _("Why")), rows))


def events(ledger: "Ledger") -> Page:
    return Page(*map(str, ledger.events()))


@contextmanager
def refused() -> Iterator[None]:
    """Show the refusal that the block is expected to meet, or say that it met none."""
    from IPython.display import display

    try:
        yield
    except LabkitError as error:
        display(panel(RED, _("Refused"), str(error)))
    else:
        display(panel(GREEN, _("Accepted")))
