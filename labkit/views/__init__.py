"""All that draws. Importing it teaches a notebook to draw cases, verdicts, ledgers and feedback."""

from labkit.views.canon.chain import ChainBoard, rulings
from labkit.views.canon.claims import claims
from labkit.views.canon.plots import plot_gates, plot_timeline
from labkit.views.canon.verdicts import refused, rules, show_rows, table
from labkit.views.canon.widgets import DateSlider, GateBoard
from labkit.views.page import Page, records
from labkit.views.study.assessment import Question
from labkit.views.study.drills import Drills
from labkit.views.study.progress import HandInForm, Progress, Standing

__all__ = [
    "ChainBoard",
    "DateSlider",
    "Drills",
    "GateBoard",
    "HandInForm",
    "Page",
    "Progress",
    "Question",
    "Standing",
    "claims",
    "plot_gates",
    "plot_timeline",
    "records",
    "refused",
    "rules",
    "rulings",
    "show_rows",
    "table",
]
