"""Tables lose nothing, and a plot's words stay inside its picture."""

import pandas as pd
import pytest

from labkit import set_language
from labkit.canon import fixtures
from labkit.canon.story import shop
from labkit.views import picture, plot_gates, plot_timeline, records, table
from labkit.views.graph.by_hand import plot_seconds
from labkit.views.trials import plot_trials


def test_a_value_stands_under_its_own_key():
    assert repr(records([{"a": 1, "b": 2}, {"c": 5, "b": 4, "a": 3}])) == "a | b | c\n1 | 2 | \n3 | 4 | 5"


def test_a_named_index_is_a_column():
    frame = pd.DataFrame({"id": ["x"], "n": [1]})
    assert repr(table(frame.set_index("id"))) == repr(table(frame)) == "id | n\nx | 1"


@pytest.mark.parametrize("language", ["en", "fa"])
def test_no_label_is_cut_off(language, monkeypatch):
    set_language(language)
    figures = []
    monkeypatch.setattr(picture.Picture, "__init__", lambda self, plot, text: figures.append(plot.figure))
    plot_trials(), plot_gates(fixtures()), plot_timeline(shop()), plot_seconds({"a": (1, 2)}, "recorded")
    assert len(figures) == 4
    for figure in figures:
        assert all(figure.bbox_inches.contains(*corner) for corner in figure.get_tightbbox().corners())
