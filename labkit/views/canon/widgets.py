"""Flip a case's gates; slide through a ledger's history."""

from datetime import timedelta
from typing import TYPE_CHECKING

from labkit.canon.cases import BASELINE, FIELDS, Case
from labkit.canon.gates import explain
from labkit.errors import BadInput
from labkit.i18n import _, direction
from labkit.views.canon.verdicts import explanation_view, ledger_view
from labkit.views.live import Live
from labkit.views.page import Page, paragraph, strong

if TYPE_CHECKING:
    from labkit.canon.ledger.ledger import Ledger


class GateBoard(Live):
    """A menu for each field of a case, and the explanation of the case that they make."""

    def __init__(self, case: Case = BASELINE) -> None:
        super().__init__(explanation_view(explain(case)))
        self.menus = {field: self.menu(field, kind, getattr(case, field)) for field, kind in FIELDS.items()}
        for menu in self.menus.values():
            menu.observe(self.guard(self.update), "value")
        self.result = self.w.HTML()
        self.update()
        self.show(self.row(*self.menus.values()), self.result)

    def update(self) -> None:
        case = BASELINE.change(**{field: menu.value for field, menu in self.menus.items()})
        self.result.value = explanation_view(explain(case)).html


class DateSlider(Live):
    """A ledger as it stood at the end of the day that a slider picks."""

    def __init__(self, ledger: "Ledger") -> None:
        if not (events := ledger.events()):
            raise BadInput(_("The ledger has no events yet."))
        self.ledger, self.first = ledger, events[0].at.date()
        last = (events[-1].at.date() - self.first).days
        super().__init__(self.page(last))
        end = -last if direction() == "rtl" else last  # time runs the way that the language reads
        layout = {"width": "95%", "overflow": "clip"}  # its unseen parts would give the output a scroll bar
        self.slider = self.w.IntSlider(end, min(0, end), max(0, end), readout=False, layout=layout)
        self.slider.observe(self.guard(self.update), "value")
        self.result = self.w.HTML(self.page(last).html)
        self.show(self.slider, self.result)

    def update(self) -> None:
        self.result.value = self.page(abs(self.slider.value)).html

    def page(self, days: int) -> Page:
        day = str(self.first + timedelta(days))
        return Page(
            paragraph(strong(_("At the end of `{day}`", day=day))),
            ledger_view(self.ledger, day),
            _("Latest event: {event}", event=self.ledger.events(day)[-1]),
        )
