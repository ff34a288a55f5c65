"""The student's files as the server gives them to JupyterLab."""

from pathlib import PurePosixPath
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from labkit.cli.draft_handler import DraftHandler
from labkit.course.cells import drop_widgets, source
from labkit.course.updates import damaged, kept_copies
from labkit.errors import LabkitError
from labkit.i18n import LANGUAGES, _, speaking
from labkit.study import progress
from labkit.views.page import AMBER, RED, Page, folded, panel
from labkit.views.study.progress import as_output, overview


class CourseFiles(AsyncLargeFileManager):
    """Opens a notebook with no dead widget in it, and with today's standing under a `Progress()` cell."""

    def get_extra_handlers(self) -> list[Any]:
        return [*super().get_extra_handlers(), ("/api/labkit/draft", DraftHandler)]  # type: ignore[no-untyped-call]

    async def get(self, path: str, *args: Any, **options: Any) -> Any:
        model = await super().get(path, *args, **options)  # type: ignore[no-untyped-call]
        if model["type"] == "notebook" and model["content"]:
            drop_widgets(cells := model["content"]["cells"])
            language = PurePosixPath(path).parent.name
            for cell in cells if language in LANGUAGES else ():
                if cell["cell_type"] == "code" and source(cell).rstrip().endswith("\nProgress()"):
                    with speaking(language):
                        cell["outputs"] = [as_output(_standing())]
        return model


def _standing() -> Page:
    try:
        parts = [overview(progress.entries(), progress.now().date())]
    except LabkitError as error:
        parts = [panel(RED, _("That did not work"), error)]
    if kept := kept_copies():
        message = _("Each file that you had changed is kept, and your answers were carried over by exercise.")
        if left := ", ".join(dict.fromkeys(name for copy in kept for name in copy.left)):
            message += " " + _("The new edition has no place for these answers: `{names}`.", names=left)
        details = folded(_("Where to find them"), *kept, _("Delete a kept file, and its note here goes too."))
        parts.append(panel(AMBER, _("The course was updated"), message, details))
    return Page(*parts, *damaged())
