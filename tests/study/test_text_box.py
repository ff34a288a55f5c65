"""The kernel's half of the text box, sent what the browser sends."""

import pytest

from labkit.study import progress
from labkit.text import writing_direction
from labkit.views.live import Live
from labkit.views.page import Page


def edit(box, text, sitting, number):
    box.receive({"text": text, "aids": [], "details": {}, "sitting": sitting, "edit": number})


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


def test_a_file_that_was_edited_elsewhere_is_not_lost(home):
    box = Live(Page()).file_box(path := home / "project/notes.md", "template")
    assert box.value == "template" and not path.exists()
    edit(box, "typed", "tab", 1)
    path.write_text("from an editor")
    edit(box, "typed on", "tab", 2)
    box.reload()
    assert (path.read_text(), box.shown["others"]) == ("typed on", ["from an editor"])


@pytest.mark.parametrize(
    ("text", "direction"),
    [("Scope و Lifetime جدا هستند", "rtl"), ("The word گره means a node here", "ltr"), ("14", "ltr")],
)
def test_direction(text, direction):
    assert writing_direction(text) == direction
