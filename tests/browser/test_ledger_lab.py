"""Notebook 08's steps, and a link in a check's feedback, in a real JupyterLab."""

import re

from labkit.paths import COURSE
from labkit.study import pieces
from labkit.study.headings import heading
from labkit.study.own_ledger import EVALUATOR, write_ledger

STEPS = re.search(r"```text\n(.*?)```", (COURSE / "notebooks/source/08-lab.md").read_text("utf-8"), re.S)[1]


class Terminal:
    """A terminal opened from the menu. It is drawn on a canvas, so its text is read off the wire."""

    def __init__(self, tab):
        self.page, self.text = tab.page, ""
        self.page.on("websocket", lambda socket: socket.on("framereceived", self.heard))
        tab.menu("File", "New", "Terminal")
        self.page.locator(".jp-Terminal .xterm-screen").click()
        self.enter("echo")

    def heard(self, frame):
        self.text += frame if isinstance(frame, str) and frame.startswith('["stdout"') else ""

    def enter(self, line):
        """Type a line, and return its exit status and its output."""
        self.text = ""
        self.page.keyboard.type(f"{line}\necho status=$?\n")
        for _ in range(900):
            if found := re.search(r"status=(\d+)", self.text):
                return int(found[1]), self.text
            self.page.wait_for_timeout(100)
        raise AssertionError(self.text)


def test_the_terminal_steps_fail_a_wrong_evaluator_and_pass_the_students_ledger(tab, home):
    tab.open("en/08-lab")
    tab.page.get_by_role("link", name="evaluator.py").click()
    tab.page.locator(".jp-FileEditor .cm-content").click()
    tab.page.keyboard.press("Control+a")
    tab.page.keyboard.insert_text("def evaluate(case):\n    return 'CANONICAL'\n")
    with tab.page.expect_response(lambda reply: reply.request.method == "PUT" and "/contents/" in reply.url):
        tab.page.keyboard.press("Control+s")

    terminal = Terminal(tab)
    results = [terminal.enter(line) for line in STEPS.splitlines()]
    assert [status for status, _out in results] == [0, 0, 1, 1]
    assert str(home / EVALUATOR) in results[-1][1] and "2 of 8" in results[-1][1]

    (home / EVALUATOR).unlink()
    for task in pieces.all_pieces():
        pieces.keep(task, task.solution)
    write_ledger()
    results = [terminal.enter(line) for line in STEPS.splitlines()[1:]]
    assert [status for status, _out in results] == [0, 0, 0] and "15120 of 15120" in results[-1][1]


def test_a_wrong_answer_links_to_the_heading_that_teaches_it(tab, language, expect):
    tab.open(f"{language}/07-handoff")
    cell = tab.page.locator(".jp-CodeCell .cm-content").first
    cell.click()
    tab.page.keyboard.press("Control+End")
    tab.page.keyboard.insert_text(
        "\nimport labkit.views, labkit.study\nlabkit.study.check('resolved-draft', 'CANONICAL')"
    )
    tab.page.keyboard.press("Control+Enter")
    title = heading(8).titles[language]
    tab.page.locator(".jp-OutputArea").get_by_role("link", name=title).click()
    expect(tab.page.get_by_role("heading", name=title)).to_be_in_viewport()
