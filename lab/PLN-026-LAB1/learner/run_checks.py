"""python run_checks.py [--all] [--lang fa]: check evaluator.py. In a clone, nothing needs installing."""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))  # noqa: PTH100, PTH120 (pathlib is slow to import)
sys.path.insert(1, os.sep.join([HERE, "..", "..", ".."]))  # noqa: PTH118

try:
    from labkit.lab import main
except ModuleNotFoundError:
    sys.exit("labkit was not found. Run this in JupyterLab's terminal, or in a clone of the course.")

if __name__ == "__main__":
    sys.exit(main(HERE, sys.argv[1:]))
