"""Every message has a translation, and the Persian follows the course's spelling."""

import ast
import re
import tomllib
from collections import Counter
from string import Formatter

import pytest

from labkit.i18n import LANGUAGES, catalogue
from labkit.paths import COURSE

TRANSLATED = [code for code in LANGUAGES if code != "en"]


def messages():
    for path in [*COURSE.glob("labkit/**/*.py"), *COURSE.glob("lab/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("_", "N_"):
                assert not isinstance(node.args[0], ast.JoinedStr), f"{path}: an f-string has no translation"
                if isinstance(node.args[0], ast.Constant):
                    yield node.args[0].value


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@pytest.mark.parametrize("code", TRANSLATED)
def test_the_catalogue_has_every_message_and_no_other(code):
    used, known = set(messages()), set(catalogue(code))
    assert sorted(used - known) == [], "not translated"
    assert sorted(known - used) == [], "no longer used"


@pytest.mark.parametrize("code", TRANSLATED)
def test_a_translation_keeps_its_placeholders(code):
    assert [key for key, text in catalogue(code).items() if placeholders(key) != placeholders(text)] == []


@pytest.mark.parametrize("code", TRANSLATED)
def test_a_message_is_translated_once(code):
    files = (COURSE / "labkit/locale" / code).glob("*.toml")
    counts = Counter(key for path in files for key in tomllib.loads(path.read_text(encoding="utf-8")))
    assert [key for key, count in counts.items() if count > 1] == []


def test_persian_has_its_own_letters_and_its_non_joiners():
    patterns = ["labkit/locale/fa/*", "notebooks/source/*", "assessment/**/*.toml", "docs/*.md", "README*"]
    mistake = re.compile(r"[\u064a\u0643]|(?<![\w\u200c])ن?می [آ-ی]|[آ-ی] (?:ها|های|هایی|ترین)(?![\w\u200c])")
    found = [
        f"{path.name}: {line[max(0, match.start() - 15) : match.end() + 15]}"
        for pattern in patterns
        for path in COURSE.glob(pattern)
        for line in path.read_text(encoding="utf-8").splitlines()
        if (match := mistake.search(line))
    ]
    assert found == []
