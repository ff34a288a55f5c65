"""A model's prompt and reply, and the rates of notebook 01's experiment."""

from collections.abc import Mapping
from textwrap import fill

from markupsafe import Markup

from labkit.i18n import _, direction
from labkit.model import ModelReply
from labkit.model.translations import translation
from labkit.model.trials import TRIALS, Given, score
from labkit.views.page import AMBER, BLUE, GREEN, INK, RED, Page, chip, grid, paragraph, prose, shows, strong
from labkit.views.picture import Picture, axes, label_rows


def bilingual(text: str) -> Markup:
    """An English text exactly as it is, and under it its translation, if it has one."""
    return _block(text, "ltr") + _translated(text)


@shows("labkit.model.replies", "ModelReply")
def reply_view(reply: ModelReply) -> Page:
    if reply.recorded:
        source = chip(_("Recording"), AMBER), _("`{model}` said this on `{date}`, in {seconds} s.")
    else:
        source = chip(_("Live"), GREEN), _("`{model}` said this just now, in {seconds} s.")
    facts = [
        source[1].format(model=reply.model, date=reply.recorded, seconds=f"{reply.seconds:.1f}"),
        _(
            "Tokens: {read} read, {written} written.",
            read=reply.prompt_tokens,
            written=reply.completion_tokens,
        ),
        *([_("The limit on tokens cut the reply short.")] if reply.cut_short else []),
    ]
    return Page(
        paragraph(strong(_("Prompt"))),
        _beside(reply.prompt, "#999"),
        paragraph(strong(_("Reply"))),
        _beside(reply.text, "#2f7ed8"),
        paragraph(Markup("{} <small>{}</small>").format(source[0], prose(" ".join(facts)))),
    )


def tally_view(counts: Mapping[str, int]) -> Page:
    """Each distinct text with its count, the commonest first."""
    rows = sorted(counts.items(), key=lambda row: -row[1])
    return Page(grid([_("Times"), _("Reply")], [(count, bilingual(text)) for text, count in rows]))


def plot_trials() -> Picture:
    """The share of right replies in the recordings, for each question and each kind of context."""
    plot = axes(_("Right replies in the recordings"), 8.5, 5.6, (3.1, 0.75))
    labels, figures = [], []
    for row, trial in enumerate(TRIALS):
        question = translation(trial.question) or trial.question
        labels.append(f"{fill(question, 38)}\n" + _("Right: {answer}", answer=_(trial.expected)))
        figures.append(question)
        for shift, given, colour in zip((-0.27, 0, 0.27), Given, (RED, AMBER, BLUE), strict=True):
            right, asked = score(trial, given)
            name = None if row else _(given)
            bar = plot.barh(row + shift, 100 * right / asked, 0.25, color=colour, ec=INK, lw=0.5, label=name)
            plot.bar_label(bar, [f"{right}/{asked}"], padding=4, fontsize=10)
            figures.append(f"  {_(given)}: {right}/{asked}")
    label_rows(plot, labels, 0, 114)
    plot.set_xticks([0, 50, 100], ["0%", "50%", "100%"])
    plot.tick_params(labelsize=10)
    plot.figure.legend(loc="lower center", ncols=3, frameon=False, fontsize=10)
    return Picture(plot, "\n".join(figures))


def _beside(text: str, colour: str) -> Markup:
    """A text behind a coloured bar. If it has a translation, that stands beside it line by line."""
    body = _block(text, "ltr")
    if translation(text):
        cell = Markup('<td style="width:50%;padding:0 8px;vertical-align:top;max-width:none">{}</td>')
        rows = Markup().join(
            Markup("<tr>{}{}</tr>").format(cell.format(_block(line, "ltr")), cell.format(_translated(line)))
            for line in text.splitlines()
        )
        body = Markup('<table style="width:100%;margin:0;font-size:13px">{}</table>').format(rows)
    return Markup('<div dir="ltr" style="border-left:4px solid {};padding:0 8px">{}</div>').format(
        colour, body
    )


def _translated(text: str) -> Markup:
    return _block(found, direction()) if (found := translation(text)) else Markup()


def _block(text: str, way: str) -> Markup:
    style = f"white-space:pre-wrap;text-align:{'right' if way == 'rtl' else 'left'}"
    return Markup('<div dir="{}" style="{}">{}</div>').format(way, style, text)
