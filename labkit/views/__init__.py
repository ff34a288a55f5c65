"""All that draws. Importing it teaches a notebook to draw cases, verdicts, ledgers and feedback."""

from labkit.views.assessment import Question
from labkit.views.canon import events, frame, refused, rules, table
from labkit.views.canon_plots import plot_gates, plot_timeline
from labkit.views.canon_widgets import DateSlider, GateBoard
from labkit.views.chain import ChainBoard, rulings
from labkit.views.claims import claims
from labkit.views.page import Page, records
from labkit.views.practice import Drills
from labkit.views.progress import HandIn, Progress, Standing

__all__ = [
    "ChainBoard",
    "DateSlider",
    "Drills",
    "GateBoard",
    "HandIn",
    "Page",
    "Progress",
    "Question",
    "Standing",
    "claims",
    "events",
    "frame",
    "plot_gates",
    "plot_timeline",
    "records",
    "refused",
    "rules",
    "rulings",
    "table",
]
