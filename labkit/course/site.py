"""The saved notebooks as static pages that need no network, no script and no kernel."""

import json
import re
from base64 import b64encode
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from labkit.course import tables
from labkit.course.answers import exercise_in
from labkit.course.cells import Cell, source
from labkit.course.copies import notebooks
from labkit.course.diagrams import FENCE, MIME, drawing_of
from labkit.files.writing import write_whole
from labkit.i18n import LANGUAGES, RIGHT_TO_LEFT, _, speaking

_PAGE = Markup("""<!doctype html>
<html lang="{language}" dir="{direction}"><head><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><style>
:root {{ color-scheme: light dark; }}
body {{ font: 17px/1.7 system-ui, Tahoma, sans-serif; max-width: 56em; margin: auto; padding: 0 .8em 2em; }}
pre {{ direction: ltr; text-align: left; padding: .6em; font-size: 13px; background: #8882; }}
pre {{ white-space: pre-wrap; overflow-wrap: anywhere; }}
pre > span {{ display: block; padding-left: var(--hang); text-indent: calc(-1 * var(--hang)); }}
.printed {{ background: none; border-left: 3px solid #8886; }}
blockquote {{ margin: 1em 0; padding-inline-start: .8em; border-inline-start: 3px solid #8886; }}
h1, h2 {{ line-height: 1.4; }}
code {{ overflow-wrap: break-word; font-size: 85%; background: #8882; padding: 0 .2em; }}
figure {{ margin: .6em 0; overflow: auto; }}
img {{ display: block; margin: .6em auto; max-width: 100%; background: white; }}
aside {{ font-size: 14px; opacity: .75; margin: .6em 0; }}
summary {{ cursor: pointer; padding: .4em 0; }}
.guess > summary {{ padding: .4em .6em; border: 1px solid #8886; border-radius: 4px; }}
/* The paragraph after a folded output gives the answer away too. */
.guess:not([open]) + section > p:first-child,
.guess:not([open]) + section > [lang] > p:first-child {{ display: none; }}{tables}
</style></head><body>{body}</body></html>
""")
_BOLD_QUESTION = re.compile(r"\*\*[^*]+[?؟]\*\*")
_ASIDE = Markup("<aside>{}</aside>")
_MARKDOWN = MarkdownIt("commonmark").enable("table")


def publish(folder: Path) -> Path:
    """Write both editions into `folder`, and return the front page."""
    links = []
    for language, name in LANGUAGES.items():
        for path in notebooks(language):
            cells = json.loads(path.read_bytes())["cells"]
            title = next(line for line in cells[0]["source"] if line.startswith("# "))[2:]
            with speaking(language):
                notice = _(
                    "This copy is for reading: its cells have been run. To run them yourself, use JupyterLab."
                )
                html = "".join(map(_cell, cells, ["", *map(source, cells)]))
                body = _ASIDE.format(notice) + Markup(tables.fitted(html))
            _write(folder / language / f"{path.stem}.html", language, title, body)
        links.append(
            Markup('<h1><a href="{}/{}.html">{}</a></h1>').format(language, notebooks(language)[0].stem, name)
        )
    _write(folder / "course.html", "en", "labkit", Markup().join(links))
    return folder / "course.html"


def _write(path: Path, language: str, title: str, body: Markup) -> None:
    direction = "rtl" if language in RIGHT_TO_LEFT else "ltr"
    page = _PAGE.format(
        language=language, direction=direction, title=title, tables=Markup(tables.STYLE), body=body
    )
    write_whole(path, page.encode())


def _cell(cell: Cell, before: str) -> Markup:
    """A cell. Its output is folded if the cell `before` ends by asking the reader to predict it."""
    if cell["cell_type"] == "markdown":
        text = re.sub(r"\[([^]]*)\]\([^)]*\.py\)", r"\1", source(cell))  # the lab's files are not published
        text = FENCE.sub(lambda fence: _diagram(fence[1]) or fence[0], text)
        return Markup("<section>{}</section>").format(_linked(_MARKDOWN.render(text)))
    outputs = Markup().join(map(_output, cell["outputs"]))
    last_paragraph = before.removesuffix("\n\n</div>").rpartition("\n\n")[2]
    if exercise_in(cell):
        outputs = _ASIDE.format(_("This is an exercise. JupyterLab checks your answer to it."))
    elif outputs and _BOLD_QUESTION.search(last_paragraph):
        fold = Markup('<details class="guess"><summary>{}</summary>{}</details>')
        outputs = fold.format(_("Decide first. Then open this, in place of running the cell."), outputs)
    return Markup("<pre>{}</pre>").format(Markup().join(map(_line, cell["source"]))) + outputs


def _line(code: str) -> Markup:
    """A line of code. What does not fit on the screen goes on below, deeper than the line's indent."""
    return Markup('<span style="--hang:{}ch">{}</span>').format(len(code) - len(code.lstrip(" ")) + 2, code)


def _output(output: dict[str, Any]) -> Markup:
    data = {
        kind: "".join(lines) for kind, lines in output.get("data", {"text/plain": output.get("text")}).items()
    }
    if MIME in data and (diagram := _diagram(data[MIME], data["text/plain"])):
        return diagram
    if "image/png" in data:
        image = Markup('<img src="data:image/png;base64,{}" alt="{}">')
        return image.format(data["image/png"], data["text/plain"])
    if "text/html" in data:
        no_kernel = _("This part works only in JupyterLab.")
        html = _linked(data["text/html"].replace(_("Run this cell to use the controls."), no_kernel))
        return Markup('<div dir="ltr">{}</div>').format(
            html
        )  # as in JupyterLab: a DataFrame names no direction
    return Markup('<pre class="printed">{}</pre>').format(data["text/plain"])


def _linked(html: str) -> Markup:
    """The same, with each link to a notebook leading to its page."""
    return Markup(re.sub(r'(href="[^":]*)\.ipynb[^"]*', r"\1.html", html))


def _diagram(diagram: str, words: str = "") -> Markup | None:
    if not (path := drawing_of(diagram)).exists():
        return None
    # Mermaid gives its size only as a view box, and an image with no width fills the page.
    width = re.findall(r'viewBox="\S+ \S+ (\d+)', svg := path.read_text(encoding="utf-8"))[0]
    image = Markup('<img src="data:image/svg+xml;base64,{}" alt="{}" width="{}">')
    return image.format(b64encode(svg.encode()).decode(), words, width)
