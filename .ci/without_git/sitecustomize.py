"""Loaded by every Python process of the Windows checks. A try to start git makes the file $TRIED_GIT."""

import os
import re
import sys


def note(event: str, arguments: tuple[object, ...]) -> None:
    if event == "subprocess.Popen" and re.match(r"git\b", str(arguments[1])) and "TRIED_GIT" in os.environ:
        open(os.environ["TRIED_GIT"], "w").close()  # noqa: PTH123 (pathlib would slow every process)


sys.addaudithook(note)
