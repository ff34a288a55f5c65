"""The class report."""

import json
import random
import sys
from collections.abc import Callable, Iterator
from datetime import timedelta

from benchmarks.timing import Row, command, race
from labkit.canon import State
from labkit.paths import home
from labkit.study import assessment, drills, handin, progress


def rows() -> Iterator[Row]:
    """Each student has answered every question twice, and done forty drills."""
    at = progress.now() - timedelta(days=30)
    for round_, question in enumerate([*assessment.questions()] * 2):
        answer = assessment.commit(question, round_ // 6, "پاسخ دانشجو. " * 80, [], at := at + timedelta(1))
        assessment.mark(answer, assessment.criteria(question), round_ > 5 and random.random() < 0.7, at)
    for seed in range(40):
        drills.answer(drills.next_drill([], seed), State.CANONICAL, progress.now())
    handin.export("student", sample := home() / "sample.json")

    def report(students: int) -> Callable[[], object]:
        (folder := home() / f"class-{students}").mkdir()
        for number in range(students):
            data = json.loads(sample.read_bytes()) | {"name": f"دانشجو {number}", "student": str(number)}
            text = (
                json.dumps(data, ensure_ascii=False)
                .replace('"id": "', f'"id": "{number}')
                .replace('"text": "', f'"text": "{number}')
                .replace('"answer": "', f'"answer": "{number}')
            )
            (folder / f"{number}.json").write_text(text, encoding="utf-8")
        return command(sys.executable, "-m", "labkit", "report", folder, cwd=home())

    yield Row(
        "`labkit report`, 3,000 students", "300 students", *race(report(3000), report(300), 3), at_most=12
    )
