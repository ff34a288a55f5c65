"""From a click in Chromium until its result is painted."""

from collections.abc import Iterator
from random import random
from statistics import median
from typing import Any

import nbformat
from nbformat import v4

from benchmarks import browser
from benchmarks.timing import Row
from labkit.paths import home

_CELLS = [
    """from labkit import set_language
from labkit.canon.story import shop
from labkit.chain import Message
from labkit.views import *
from ipywidgets import Button, Label, VBox
set_language("fa")
button, label = Button(description="go"), Label("0")
button.on_click(lambda _: setattr(label, "value", str(int(label.value) + 1)))
VBox([button, label]).add_class("labkit")""",
    "GateBoard()",
    "DateSlider(shop())",
    "Drills()",
    "Question('Q2')",
    "ChainBoard({'a': Message('user', 'x')})",
    "Progress()",
    "Standing()",
    "HandInForm()",
]

# Acts on a control, and gives the milliseconds until the widget's text has changed and been painted.
# `refill` is a click that first empties its result.
_TIMED = """(control, act) => new Promise((done, fail) => {
    setTimeout(() => fail(new Error('the widget did not change')), 10000);
    const widget = control.closest('.labkit');
    const texts = () => widget.querySelectorAll('.widget-html-content, div.widget-label, .jp-OutputArea');
    const shown = () => [...texts()].map(node => node.textContent).join();
    let before = shown();
    const start = performance.now();
    const watcher = new MutationObserver(() => {
        if (act === 'refill' && shown().length < before.length) before = shown();
        if (shown() === before) return;
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    });
    watcher.observe(widget, {subtree: true, childList: true, characterData: true});
    if (act === 'click' || act === 'refill') control.click();
    else if (act === 'choose') {
        control.selectedIndex = (control.selectedIndex + 1) % control.length;
        control.dispatchEvent(new Event('change', {bubbles: true}));
    } else control.dispatchEvent(new KeyboardEvent('keydown', {key: act, bubbles: true}));
})"""


def rows() -> Iterator[Row]:
    if reason := browser.missing():
        raise SystemExit(reason)
    (folder := home() / "clicks" / "notebooks").mkdir(parents=True)
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        v4.new_notebook(cells=list(map(v4.new_code_cell, _CELLS)), metadata=kernel), folder / "clicks.ipynb"
    )
    with browser.serve(folder.parent, {}) as server, browser.chromium() as chromium:
        tab = browser.Tab(server, chromium.new_context(viewport={"width": 1280, "height": 4000}).new_page())
        tab.open("clicks")
        tab.run_all()
        samples: dict[str, list[float]] = {}

        def time(name: str, control: Any, act: str = "click") -> None:
            tab.page.wait_for_timeout(100 + 50 * random())  # so that clicks fall anywhere within a frame
            samples.setdefault(name, []).append(control.evaluate(_TIMED, act) / 1000)

        tab.widget(8).locator("input").fill("سارا")
        for turn in range(21):
            time("", tab.widget(0).locator("button"))
            time("flip a gate", tab.widget(1).locator("select").first, "choose")
            time("move the date slider", tab.widget(2).get_by_role("slider"), "ArrowRight")
            time("answer a drill", tab.widget(3).locator("button").first)
            time("next drill", tab.widget(3).locator("button").last)
            tab.widget(4).locator("textarea").fill("پاسخ " * 100)
            tab.widget(4).locator("textarea").blur()
            time("commit an answer", tab.widget(4).locator("button.mod-primary"))
            tab.widget(4).get_by_role("checkbox").first.set_checked(turn % 2 == 0)
            time("mark an answer", tab.widget(4).locator("button.mod-warning"))
            time("refresh the progress", tab.widget(6).locator("button"))
            time("refresh the rubric", tab.widget(7).locator("button"))
            time("export the hand-in", tab.widget(8).locator("button"), "refill")
            time("another variant", tab.widget(4).locator("button:visible").last)
            time("change a role in the chain", tab.widget(5).locator("select"), "choose")
        plain = median(samples.pop(""))
        for name, times in samples.items():
            yield Row(f"click: {name}", "a button that sets a label", median(times), plain, at_most=2)
