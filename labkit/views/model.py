"""What goes to a model and what comes back, each English text with its translation."""

from collections import Counter
from collections.abc import Iterable

from markupsafe import Markup

from labkit.i18n import _, direction
from labkit.model import ModelReply
from labkit.model.translations import translation
from labkit.views.page import AMBER, GREEN, Page, chip, grid, paragraph, prose, shows, strong


def bilingual(text: str) -> Markup:
    """An English text exactly as it is, and under it its translation, if it has one."""
    return _block(text, "ltr") + _translated(text)


def show_texts(texts: Iterable[str]) -> Page:
    """Texts for a model, one to a line."""
    return Page(_beside("\n".join(texts)))


@shows("labkit.model.replies", "ModelReply")
def reply_view(reply: ModelReply) -> Page:
    cost = _(
        "It read {read} tokens and wrote {written}, in {seconds} s.",
        read=reply.prompt_tokens,
        written=reply.completion_tokens,
        seconds=f"{reply.seconds:.1f}",
    )
    cut = _("The limit on tokens cut the reply short.") if reply.cut_short else ""
    return Page(
        paragraph(strong(_("Prompt"))),
        _beside(reply.prompt),
        paragraph(strong(_("Reply"))),
        _beside(reply.text, "#2f7ed8"),
        _source(reply, cost, cut),
    )


def tally(replies: Iterable[ModelReply]) -> Page:
    """Each distinct reply with its count, the commonest first."""
    replies = list(replies)
    rows = [(count, bilingual(text)) for text, count in Counter(r.text for r in replies).most_common()]
    return Page(grid([_("Times"), _("Reply")], rows), *map(_source, replies[:1]))


def _source(reply: ModelReply, *facts: str) -> Markup:
    """Whether the reply is a recording or live, and of which model."""
    if reply.recorded:
        label = chip(_("Recording"), AMBER)
        when = _("`{model}`, on `{date}`.", model=reply.model, date=reply.recorded)
    else:
        label, when = chip(_("Live"), GREEN), _("`{model}`, just now.", model=reply.model)
    return paragraph(Markup("{} <small>{}</small>").format(label, prose(" ".join([when, *facts]).strip())))


def _beside(text: str, colour: str = "#999") -> Markup:
    """A text behind a coloured bar. If it has a translation, that stands beside it line by line."""
    body = _block(text, "ltr")
    if translation(text):
        cell = Markup('<td style="width:50%;padding:0 8px;vertical-align:top;max-width:none">{}</td>')
        rows = Markup().join(
            Markup("<tr>{}{}</tr>").format(cell.format(_block(line, "ltr")), cell.format(_translated(line)))
            for line in text.splitlines()
        )
        body = Markup('<table style="width:100%;margin:0;font-size:13px">{}</table>').format(rows)
    bar = Markup('<div dir="ltr" style="border-left:4px solid {};padding:0 8px">{}</div>')
    return bar.format(colour, body)


def _translated(text: str) -> Markup:
    return _block(found, direction()) if (found := translation(text)) else Markup()


def _block(text: str, way: str) -> Markup:
    style = f"white-space:pre-wrap;text-align:{'right' if way == 'rtl' else 'left'}"
    return Markup('<div dir="{}" style="{}">{}</div>').format(way, style, text)
