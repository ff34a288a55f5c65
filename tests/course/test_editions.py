"""The built notebooks are whole, current and alike in both languages."""

import ast
import re
import tomllib

import nbformat
import pytest

from labkit.content import load, package_version
from labkit.course import build
from labkit.course.editions import built, edition, sources
from labkit.course.rtl import right_to_left
from labkit.errors import BadInput, LabkitError
from labkit.i18n import LANGUAGES
from labkit.paths import COURSE
from labkit.study.package import package_hash

each_source = pytest.mark.parametrize("source", sources(), ids=lambda path: path.stem)


def saved(source, language):
    return nbformat.read(built(source, language), 4)


def code(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@each_source
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_notebook_is_current_and_was_run(source, language):
    notebook, fresh = saved(source, language), edition(source, language)
    stale = "run python -m labkit.course.build"
    assert [cell.source for cell in notebook.cells] == [cell.source for cell in fresh.cells], stale
    assert notebook.metadata.labkit == fresh.metadata.labkit, stale
    assert [cell.execution_count for cell in code(notebook)] == list(range(1, len(code(notebook)) + 1))
    assert not any(cell.metadata for cell in notebook.cells), "a tag could tell nbval to look away"
    unwanted = (
        r"NBVAL|PYTEST_VALIDATE|widget-view|\"stderr\"|\"output_type\": \"error\"|/tmp/|/home/|/root/| at 0x"
    )
    assert re.findall(unwanted, built(source, language).read_text(encoding="utf-8")) == []


@each_source
def test_the_editions_differ_in_one_code_cell(source):
    english, persian = (code(saved(source, language)) for language in ("en", "fa"))
    assert [a.source == b.source for a, b in zip(english, persian, strict=True)] == [False] + [True] * (
        len(english) - 1
    )
    for cell in saved(source, "fa").cells:
        assert cell.cell_type == "code" or (
            cell.source.startswith('<div dir="rtl"') and re.search("[آ-ی]", cell.source)
        )


@each_source
def test_a_widgets_cell_imports_what_it_uses(source):
    """So that a student who comes back can run that cell first."""
    imported = set()
    for cell in code(saved(source, "en")):
        nodes = list(ast.walk(ast.parse(cell.source)))
        own = {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
        if "Run this cell to use the controls." in str(cell.outputs):
            assert {node.id for node in nodes if isinstance(node, ast.Name)} & imported <= own, cell.source
        imported |= own


def test_there_is_no_notebook_without_a_source():
    for language in LANGUAGES:
        assert sorted((COURSE / "notebooks" / language).glob("*.ipynb")) == [
            built(s, language) for s in sources()
        ]


def test_every_section_of_the_lesson_is_taught():
    taught = [n for source in sources() for n in saved(source, "en").metadata.labkit.get("sections", [])]
    assert sorted(taught) == list(range(1, 16))


def test_a_missing_translation_stops_the_build(tmp_path):
    (source := tmp_path / "x.md").write_text("# English only\n")
    with pytest.raises(BadInput, match="`fa`"):
        edition(source, "fa")


def test_all_data_is_in_every_language():
    def texts(node):
        if isinstance(node, dict) and node.keys() & LANGUAGES.keys():
            yield node
        elif isinstance(node, dict | list):
            for child in node.values() if isinstance(node, dict) else node:
                yield from texts(child)

    found = [
        t
        for path in COURSE.glob("assessment/**/*.toml")
        for t in texts(tomllib.loads(path.read_text(encoding="utf-8")))
    ]
    assert len(found) > 100 and [text for text in found if not all(map(text.get, LANGUAGES))] == []


def test_every_fact_comes_from_the_register():
    text = "".join(source.read_text(encoding="utf-8") for source in sources())
    assert "**FACT**" not in text
    assert set(re.findall(r"{{fact:(.*?)}}", text)) == set(load("claims")["claims"])
    for key, claim in load("claims")["claims"].items():
        assert "test" in claim or claim["source"].startswith("model_spec"), key
        if "test" in claim:
            file, name = claim["test"].split("::")
            assert name == "test_" + key.replace("-", "_")
            assert name in [
                getattr(node, "name", "") for node in ast.parse((COURSE / file).read_bytes()).body
            ]


@each_source
def test_both_languages_cite_the_same_facts(source):
    cited = re.findall(r"{{fact:(.*?)}}", source.read_text(encoding="utf-8"))
    assert [key for key in cited if cited.count(key) % len(LANGUAGES)] == []


def test_a_change_to_fixtures_rules_or_questions_needs_a_new_version():
    assert package_version()["hash"] == package_hash(), (
        "add a version with this hash to assessment/package.toml"
    )
    versions = load("package")["versions"]
    assert len({entry["version"] for entry in versions}) == len(versions)


def test_right_to_left_markup():
    html = right_to_left("# سر `x`\n\n- متن (`--dry-run`)، در 2026-09-15\n\n```text\n`raw`\n```", "fa")
    assert "# \u2067سر `x`\u2069" in html and '<div dir="ltr">\n\n```text\n`raw`\n```\n\n</div>' in html
    block = '<span style="display:inline-block">{}<span dir="ltr">{}</span>{}</span>'.format
    option, date = block("(", "`--dry-run`", ")،"), block("", "2026-09-15", "")
    assert f'- <span style="display:block;text-align:right">متن {option} در {date}</span>' in html


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_contents_say_where_each_section_is_taught(language):
    contents = "".join(cell.source for cell in saved(sources()[0], language).cells)
    for source in sources()[1:]:
        [row] = re.findall(rf"\({source.stem}\.ipynb\) \|(.*)\|", contents)
        sections = saved(source, language).metadata.labkit.get("sections", [])
        assert list(map(int, re.findall(r"\d+", row))) == sections


def test_the_build_deletes_no_notebook_that_was_written_by_hand(tmp_path, monkeypatch):
    (mine := tmp_path / "notebooks/en/mine.ipynb").parent.mkdir(parents=True)
    nbformat.write(nbformat.v4.new_notebook(), mine)
    monkeypatch.setattr(build, "COURSE", tmp_path)
    with pytest.raises(LabkitError, match=r"mine\.ipynb"):
        build.main(["00"])
    assert mine.exists()
