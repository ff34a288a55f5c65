"""labkit review, export and restore"""

import getpass
from argparse import Namespace

from labkit.errors import Exit
from labkit.i18n import _
from labkit.paths import make_home
from labkit.study import handin, progress, standing
from labkit.study.owner import owner
from labkit.text import aligned


def review(args: Namespace) -> Exit:
    history, today = progress.entries(), progress.now().date()
    print(aligned(standing.question_rows(history, today)), "", *standing.totals(history, today), sep="\n")
    solved = standing.solved(history)
    for chapter in standing.chapters():
        if not solved.isdisjoint(chapter.exercises):
            names = (f"{'✓' if name in solved else '○'} {name}" for name in chapter.exercises)
            print(f"  {chapter.name}:", *names, sep="  ")
    if following := standing.up_next(history, runs := standing.assignment_runs()):
        print(_("Next: {place}", place=following[0].title), *standing.waiting(runs), sep="\n")
    return Exit.DONE


def export(args: Namespace) -> Exit:
    name = (owner().name or getpass.getuser()) if args.name is None else args.name
    warnings = handin.export(name, path := args.output or make_home() / handin.file_name(name))
    print(*warnings, _("Hand in this file: `{file}`", file=path), sep="\n")
    return Exit.DONE


def restore(args: Namespace) -> Exit:
    name, count = handin.restore(args.file, merge=args.merge)
    print(_("This is the hand-in of {name}.", name=aligned([[name]])))
    print(_("Entries added to your progress: {count}", count=count))
    return Exit.DONE
