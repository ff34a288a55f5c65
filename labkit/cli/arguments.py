"""What each command accepts. `run` names the function that does it, as `module:function`."""

from argparse import SUPPRESS, ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from labkit.i18n import LANGUAGES


def parser() -> ArgumentParser:
    """The parser of the whole `labkit` command."""
    top = _offer_language(ArgumentParser("labkit", description="An offline course on governing AI agents."))
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    _course(commands)
    _classify(commands)
    _study(commands)
    _graph(commands)
    return top


def _offer_language(command: ArgumentParser) -> ArgumentParser:
    command.add_argument("--lang", choices=LANGUAGES, default=SUPPRESS, help="the language to use")
    return command


def _add(commands: Any, module: str, name: str, does: str, function: str = "") -> ArgumentParser:
    command = _offer_language(commands.add_parser(name, help=does))
    command.set_defaults(run=f"labkit.cli.{module}:{function or name}")
    return command


def _course(commands: Any) -> None:
    add = partial(_add, commands, "course")
    start = add("start", "open the course in JupyterLab")
    start.add_argument("--no-browser", action="store_true")
    start.add_argument("--port", type=int, metavar="N")
    add("copy", "make or update your copies of the notebooks, and open nothing")
    reset = add("reset", "a clean copy of a notebook, with the old one kept")
    reset.add_argument("notebook", help="such as 03, or en/03-authority")
    add("verify", "check every cell of both editions")
    html = _add(commands, "pages", "html", "the course as static pages, to read on a phone")
    html.add_argument("folder", type=Path, metavar="DIR")


def _classify(commands: Any) -> None:
    does = "the state and reason of each row of a file"
    command = _add(commands, "classify", "classify", does, "classify_file")
    command.add_argument("file", type=Path, help="a table (CSV, TSV or xlsx) or an evidence file (JSON)")
    command.add_argument("--format", choices=["table", "csv", "json"], default="table", type=str.lower)
    command.add_argument("-o", "--output", type=Path, metavar="FILE", help="write to this file, as UTF-8")


def _study(commands: Any) -> None:
    add = partial(_add, commands, "study")
    add("review", "what is due and what is done")
    export = add("export", "write one file to hand in")
    export.add_argument("--name", help="your name (default: the last one used, or your login name)")
    export.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: in your work folder")
    restore = add("restore", "add an exported file's progress to this machine's")
    restore.add_argument("file", type=Path)
    restore.add_argument("--merge", action="store_true", help="even if it seems to be another person's")
    report = _add(commands, "report", "report", "the class's report, from a folder of hand-ins")
    report.add_argument("folder", type=Path, metavar="DIR")
    report.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help=".html or .csv (default: both, here)"
    )


def _graph(commands: Any) -> None:
    family = _offer_language(commands.add_parser("graph", help="run a workflow that is an explicit graph"))
    add = partial(_add, family.add_subparsers(required=True, metavar="COMMAND"), "graph")
    init = add("init", "make the starter repository, or add its branches to yours")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument(
        "--assignment", action="store_true", help="make the assignment, in place of the worked example"
    )
    check, draw = add("check", "find faults without running anything"), add("draw", "write graph.md")
    run, status = add("run", "start or resume a run"), add("status", "show this branch's last run")
    submit = add("submit", "gather Project 08's five deliverables in submission/")
    for verb in (check, draw, run, status, submit):
        verb.add_argument("-C", dest="repo", type=Path, default=Path(), metavar="DIR", help="the repository")
    for verb in (check, draw, run):
        verb.add_argument("file", nargs="?", type=Path, help="a workflow other than workflow.toml")
    submit.add_argument("--name", help="your name, for the hand-in")
    check.add_argument("--experiment", type=int, choices=(1, 2, 3), help="check it as this experiment")
    check.add_argument("--hint", type=int, default=0, metavar="N", help="also show the first N hints")
    run.add_argument("--again", action="store_true", help="start a new run, whatever the last one did")
    wait = "simulated wait for each call of a stand-in"
    run.add_argument("--latency", type=float, default=0, metavar="SECONDS", help=wait)
