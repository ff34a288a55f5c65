"""Project 08 for one student: a throwaway folder for demonstrations, and their submission."""

import atexit
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from labkit.graph.spec import workflow_file
from labkit.project08 import deliverables, reports, writing
from labkit.project08.recognition import BRANCHES, HUMAN, is_example, is_unwritten
from labkit.project08.standing import Project
from labkit.project08.starter import workflow_text
from labkit.study import progress


def scratch_folder() -> Path:
    """An empty folder that is removed when the kernel stops."""
    folder = TemporaryDirectory(prefix="labkit-", ignore_cleanup_errors=True)
    atexit.register(folder.cleanup)
    return Path(folder.name)


def record(project: Project, summary: deliverables.Summary, name: str) -> None:
    """Note in the student's progress which deliverables count, with all that they wrote and decided."""
    texts = {branch: workflow_text(project.repo, branch) for branch in BRANCHES}
    progress.record(
        "project",
        "P08",
        progress.now(),
        done=[item.id for item in summary.deliverables if item.present],
        missing=[item.id for item in summary.missing],
        workflows={
            f"{branch}/{workflow_file.FILE}": text
            for branch, text in texts.items()
            if not is_unwritten(text) and not is_example(text)
        },
        drawing={writing.DRAWN: project.drawing} if project.drawing else {},
        writing=project.texts,
        decisions=[
            {
                "at": (request.asked + timedelta(seconds=made.waited))
                .astimezone()
                .isoformat(timespec="seconds"),
                "actor": reports.decided_by(made, name),
                "decision": made.outcome,
                "reason": made.reason,
                "commit": made.commit[:10],
            }
            for run in project.runs[HUMAN]
            for request, made in zip(run.requests, run.decisions, strict=False)
        ],
    )
