"""The student's own words: the drawing of the loop, and the answers to the project's questions.

These files are kept out of commits, so they stay in the folder on every branch. One that was committed all
the same is read from its branch.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest

from labkit import content
from labkit.errors import BadInput, not_one_of
from labkit.files.reading import read_text
from labkit.files.writing import write_whole
from labkit.graph.git.repository import Repository, git
from labkit.graph.spec.rules import END, Rule
from labkit.graph.spec.words import Outcome, Role
from labkit.graph.spec.workflow import read_rules
from labkit.i18n import _, pick
from labkit.project08.generated import MAX_FILE
from labkit.text import fold
from labkit.walk import reach

DRAWN, ANSWERS, RETROSPECTIVE = "drawn.txt", "answers.md", "retrospective.md"
GRAPH, SUBMISSION = "graph.md", "submission"
FIRST_DRAWING = "first-drawing.txt"  # in the repository's store


@dataclass(frozen=True)
class OpenQuestion:
    """A question in `file` that a `deliverable` needs answered, in `words` different words or more."""

    id: str
    file: str
    deliverable: str
    words: int
    text: Mapping[str, str]

    def own_words(self, answer: str) -> int:
        """How many different words an answer has that the question has not."""
        return len(words_in(answer) - words_in(" ".join(self.text.values())))


def questions() -> list[OpenQuestion]:
    return [OpenQuestion(key, **entry) for key, entry in content.load("deliverables")["questions"].items()]


def words_in(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", fold(text)))


def on_disk(repo: Repository, name: str) -> str:
    """A file of the checkout, or nothing."""
    return read_text(repo.root / name, MAX_FILE) if (repo.root / name).is_file() else ""


def committed(repo: Repository, branch: str, name: str) -> str:
    """A file as a branch holds it, or nothing."""
    text = git(repo.root, "cat-file", "blob", f"refs/heads/{branch}:{name}", may_fail=True)
    return (
        text and text.encode(errors="surrogateescape").decode("utf-8-sig", "replace").replace("\r", "") + "\n"
    )


def versions(repo: Repository, name: str) -> list[str]:
    """Each different text of a file: the one on disk, then those that the experiments' branches hold."""
    texts = [on_disk(repo, name), *(committed(repo, branch, name) for branch in repo.branches("p08-*"))]
    return list(dict.fromkeys(filter(None, texts)))


def template(name: str) -> str:
    """A file of questions, with no answer in it."""
    return "".join(f"## {pick(question.text)}\n\n\n" for question in questions() if question.file == name)


def add_templates(repo: Repository, steps: Sequence[str], *, answers: bool) -> None:
    """Make the files that are the student's to write, where they are missing. `steps` are the loop's."""
    lines = [_("Write the rules that you think the loop follows, one a line, with no # in front.")]
    lines += [_("Its steps:") + " " + ", ".join(steps)] * bool(steps)
    templates = {DRAWN: "".join(f"# {line}\n" for line in [*lines, "if verify failed -> implement"])}
    templates |= {name: template(name) for name in (RETROSPECTIVE, *[ANSWERS] * answers)}
    for name, text in templates.items():
        if not (repo.root / name).exists() and not versions(repo, name):
            write_whole(repo.root / name, text.encode())
    for name in (*templates, GRAPH, "graph.old*.md"):
        # git overwrites an ignored file without asking, on a switch to a branch that holds one of its name.
        if not any(committed(repo, branch, name) for branch in repo.branches("p08-*")):
            repo.ignore(name)


def answers_in(text: str) -> dict[str, str]:
    """What follows each question in a text, up to the next one. It may begin on the question's own line.

    A question is known by its letters alone, since an editor may wrap it, or change its spaces and marks.
    """
    asked = {
        "".join(map(_letters, wording)): each.id for each in questions() for wording in each.text.values()
    }
    places = [place for place, typed in enumerate(text) for _letter in _letters(typed)]
    marks = list(re.finditer("|".join(asked), "".join(map(_letters, text))))
    found: dict[str, str] = {}
    for mark, following in zip_longest(marks, marks[1:]):
        answer = text[places[mark.end() - 1] + 1 : places[following.start()] if following else None]
        answer = answer.lstrip("?؟.*_").rstrip("#*_ \t")  # the marks around a question
        found[asked[mark[0]]] = f"{found.get(asked[mark[0]], '')}\n{answer}".strip()
    return found


@cache
def _letters(character: str) -> str:
    return "".join(filter(str.isalnum, fold(character)))


def is_written(text: str) -> bool:
    """Whether a file of questions holds anything but the questions."""
    asked = " ".join(wording for question in questions() for wording in question.text.values())
    return bool(words_in(text) - words_in(asked))


def rule_lines(text: str) -> list[str]:
    """The lines of a drawing that are neither empty nor comments."""
    return [line for line in text.splitlines() if fold(line)[:1] not in ("", "#")]


def drawing_in(text: str, steps: Sequence[str] | None = None) -> tuple[Rule, ...]:
    """The rules of a drawing. Given a loop's `steps`, one that could not be a picture of it is refused."""
    try:
        if (rules := read_rules(text)) and steps is not None:
            _refuse_no_loop(rules, steps)
        return rules
    except BadInput as error:
        raise error.at(f"`{DRAWN}`") from None


def _refuse_no_loop(rules: Sequence[Rule], steps: Sequence[str]) -> None:
    known = (*steps, Role.MERGE, END)
    for rule in rules:
        for name in (name for name in (rule.source, *rule.targets) if steps and name not in known):
            raise BadInput(not_one_of(name, known), f"`{rule}`")
    for outcome in (Outcome.PASSED, Outcome.FAILED) if steps else ():
        if not any((rule.source, rule.outcome) == (Role.VERIFY, outcome) for rule in rules):
            raise BadInput(_("It needs a rule that begins with `{start}`.", start=f"if verify {outcome}"))
    start = steps[0] if steps else rules[0].source
    reached = reach([start], lambda name: [t for rule in rules if rule.source == name for t in rule.targets])
    if {Role.MERGE, END}.isdisjoint(reached):
        raise BadInput(_("It has no path from `{start}` to `end`.", start=start))
