"""Buttons for the student's own Project 08 repository. Nothing happens until a click."""

from functools import partial

from labkit import graph
from labkit.files.reading import MB, read_text
from labkit.files.writing import keep_aside, write_whole
from labkit.graph import Request, Run
from labkit.i18n import _
from labkit.paths import make_home
from labkit.project08.standing import Project
from labkit.project08.starter import DRAWN, EXPLICIT, HUMAN, LOOP, PARALLEL, RETROSPECTIVE, templates
from labkit.study import repositories
from labkit.views.graph.plots import plot_runs
from labkit.views.graph.workflows import request_view, run_view, summary_view
from labkit.views.live import Live
from labkit.views.page import AMBER, GREEN, Page, panel, records

LATENCY = 0.2  # the same for experiments 1 and 2, whose runs are compared


class _Own(Live):
    def __init__(self) -> None:
        super().__init__(Page(_("This works on your own repository, `labkit-work/project-08`.")))
        self.result = self.w.HTML()

    def run(self, branch: str, file: str = "workflow.toml", latency: float = 0, again: bool = False) -> Run:
        repo = repositories.own(branch)
        self.result.value = Page(_("Running…")).html
        try:
            return graph.run(repo, graph.load(repo / file), latency=latency, again=again)
        finally:
            self.result.value = ""


class _Writing(_Own):
    """With a box that edits one of the repository's files."""

    def __init__(self, file: str) -> None:
        super().__init__()
        self.path, self.template = repositories.own_folder() / file, templates()[file]
        self.box, self.known = self.text_box(), ""
        self.guard(self._load)()
        self.box.observe(self.guard(self.save), "value")

    def _load(self) -> None:
        self.known = self.box.value = self._on_disk()

    def _on_disk(self) -> str:
        return read_text(self.path, MB) if self.path.exists() else self.template

    def save(self) -> None:
        if self.box.value != self.known:
            if self._on_disk() != self.known:  # it was edited elsewhere meanwhile
                keep_aside(self.path)
            make_home()
            write_whole(self.path, self.box.value.encode())
            self.known = self.box.value


class DrawTheLoop(_Writing):
    def __init__(self) -> None:
        super().__init__(DRAWN)
        self.compare = self.button(_("Run the loop and compare"), self.find_edges, "primary")
        self.show(self.box.add_class("labkit-code"), self.row(self.compare), self.result)

    def find_edges(self) -> None:
        self.save()
        if not Project(repositories.own()).drawn:
            self.result.value = Page(_("First write at least one rule, on a line with no `#`.")).html
            return
        self.run(EXPLICIT, LOOP)
        edges = [f"`{edge}`" for edge in Project(repositories.own()).implicit_edges]
        found = panel(AMBER, _("Implicit edges"), *edges) if edges else panel(GREEN, _("You drew every edge"))
        self.result.value = found.html


class Experiment1(_Own):
    def __init__(self) -> None:
        super().__init__()
        self.start = self.button(_("Run the graph and write graph.md"), self.run_graph, "primary")
        self.show(self.row(self.start), self.result)

    def run_graph(self) -> None:
        run = self.run(EXPLICIT, latency=LATENCY)
        self.result.value = Page(run_view(run), f"`{graph.draw(repositories.own())}`").html


class Experiment2(_Own):
    def __init__(self) -> None:
        super().__init__()
        self.image = self.w.Image(layout={"display": "none", "max_width": "100%"})
        self.compare = self.button(_("Run serial and parallel"), self.run_both, "primary")
        self.show(self.row(self.compare), self.result, self.image)

    def run_both(self) -> None:
        before, after = (self.run(branch, latency=LATENCY) for branch in (EXPLICIT, PARALLEL))
        if unfinished := [run for run in (before, after) if run.status != "done"]:
            self.result.value = run_view(unfinished[0]).html
            return
        comparison = graph.compare(before, after)
        self.result.value = Page(records(comparison.rows()), comparison.note).html
        self.image.value, self.image.layout.display = plot_runs(before, after).png, None


class Experiment3(_Own):
    def __init__(self) -> None:
        super().__init__()
        self.name, self.reason = self.line(_("Your name")), self.line(_("Your reason (optional)"))
        self.start = self.button(_("Start or resume the run"), self.resume, "primary")
        self.show(self.row(self.start), self.result)

    def resume(self, again: bool = False) -> None:
        run = self.run(HUMAN, again=again)
        decisions = records([decision.row() for decision in run.decisions])
        self.result.value = Page(request_view(run.request) if run.request else run_view(run), decisions).html
        # New buttons for each request: the second half of a double click must not answer the next one.
        self.approve = self.button(_("Approve"), partial(self.decide, "approved", run.request), "success")
        self.reject = self.button(_("Reject"), partial(self.decide, "rejected", run.request), "danger")
        self.again = self.button(_("Start a new run"), partial(self.resume, again=True))
        form = (self.name, self.reason, self.approve, self.reject) if run.request else (self.again,)
        self.show(self.row(self.start), self.result, self.row(*form))

    def decide(self, word: str, request: Request | None) -> None:
        graph.decide(repositories.own(HUMAN), word, self.reason.value, actor=self.name.value, request=request)
        self.reason.value = ""
        self.resume()


class Retrospective(_Writing):
    def __init__(self) -> None:
        super().__init__(RETROSPECTIVE)
        self.submit = self.button(_("Gather my deliverables"), self.gather, "primary")
        self.show(self.box, self.row(self.submit), self.result)

    def gather(self) -> None:
        self.save()
        repo = repositories.own()
        self.result.value = Page(
            summary_view(repositories.submit(repo)), records(graph.measures(repo)), f"`{repo / 'submission'}`"
        ).html
