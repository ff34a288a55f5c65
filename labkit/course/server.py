"""JupyterLab, with the two places that it has no option for."""

import os

from jupyter_server.serverapp import ServerApp
from jupyterlab.labapp import LabApp
from traitlets import default

from labkit.paths import home


class CourseServer(ServerApp):
    @default("browser_open_file")
    def _where_a_snap_can_read(self) -> str:
        """The page that hands the token to the browser. A snap cannot read Jupyter's own hidden folder."""
        return str(home() / f"open-the-course-{os.getpid()}.html")

    @default("static_custom_path")
    def _our_style_sheet(self) -> list[str]:
        return [str(home() / ".jupyter" / "custom")]


class CourseLab(LabApp):
    serverapp_class = CourseServer

    @classmethod
    def get_extension_package(cls) -> str:
        """Or Jupyter takes labkit for an extension, and reports that it cannot load it."""
        return "jupyterlab"
