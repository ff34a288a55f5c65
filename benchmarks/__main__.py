"""python -m benchmarks [MODULE ...]: print the speed table, and exit 1 if a target is missed."""

import compileall
import os
import pkgutil
import sys
import sysconfig
import tempfile
from importlib import import_module

import benchmarks
from labkit.paths import COURSE


def main(names: list[str]) -> int:
    for folder in (COURSE / "labkit", COURSE / "lab", sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)
    modules = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if module.name[0] != "_"]
    print("| work | against | ms (ours / theirs) | measured | target | met |\n|---|---|---|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as os.environ["LABKIT_HOME"]:
        for name in names or modules:
            for row in getattr(import_module(f"benchmarks.{name}"), "rows", list)():
                print(row, flush=True)
                missed |= not row.met
    return missed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
