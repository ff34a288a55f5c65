"""What an agent was sent, and what a ledger makes of it."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from markupsafe import escape

from labkit.i18n import _
from labkit.views.canon.verdicts import state_chip
from labkit.views.model import bilingual
from labkit.views.page import Page, grid

if TYPE_CHECKING:
    from labkit.canon.ledger.ledger import Ledger


def conversation(messages: Iterable[Mapping[str, str]]) -> Page:
    """A transcript as a table of roles and texts."""
    return Page(grid((_("Role"), _("Text")), [(escape(m["role"]), bilingual(m["text"])) for m in messages]))


def texts(ledger: "Ledger", items: Iterable[str]) -> Page:
    """Some of a ledger's items, each with its origin and its state."""
    rows = [(ledger.evidence(item), ledger.explain(item).state) for item in items]
    cells = [(row.source_origin, bilingual(row.content), state_chip(state)) for row, state in rows]
    return Page(grid((_("Origin"), _("Text"), "State"), cells))
