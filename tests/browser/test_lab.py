"""The course in real JupyterLab, in both languages."""

import json
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from labkit.course import copies
from labkit.i18n import _
from labkit.study import progress


def texts(notebook):
    """Each cell's outputs as text. A stream may arrive in pieces."""
    return [
        "".join(
            "".join(out.get("data", {}).get("text/plain", out.get("text", out.get("ename"))))
            for out in cell["outputs"]
        )
        for cell in notebook["cells"]
        if cell["cell_type"] == "code" and cell["source"]
    ]


def showing(widget, language):
    """The notebook that has this widget."""
    path = next(
        path for path in copies.notebooks(language) if f"{widget}(" in path.read_text(encoding="utf-8")
    )
    return f"{language}/{path.stem}"


def click(widget, label):
    widget.get_by_role("button", name=_(label), exact=True).click()


def test_run_all_reproduces_every_notebook(tab, language):
    for path in copies.notebooks(language):
        tab.open(f"{language}/{path.stem}")
        tab.run_all()
        assert texts(tab.saved()) == texts(json.loads(path.read_bytes())), path.name
        tab.shut_down_kernels()
    assert not progress.path().exists()


def test_the_first_page(tab, expect):
    with pytest.raises(HTTPError, match="403"):
        urlopen(f"{tab.server.address}/api/contents")
    tab.page.goto(f"{tab.server.address}/?token={tab.server.token}")
    expect(tab.page.get_by_role("heading", name="از اینجا شروع کنید")).to_be_visible()
    tab.wait_for_kernel()
    expect(tab.page.locator(".Toastify__toast, .jp-cell-toolbar")).to_have_count(0)
    expect(tab.page.locator(".jp-OutputArea-output")).to_have_count(1)
    expect(tab.page.locator(".jp-OutputArea-output")).to_contain_text("خوش آمدید")
    expect(tab.page.locator(".jp-RenderedMarkdown").get_by_text("هر بار که دوره را باز کنید")).to_have_css(
        "text-align", "right"
    )


def test_the_canon_widgets_by_keyboard_in_a_narrow_dark_window(tab, language, expect):
    tab.open(showing("GateBoard", language))
    tab.menu("Settings", "Theme", "JupyterLab Dark")
    expect(tab.page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    board = tab.run_cell("GateBoard(")
    tab.page.set_viewport_size({"width": 760, "height": 900})
    board.get_by_label("authority").focus()
    for key in ("Space", "ArrowUp", "Enter"):  # JupyterLab keeps the arrow keys while the menu is closed
        tab.page.keyboard.press(key, delay=200)
    expect(board.get_by_text("SESSION_LOCAL", exact=True)).to_have_css("color", "rgb(26, 26, 26)")
    for field, value in {
        "scope": "WORKSPACE",
        "lifetime": "DURABLE",
        "conflict": "RESOLVED",
        "promotion": "APPROVED",
    }.items():
        board.get_by_label(field).select_option(value)
    expect(board).to_contain_text(_("Every gate passes."))
    expect(board).to_have_css("direction", "rtl" if language == "fa" else "ltr")
    assert board.evaluate("node => node.scrollWidth <= node.clientWidth")

    tab.open(showing("DateSlider", language))
    history = tab.run_cell("DateSlider(")
    expect(history).to_contain_text("DEPRECATED")
    for day in range(20, 13, -1):
        history.get_by_role("slider").press("ArrowRight" if language == "fa" else "ArrowLeft")
        expect(history.locator("strong")).to_contain_text(f"2026-09-{day}")
    expect(history).not_to_contain_text("DEPRECATED")


def test_the_chain(tab, language, expect):
    tab.open(f"{language}/10-chain-of-authority")
    tab.run_all()
    expect(tab.widget().get_by_text("✓")).to_have_count(2)
    tab.widget().get_by_role("checkbox").first.check()
    expect(tab.widget().get_by_text("✓")).to_have_count(1)


def test_from_an_answer_to_the_class_report(tab, language, expect, labkit, home):
    answer, name = "پاسخِ من: نیم‌فاصله، <b>Canon</b> و $x$", "دانشجوی آزمایشی"
    tab.open(f"{language}/12-assessment")
    tab.run_all()
    tab.widget(1).locator("textarea").fill("پیش‌نویس")
    tab.widget(0).locator("textarea").press_sequentially(answer)
    click(tab.widget(0), "Commit my answer")
    expect(tab.widget(0).get_by_role("checkbox")).to_have_count(1)
    tab.widget(0).get_by_role("checkbox").check()
    click(tab.widget(0), "Needs review")
    expect(tab.widget(0)).to_contain_text(_("Answer another variant"))

    tab.restart()
    tab.run_all()
    expect(tab.widget(0)).to_contain_text(answer)
    expect(tab.widget(1).locator("textarea")).to_have_value("پیش‌نویس")
    expect(tab.widget(7)).to_contain_text(_("due now"))
    click(tab.widget(8), "Export")
    expect(tab.widget(8)).to_contain_text(_("That did not work"))
    tab.widget(8).get_by_role("textbox").fill(name)
    click(tab.widget(8), "Export")
    expect(tab.widget(8)).to_contain_text(".labkit.json")

    (folder := home / "class").mkdir()
    next(home.glob("*.labkit.json")).rename(folder / "one.json")
    assert labkit("report", folder, "-o", folder / "report.html")[0] == 0
    report = tab.page.context.new_page()
    report.goto((folder / "report.html").as_uri())
    expect(report.get_by_role("row", name=name).first).to_contain_text(_("needs review"))
    report.get_by_role("link", name=name).first.click()
    expect(report.get_by_text(answer).last).to_be_visible()


def test_a_terminal_from_the_menu_checks_the_students_own_evaluator(tab, home):
    [lab] = home.glob("lab/*/learner")
    (lab / "evaluator.py").write_text('def evaluate(case):\n    return "CANONICAL"\n')
    tab.open("en/00-start-here")
    tab.menu("File", "New", "Terminal")
    tab.page.locator(".xterm-screen").click()
    for line in (
        f"cd {lab.relative_to(home).as_posix()}",
        "python run_checks.py --all > checked; echo exit $? >> checked",
        "labkit review > one; python -m labkit review > other; exit",
    ):
        tab.page.keyboard.type(f"{line}\n")
    tab.page.locator(".jp-Terminal").wait_for(state="detached")
    checked, one, other = ((lab / name).read_text(encoding="utf-8") for name in ("checked", "one", "other"))
    assert "2 of 8" in checked and checked.endswith("exit 1\n") and "Q1" in one and one == other
