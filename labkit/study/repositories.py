"""Project 08 for one student: throwaway repositories for demonstrations, and one of their own."""

import atexit
from pathlib import Path
from tempfile import TemporaryDirectory

from labkit import graph
from labkit.files.reading import FilePath
from labkit.paths import home, make_home
from labkit.study import progress


def scratch_folder() -> Path:
    """An empty folder that is removed when the kernel stops."""
    folder = TemporaryDirectory(prefix="labkit-", ignore_cleanup_errors=True)
    atexit.register(folder.cleanup)
    return Path(folder.name)


def scratch(branch: str) -> Path:
    """A new starter repository on `branch`. Running a demonstration again never touches a student's work."""
    repo = graph.init(scratch_folder())
    graph.switch(repo, branch)
    return repo


def own_folder() -> Path:
    return home() / "project-08"


def own(branch: str | None = None) -> Path:
    """The student's repository, made if it is missing."""
    if not (own_folder() / "state.md").exists():
        make_home()
        graph.init(own_folder())
    if branch:
        graph.switch(own_folder(), branch)
    return own_folder()


def submit(repo: FilePath) -> graph.Summary:
    """Gather the deliverables, and note in the student's progress which were there."""
    summary = graph.submit(repo)
    missing = [item.id for item in summary.missing]
    done = [item.id for item in summary.deliverables if item.present]
    progress.record("project", "P08", progress.now(), done=done, missing=missing)
    return summary
