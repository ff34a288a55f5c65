"""Stepping through a run."""

from labkit.graph import Run
from labkit.i18n import _
from labkit.views.graph.workflows import Diagram, run_view
from labkit.views.live import Live
from labkit.views.page import Page, paragraph, strong


class StepThrough(Live):
    """One step at a time, on the diagram. Each picture is drawn once, and a click chooses among them."""

    def __init__(self, run: Run) -> None:
        super().__init__(run_view(run))
        self.steps, self.position, self.nodes = run.steps, 0, list(run.workflow.nodes)
        outputs = [
            {"output_type": "display_data", "data": Diagram(run.workflow, [node]).data, "metadata": {}}
            for node in self.nodes
        ]
        self.pictures = [
            self.w.Output(outputs=(output,), layout={"display": "none"}).add_class("labkit-code")
            for output in outputs
        ]
        self.back = self.button(_("Previous step"), lambda: self.move(-1))
        self.next = self.button(_("Next step"), lambda: self.move(1), "primary")
        self.result = self.w.HTML()
        self.move(0)
        self.show(self.row(self.back, self.next), *self.pictures, self.result)

    def move(self, by: int) -> None:
        self.position = (self.position + by) % len(self.steps)
        step = self.steps[self.position]
        for node, picture in zip(self.nodes, self.pictures, strict=True):
            picture.layout.display = None if node == step.node else "none"
        title = _(
            "Step {number} of {count}, round {round}",
            number=self.position + 1,
            count=len(self.steps),
            round=step.round,
        )
        written = [
            f"`{field}`: {value}" for field, value in step.wrote.items() if value and field != "decision"
        ]
        self.result.value = Page(
            paragraph(strong(title)), step.label, f"`{step.rule}`", step.why, *written
        ).html
