"""One source file becomes one notebook for each language.

A source is jupytext Markdown. Its prose cells hold the English, then `<!-- fa -->` and the Persian.
`{{fact:ID}}` stands for a claim of assessment/claims.toml, with its source, version and date.
`{{contents}}` stands for a table of all the other notebooks.
"""

import re
from functools import cache
from pathlib import Path

import jupytext
from nbformat import NotebookNode, v4

from labkit.content import load
from labkit.course.cells import digest
from labkit.course.rtl import right_to_left
from labkit.errors import BadInput
from labkit.i18n import LANGUAGES, RIGHT_TO_LEFT, _, pick, speaking
from labkit.paths import COURSE

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def sources() -> list[Path]:
    return sorted((COURSE / "notebooks" / "source").glob("*.md"))


def built(source: Path, language: str) -> Path:
    return source.parent.parent / language / f"{source.stem}.ipynb"


def edition(source: Path, language: str) -> NotebookNode:
    """The notebook, not yet run."""
    original = _read(source.read_text(encoding="utf-8"))
    cells = []
    with speaking(language):
        for cell in original.cells:
            if cell.cell_type == "code":
                cells.append(v4.new_code_cell(cell.source))
            else:
                cells.append(_markdown(_prose(cell.source, language, source), language))
        cells.insert(1, v4.new_code_cell(f'from labkit import set_language\n\nset_language("{language}")'))
        cells.append(_markdown(_links(source, language), language))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    version = digest(cell.source for cell in cells)
    about = {**original.metadata.get("labkit", {}), "language": language, "edition": version}
    notebook: NotebookNode = v4.new_notebook(cells=cells, metadata={"kernelspec": _KERNEL, "labkit": about})
    return notebook


@cache
def _read(text: str) -> NotebookNode:
    notebook: NotebookNode = jupytext.reads(text, fmt="md")
    return notebook


def _prose(cell: str, language: str, source: Path) -> str:
    english, *rest = re.split(r"^<!-- (\w+) -->$", cell, flags=re.MULTILINE)
    texts = {"en": english, **dict(zip(rest[::2], rest[1::2], strict=True))}
    if not texts.get(language, "").strip() or len(texts) != 1 + len(rest) // 2:
        message = _("The prose that begins “{start}” needs exactly one `{language}` text.")
        raise BadInput(message.format(start=cell[:40], language=language), f"`{source.name}`")
    text = re.sub(r"\{\{fact:([\w-]+)\}\}", lambda match: _fact(match[1]), texts[language].strip())
    return re.sub(r"\{\{contents\}\}", lambda match: _contents(language), text)


def _contents(language: str) -> str:
    rows = ["| | {} | {} |".format(_("notebook"), _("the lesson's sections")), "|---|---|---|"]
    for source in sources()[1:]:
        original = _read(source.read_text(encoding="utf-8"))
        title = re.match(r"# (.+)", _prose(original.cells[0].source, language, source))
        if not title:
            raise BadInput(_("Begin it with a title, on a line that starts with `# `."), f"`{source.name}`")
        sections = _(", ").join(map(str, original.metadata.get("labkit", {}).get("sections", [])))
        rows.append(f"| {source.stem.partition('-')[0]} | [{title[1]}]({source.stem}.ipynb) | {sections} |")
    return "\n".join(rows)


def _fact(key: str) -> str:
    claim = load("claims")["claims"][key]
    source = load("claims")["sources"][claim["source"]]
    note = _(
        "Source: [{title}]({url}), version `{version}`. Checked on {checked}.",
        **source,
        checked=claim["checked"],
    )
    return f"**FACT** · {pick(claim['text'])} <small>{note}</small>"


def _links(source: Path, language: str) -> str:
    names = [path.stem for path in sources()]
    links = [f"[{_('Next notebook')}]({name}.ipynb)" for name in names[names.index(source.stem) + 1 :][:1]]
    links.append(f"[{_('Contents')}]({names[0]}.ipynb)")
    links += [
        f"[{name}](../{code}/{source.stem}.ipynb)" for code, name in LANGUAGES.items() if code != language
    ]
    return " · ".join(links)


def _markdown(text: str, language: str) -> NotebookNode:
    cell: NotebookNode = v4.new_markdown_cell(
        right_to_left(text, language) if language in RIGHT_TO_LEFT else text
    )
    return cell
