from labkit.canon import State
from labkit.canon.answers import is_right
from labkit.i18n import _
from labkit.study import drills, progress


def test_a_reason_stands_above_the_next_button_and_its_link_opens_a_notebook(tab, language, expect):
    tab.open(f"{language}/11-drills")
    tab.run_all()
    widget, case = tab.widget(), drills.next_drill([], 26).case
    onward = widget.get_by_role("button", name=_("Next story"))
    expect(onward).to_be_disabled()
    widget.get_by_role("button", name=next(state for state in State if not is_right(case, state))).click()
    expect(onward).to_be_enabled()
    assert widget.get_by_role("link").bounding_box()["y"] < onward.bounding_box()["y"]
    widget.get_by_role("link").click()
    tabs = tab.page.locator("#jp-main-dock-panel .lm-TabBar-tab", has_text=".ipynb")
    expect(tabs).to_have_count(2)
    tabs.filter(has_text="11-drills").click()
    onward.click()
    right = drills.next_drill(progress.entries(), 26).case
    expect(onward).to_be_disabled()
    widget.get_by_role("button", name=next(state for state in State if is_right(right, state))).click()
    expect(widget).to_contain_text(_("Right in a row: {streak} of {goal}", streak=1, goal=10))
