"""A student types, meets each mishap, and comes back."""

import json
import re
from datetime import timedelta, timezone

from benchmarks import browser
from labkit.files.writing import write_whole
from labkit.i18n import _
from labkit.study import assessment, drafts, progress, standing

[ASSESSMENT] = [chapter.name for chapter in standing.chapters() if chapter.questions]


def run_question(tab):
    return tab.run_cell('Question("Q1")').locator("textarea")


def test_no_mishap_loses_a_character(chromium, tab, language, expect):
    typed = ""

    def write(text):
        nonlocal typed
        expect(box).to_have_value(typed)
        box.press("Control+End")
        box.press_sequentially(text)
        typed += text

    def status():
        return tab.page.locator(".labkit-box [role=status]").first

    tab.open(f"{language}/{ASSESSMENT}")
    box = run_question(tab)
    write("Scope و Lifetime دو چیز جدا هستند.")
    tab.page.get_by_label(_("I used {aid}", aid=_("an AI"))).check()
    expect(box).to_have_attribute("dir", "rtl")
    expect(status()).to_have_text(_("Saved."))
    tab.saved()

    write(" بارگذاری")
    tab.page.reload()
    tab.wait_for_kernel()
    expect(
        tab.page.locator(".jp-OutputArea").filter(has_text=_("Run this cell to use the controls."))
    ).to_be_visible()
    box = run_question(tab)

    tab.restart()
    write(" کرنل مرده")
    expect(status()).to_have_class("saved")
    write(" و تب بسته")
    context = chromium.new_context()  # another browser, which has kept nothing
    tab.page.goto("about:blank")
    tab = browser.Tab(tab.server, context.new_page())
    tab.open(f"{language}/{ASSESSMENT}")
    box = run_question(tab)

    expect(box).to_have_value(typed)
    tab.page.keyboard.press("b")
    tab.page.keyboard.press("Enter")
    tab.page.keyboard.insert_text("import time; time.sleep(2)")
    tab.page.keyboard.press("Control+Enter")
    write(" کرنل مشغول")
    tab.run_all()
    box = tab.widget().locator("textarea")
    expect(box).to_have_value(typed)
    expect(tab.widget().get_by_label(_("I used {aid}", aid=_("an AI")))).to_be_checked()

    other = browser.Tab(tab.server, context.new_page())
    other.open(f"{'fa' if language == 'en' else 'en'}/{ASSESSMENT}")
    expect(second := run_question(other)).to_have_value(typed)
    second.fill(typed := f"{typed} تب دوم")
    expect(other.page.locator(".labkit-box [role=status]")).to_have_class("saved")
    tab.page.bring_to_front()
    box.click()
    write(" پایان")
    tab.widget().get_by_role("button", name=_("Commit my answer")).click()
    expect(tab.widget().get_by_role("button", name=_("Got it"))).to_be_visible()
    [attempt] = assessment.work(progress.entries())["Q1"].attempts
    assert (attempt.answer.data["text"], attempt.answer.data["aids"]) == (typed, ["ai"])
    assert tab.page.evaluate("Object.keys(localStorage).filter(key => key.startsWith('labkit'))") == []
    context.close()


def test_what_is_typed_after_the_server_stopped_is_there_at_the_next_start(chromium, expect, home):
    context, typed = chromium.new_context(), "بعد از بسته‌شدن سرور"
    with browser.serve(home, {}) as server:
        (tab := browser.Tab(server, context.new_page())).open(f"fa/{ASSESSMENT}")
        expect(box := run_question(tab)).to_be_visible()
    box.fill(typed)
    expect(tab.page.locator(".labkit-box [role=status]")).to_have_class("noted")
    tab.page.close()
    with browser.serve(home, {}) as server:
        (tab := browser.Tab(server, context.new_page())).open(f"fa/{ASSESSMENT}")
        expect(run_question(tab)).to_have_value(typed)
        expect(tab.page.locator(".labkit-box [role=status]")).to_have_class("saved")
        tab.close()
    assert drafts.latest("Q1") == typed


def test_a_file_keeps_an_editors_change_and_what_is_typed_after_the_kernel_died(tab, expect, home):
    tab.open("en/19-assignment")
    box, path = tab.run_cell("Answers()").locator("textarea").first, home / "assignment/answers.md"
    expect(box).not_to_be_empty()
    blank = box.input_value()
    box.click()
    write_whole(path, blank.replace("?\n", "?\nfrom an editor", 1).encode())
    box.press("Control+End")
    box.press_sequentially("typed")
    expect(box).to_have_value(re.compile("from an editor.*typed", re.DOTALL))
    tab.restart()
    box.press("Control+End")
    box.press_sequentially("later")
    expect(tab.page.locator(".labkit-box [role=status]").first).to_have_class("saved")
    assert path.read_text(encoding="utf-8").strip() == box.input_value().strip()


def test_the_next_day_opens_on_what_is_due_in_the_language_last_used(chromium, language, expect, home):
    """The server's clock is moved a day by the time zone: from UTC-12 to UTC+12."""
    today = progress.now().astimezone(timezone(timedelta(hours=-12)))
    for got_it in (False, True):  # which makes it due tomorrow
        assessment.mark(assessment.commit("Q5", 0, f"{got_it}", [], today), [], got_it, today)
    (home / ".language").write_text("fa" if language == "en" else "en")
    for zone, due in (("AAA+12", 0), ("BBB-12", 1)):
        with browser.serve(home, {"TZ": zone}) as server:
            tab = browser.Tab(server, chromium.new_context().new_page())
            tab.page.goto(f"{server.address}/?token={server.token}")
            if not due:
                with tab.page.expect_request(lambda sent: in_front(sent, language)):
                    tab.page.locator(f'a[href*="{language}/00-"]').first.click()
            shown = tab.page.locator(".jp-OutputArea:visible").first
            expect(shown).to_contain_text(_("Due for review: {count}", count=due))
            if due:
                shown.get_by_role("link", name="Q5").click()
                expect(tab.page.get_by_role("heading", name="Q5")).to_be_in_viewport()
            tab.close()


def in_front(request, language):
    """Whether JupyterLab is storing a layout with this language's notebook in front."""
    layout = json.dumps(request.post_data_json) if "/workspaces/" in request.url else ""
    return f'"current": "notebook:notebooks/{language}/' in layout
