"""The kernel's half of the text box, sent what the browser sends."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from labkit.study import drafts, progress
from labkit.text import writing_direction
from labkit.views.live import Live
from labkit.views.page import Page


def edit(box, text, sitting, number, base=None):
    box.receive({"text": text, "aids": [], "details": {}, "sitting": sitting, "edit": number, "base": base})


def stored():
    return [entry.data["text"] for entry in progress.entries()]


def test_a_sitting_keeps_its_latest_text_and_what_a_slip_wiped():
    box, long = Live(Page()).text_box("note"), "a long thought " * 9
    for number, text in enumerate(["a", "a long", long, "x", "xy"], 1):
        edit(box, text, "tab", number)
    edit(box, "a long", "tab", 2)  # a late copy, from the browser's own notes
    assert stored() == [long, "xy"] and box.value == "xy"


def test_two_tabs_keep_both_texts():
    one, stale = (Live(Page()).text_box("note") for _ in range(2))
    edit(one, "first tab", "one", 1)
    edit(stale, "second tab", "stale", 1)
    one.receive({})
    assert (one.value, one.shown["others"]) == ("second tab", ["first tab"])


FORM = "## One\n{}\n\n\n## Two\n{}\n"


def test_what_an_editor_writes_while_the_student_types_stays_in_the_file(home):
    blank, path = FORM.format("", ""), home / "project/notes.md"
    box = Live(Page()).text_box("project/notes.md", template=blank)
    assert box.value == blank and not path.exists()
    edit(box, FORM.format("typed", ""), "tab", 1, blank)
    path.write_text(FORM.format("typed", "from an editor"))
    edit(box, FORM.format("typed on", ""), "tab", 2, blank)
    edit(box, FORM.format("typed on and on", ""), "tab", 3, blank)
    assert path.read_text() == box.value == FORM.format("typed on and on", "from an editor")


def test_text_that_a_browser_kept_does_not_undo_a_later_edit(tmp_path):
    (path := tmp_path / "notes.md").write_text(FORM.format("editor", "editor too"))
    box = Live(Page()).text_box(path.as_posix(), template="")
    edit(box, FORM.format("browser", ""), "yesterday", 1, FORM.format("", ""))
    assert path.read_text() == box.value == FORM.format("browser\neditor", "editor too")


def test_an_edit_that_the_server_stored_first_still_reaches_the_boxes_buttons(home):
    box = Live(Page()).text_box("notes.md", template="")
    for number, text in enumerate(["a", "ab"], 1):
        drafts.save("notes.md", text, progress.now(), template="", sitting="tab", edit=number)
    for number, text in enumerate(["a", "ab"], 1):
        edit(box, text, "tab", number)
    assert (box.value, stored(), (home / "notes.md").read_text()) == ("ab", ["ab"], "ab")


def test_the_server_and_the_kernel_may_store_at_once(home):
    def type_all(_writer):
        for number in range(1, 30):
            drafts.save("notes.md", "x" * number, progress.now(), template="", sitting="tab", edit=number)

    with ThreadPoolExecutor() as writers:
        list(writers.map(type_all, range(2)))
    assert stored() == ["x" * 29] == [(home / "notes.md").read_text()]


@pytest.mark.parametrize(
    ("text", "direction"),
    [("Scope و Lifetime جدا هستند", "rtl"), ("The word گره means a node here", "ltr"), ("14", "ltr")],
)
def test_direction(text, direction):
    assert writing_direction(text) == direction
