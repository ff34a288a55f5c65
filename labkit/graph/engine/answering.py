"""The request that waits for a human, and answering it from Python."""

from contextlib import closing

from labkit.errors import BadInput
from labkit.files.reading import FilePath
from labkit.graph.approval.form import Answer, meaning, unclear
from labkit.graph.approval.state_file import StateFile
from labkit.graph.engine.journal import Journal, locked
from labkit.graph.git.repository import Repository
from labkit.graph.records import Request, Run
from labkit.i18n import _


def pending(repo: FilePath) -> Request | None:
    """The request that waits on the current branch. Of several, it is the one that state.md shows."""
    found = Repository(repo)
    with closing(Journal(found)) as journal:
        branch, shown = found.branch(), StateFile(found.root, journal).shown_request()
        here = {key: run.request for key, run in _waiting(journal).items() if run.branch == branch}
    return here.get(shown) or next(reversed(here.values()), None)


def decide(
    repo: FilePath, decision: str, reason: str = "", *, actor: str, request: Request | None = None
) -> None:
    """Fill in state.md's form, as a student would. The next `run` reads it.

    It answers the `request` that the person saw, which by default is the one that state.md shows.
    """
    found = Repository(repo)
    if meaning(decision) is None:
        raise unclear(decision)
    with locked(found) as journal:
        state_file, waiting = StateFile(found.root, journal), _waiting(journal)
        seen = request.id if request else state_file.shown_request()
        if seen not in waiting or waiting[seen].branch != found.branch():
            message = _("That request is not waiting for an answer on this branch. Run again to see what is.")
            raise BadInput(message)
        state_file.write(waiting[seen], Answer(seen, decision, actor, reason))


def _waiting(journal: Journal) -> dict[str, Run]:
    return {run.request.id: run for run in journal.unfinished() if run.request}
