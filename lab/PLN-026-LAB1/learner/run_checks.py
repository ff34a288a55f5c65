"""python run_checks.py [--all] [--lang fa]: check evaluator.py. In a clone, nothing needs installing.

Any Python can start this file, however old. In a student's folder it hands over to the course's own.
"""

# ruff: noqa: PTH100, PTH110, PTH118, PTH120, PTH123
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
TOP = os.path.join(HERE, "..", "..", "..")

if __name__ == "__main__":
    if os.path.exists(os.path.join(TOP, ".python")):
        with open(os.path.join(TOP, ".python"), "rb") as note:
            python = note.read().decode("utf-8")
        if python != sys.executable and os.path.exists(python):
            import subprocess

            sys.exit(subprocess.call([python] + sys.argv))  # noqa: RUF005
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("The lab needs Python 3.11 or later.")
    sys.path.insert(1, TOP)
    try:
        from labkit.lab import main
    except ImportError:
        sys.exit("labkit was not found. Run `python start.py` in the course's folder, then try again.")
    sys.exit(main(HERE, sys.argv[1:]))
