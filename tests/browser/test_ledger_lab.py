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
        self.enter("echo")

    def heard(self, frame):
        self.text += frame if isinstance(frame, str) and frame.startswith('["stdout"') else ""

    def enter(self, line):
        """Type a line, and return its exit status and its output."""
        self.text = ""
        self.page.locator(".jp-Terminal .xterm-screen").click()
        self.page.keyboard.type(f"{line}\necho status=$?\n")
        for _ in range(900):
            if found := re.search(r"status=(\d+)", self.text):
                return int(found[1]), self.text
            self.page.wait_for_timeout(100)
        raise AssertionError(self.text)


def write(page, text):
    """Replace the text of the open editor, and save it."""
    page.locator(".jp-FileEditor .cm-content:visible").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)
    with page.expect_response(lambda reply: reply.request.method == "PUT" and "/contents/" in reply.url):
        page.keyboard.press("Control+s")


def test_the_terminal_steps_fail_a_wrong_evaluator_and_pass_the_students_ledger(tab, home):
    tab.open("en/08-lab")
    tab.page.get_by_role("link", name="evaluator.py").click()
    write(tab.page, "def evaluate(case):\n    return 'CANONICAL'\n")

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

    files = tab.page.locator(".jp-DirListing-content")
    tab.page.locator(".jp-BreadCrumbs-home").click()
    for folder in (*EVALUATOR.parent.parts, "fixtures"):
        files.get_by_text(folder, exact=True).dblclick()
    files.get_by_text("cases.json", exact=True).click(button="right")
    for label in ("Open With", "Editor"):
        tab.page.locator(".lm-Menu-itemLabel").get_by_text(label, exact=True).click()
    evidence = (home / EVALUATOR).parent / "fixtures/cases.json"
    write(tab.page, evidence.read_text().replace("The shop pays", "The shop paid"))
    tab.page.locator(".lm-TabBar-tab .lm-TabBar-tabIcon [data-icon='ui-components:terminal']").click()
    status, out = terminal.enter("python run_checks.py")
    assert status == 1 and "`provenance` is `NO`" in out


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
