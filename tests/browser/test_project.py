"""Notebook 19, followed in Persian from an empty home, with JupyterLab's own editor and terminal."""

import os
import re
from contextlib import contextmanager

import pytest

from benchmarks import browser
from labkit.study import progress, standing
from tests.graph.library_graphs import DRAWN, RIGHT

ANSWERS = [
    "گره verify وقتی داده کهنه بود خودش فهرست تعطیلی‌ها را عوض می‌کرد و بعد دوباره همان را می‌سنجید.",
    "نیم ساعت؛ سخت‌ترین قسمت تعیین فیلدهای هر گره بود.",
    "هر ماژول را به یک سازنده دادم. چون هر سه ماژول لازم‌اند، استاندارد all را گذاشتم و نه any.",
    "بدون تأخیر کندتر شد، چون ساختن ورک‌تری وقت می‌گیرد؛ با تأخیر مدل چند ثانیه زودتر تمام شد.",
    "نه. بازبین پیامکی را که عضو را تهدید می‌کرد قبول کرد؛ من یک بار رد کردم و بعد تأیید.",
    "بله، چون نمونه داشت. تفاوت کد را هم اضافه می‌کردم.",
    "حالا اول فکر می‌کنم هر گره چه باید بداند و پیش از مقصر دانستن ایجنت، گام‌های اجرا را می‌خوانم.",
    "کاری که چند راه برگشت، بخش‌های کند و مستقل یا انتظار برای انسان دارد؛ اصلاح کوچک با یک حلقه راه می‌افتد.",
]


class Student:
    def __init__(self, tab, expect):
        self.tab, self.page, self.expect = tab, tab.page, expect
        tab.open("fa/19-assignment")
        tab.menu("File", "New", "Terminal")
        self.page.locator(".xterm-screen").wait_for()

    def go_to(self, title):
        self.page.locator("#jp-main-dock-panel .lm-TabBar-tab").filter(has_text=title).click()

    def type(self, command, status=0):
        """The terminal may be drawn on a canvas, so the command's status comes back through a file."""
        (ended := self.tab.server.home / ".status").unlink(missing_ok=True)
        self.go_to("Terminal")
        self.page.locator(".xterm-screen").click()
        self.page.keyboard.type(f'{command}; echo $? > "$LABKIT_HOME/.status"\n')
        self.wait_until(ended, "\n")
        assert int(ended.read_text()) == status, command

    def wait_until(self, file, holds):
        for _ in range(1200):
            if file.exists() and holds in file.read_text("utf-8"):
                return
            self.page.wait_for_timeout(100)
        pytest.fail(f"{file.name} never held {holds!r}")

    def edit(self, name, change):
        self.tab.menu("File", "Open from Path…")
        self.page.locator(".jp-Dialog input").fill(f"assignment/{name}")
        self.page.keyboard.press("Enter")
        self.page.locator(".jp-FileEditor:visible .cm-content").click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(
            change((self.tab.server.home / "assignment" / name).read_text("utf-8"))
        )
        with self.page.expect_response(lambda reply: reply.request.method == "PUT" and name in reply.url):
            self.page.keyboard.press("Control+s")
        self.expect(self.page.locator(".lm-TabBar-tab.jp-mod-dirty").filter(has_text=name)).to_have_count(0)
        self.tab.menu("File", "Close Tab")

    def run_cell(self, text):
        self.go_to("19-assignment")
        cell = self.page.locator(".jp-CodeCell").filter(has_text=text).first
        cell.locator(".cm-content").click()
        self.page.keyboard.press("Control+Enter")
        return cell.locator(".jp-OutputArea")

    def write_graph(self, number):
        self.edit("workflow.toml", lambda _text: next(iter(RIGHT[number].values())))
        self.expect(self.run_cell(f'("check --experiment {number}')).to_contain_text("✓", timeout=90_000)
        self.type('git commit -am "My graph"')

    def decide(self, word, reason=""):
        form = f"\ndecision: {word}\nactor: سارا\nreason: {reason}"
        self.edit("state.md", lambda text: text.replace("\ndecision: \nactor: \nreason: ", form))


@pytest.mark.skipif(os.name == "nt", reason="it types a POSIX shell's commands")
def test_five_of_five_with_a_restart_while_an_approval_waits(chromium, home, expect):
    @contextmanager
    def sitting():
        with browser.serve(home, {"SHELL": "/bin/sh"}) as server:
            tab = browser.Tab(
                server, chromium.new_context(viewport={"width": 1280, "height": 900}).new_page()
            )
            yield Student(tab, expect)
            tab.close()
        assert tab.outside == []

    with sitting() as student:
        student.type("labkit graph init assignment --assignment --lang fa; cd assignment")
        student.edit("drawn.txt", lambda text: text + DRAWN)
        student.type("labkit graph run loop.toml --lang fa")
        student.run_cell("import labkit_graph")
        expect(student.run_cell('labkit_graph("status")')).to_contain_text("if verify stale → refresh")
        for number, branch in enumerate(["p08-explicit-graph", "p08-parallel", "p08-human-in-the-loop"], 1):
            student.type(f"git switch {branch}")
            student.write_graph(number)
            student.type("labkit graph run --lang fa", 3 if number == 3 else 0)

    with sitting() as student:
        student.decide("رد", "لحن پیامک تهدیدآمیز است")
        student.type("cd assignment; labkit graph run --lang fa", 3)
        student.decide("تأیید")
        student.type("labkit graph run --lang fa")
        answers, boxes = iter(ANSWERS), student.run_cell("Answers()").locator("textarea")
        expect(boxes).to_have_count(2)
        for box, name, last in zip(boxes.all(), ("answers.md", "retrospective.md"), (5, 7), strict=True):
            expect(box).to_have_value(re.compile("^##"))
            box.fill(re.sub(r"(?m)^##.*", lambda found: f"{found[0]}\n{next(answers)}", box.input_value()))
            student.wait_until(home / "assignment" / name, ANSWERS[last])
        student.type('labkit graph submit --name "Sara Ahmadi" --lang fa')
    assert standing.project(progress.entries()) == "5 of 5"
    assert "مراجعهٔ بعدی" in (home / "assignment/library/notice.py").read_text("utf-8")
