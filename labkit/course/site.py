"""The saved notebooks as static pages that need no network, no script and no kernel."""

import json
import re
from base64 import b64encode
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from labkit.course import tables
from labkit.course.copies import notebooks
from labkit.course.diagrams import FENCE, MIME, drawing_of
from labkit.files.writing import write_whole
from labkit.i18n import LANGUAGES, RIGHT_TO_LEFT, _, speaking

_PAGE = Markup("""<!doctype html>
<html lang="{language}" dir="{direction}"><head><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><style>
:root {{ color-scheme: light dark; }}
body {{ font: 17px/1.7 system-ui, Tahoma, sans-serif; max-width: 56em; margin: auto; padding: 0 .8em 2em; }}
pre {{ direction: ltr; text-align: left; overflow: auto; padding: .6em; background: #8882; font-size: 13px; }}
code {{ overflow-wrap: break-word; font-size: 85%; }}
figure {{ margin: .6em 0; overflow: auto; }} img {{ background: white; }}
/* A phone scrolls a wide picture sideways, which is better than labels too small to read. */
img {{ max-width: max(100%, 760px); }}
@media (min-width: 780px) {{ .swipe {{ display: none; }} }}
aside {{ font-size: 14px; opacity: .75; margin: .6em 0; }}{tables}</style></head><body>{body}</body></html>
""")
_PHONE = 400  # pixels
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
                body = _ASIDE.format(notice) + Markup(tables.fitted("".join(map(_cell, cells))))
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


def _cell(cell: dict[str, Any]) -> Markup:
    source = "".join(cell["source"])
    if cell["cell_type"] == "markdown":
        source = re.sub(r"\[([^]]*)\]\([^)]*\.py\)", r"\1", source)  # the lab's files are not among the pages
        source = FENCE.sub(lambda fence: _diagram(fence[1]) or fence[0], source)
        return _linked(_MARKDOWN.render(source))
    return Markup("<pre>{}</pre>").format(source) + Markup().join(map(_output, cell["outputs"]))


def _output(output: dict[str, Any]) -> Markup:
    data = {
        kind: "".join(lines) for kind, lines in output.get("data", {"text/plain": output.get("text")}).items()
    }
    if MIME in data and (diagram := _diagram(data[MIME], data["text/plain"])):
        return diagram
    if "image/png" in data:
        figure = Markup('<figure><img src="data:image/png;base64,{}" alt="{}"></figure>')
        return _swipe() + figure.format(data["image/png"], data["text/plain"])
    if data["text/plain"].startswith("○ " + _("Not attempted")):
        return _ASIDE.format(_("This is an exercise. JupyterLab checks your answer to it."))
    if "text/html" in data:
        no_kernel = _("This part works only in JupyterLab.")
        return _linked(data["text/html"].replace(_("Run this cell to use the controls."), no_kernel))
    return Markup("<pre><samp>{}</samp></pre>").format(data["text/plain"])


def _linked(html: str) -> Markup:
    """The same, with each link to a notebook leading to its page."""
    return Markup(re.sub(r'(href="[^":]*)\.ipynb[^"]*', r"\1.html", html))


def _diagram(diagram: str, words: str = "") -> Markup | None:
    if not (path := drawing_of(diagram)).exists():
        return None
    # Mermaid gives its size only as a view box, and an image with no width fills the page.
    width = re.findall(r'viewBox="\S+ \S+ (\d+)', svg := path.read_text(encoding="utf-8"))[0]
    figure = Markup('<figure dir="ltr"><img src="data:image/svg+xml;base64,{}" alt="{}" width="{}"></figure>')
    drawn = figure.format(b64encode(svg.encode()).decode(), words, width)
    return _swipe() + drawn if int(width) > _PHONE else drawn


def _swipe() -> Markup:
    """What a narrow screen says above a picture that it cuts short."""
    return Markup('<aside class="swipe">↔ {}</aside>').format(_("Swipe sideways to see the whole picture."))
