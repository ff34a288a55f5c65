"""Which instruction applies, as a table and as a widget."""

from collections.abc import Collection, Mapping

from markupsafe import Markup

from labkit.chain import ROLES, Delegation, Message, rule
from labkit.i18n import _
from labkit.views.live import Live
from labkit.views.model import bilingual
from labkit.views.page import GREEN, RED, Page, chip, grid


def rulings(
    messages: Mapping[str, Message],
    conflicts: Collection[tuple[str, str]] = (),
    delegations: Collection[Delegation] = (),
) -> Page:
    """Each message with its level, whether it applies, and why."""
    rows = [
        (
            Markup.escape(name),
            f"`{messages[name].role}`" + (f" ({_('quoted')})" if messages[name].quoted else ""),
            bilingual(messages[name].text),
            ruling.level,
            chip("✓ " + _("applies"), GREEN) if ruling.applies else chip("✗ " + _("does not apply"), RED),
            ruling.why,
        )
        for name, ruling in rule(messages, conflicts, delegations).items()
    ]
    return Page(grid((_("Message"), _("Role"), _("Text"), _("Level"), "", _("Why")), rows))


class ChainBoard(Live):
    """The rulings, with controls for each role, quotation, conflict and delegation."""

    def __init__(
        self,
        messages: Mapping[str, Message],
        conflicts: Collection[tuple[str, str]] = (),
        delegations: Collection[Delegation] = (),
    ) -> None:
        super().__init__(rulings(messages, conflicts, delegations))
        self.messages = dict(messages)
        self.roles = {name: self.menu(name, ROLES, message.role) for name, message in messages.items()}
        self.quoted = {name: self.checkbox(_("quoted"), message.quoted) for name, message in messages.items()}
        self.conflicts = [
            (self.checkbox(_("`{one}` conflicts with `{other}`", one=pair[0], other=pair[1]), True), pair)
            for pair in conflicts
        ]
        self.delegations = [
            (self.checkbox(_("`{one}` delegates to `{other}`", one=d.by, other=d.to), True), d)
            for d in delegations
        ]
        relations = [box for box, _relation in (*self.conflicts, *self.delegations)]
        for control in (*self.roles.values(), *self.quoted.values(), *relations):
            control.observe(self.guard(self.update), "value")
        self.result = self.w.HTML()
        self.update()
        self.show(
            *(self.row(self.roles[name], self.quoted[name]) for name in messages),
            self.row(*relations),
            self.result,
        )

    def update(self) -> None:
        messages = {
            name: message._replace(role=self.roles[name].value, quoted=self.quoted[name].value)
            for name, message in self.messages.items()
        }
        conflicts = [pair for box, pair in self.conflicts if box.value]
        delegations = [delegation for box, delegation in self.delegations if box.value]
        self.result.value = rulings(messages, conflicts, delegations).html
