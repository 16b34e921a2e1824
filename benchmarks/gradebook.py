"""Times the gradebook and the outputs, with no judging: python -m benchmarks.gradebook [SIZE…]

Each result has 80 checks, of which some fail, and a decision surface.
"""

import random
import sys
from pathlib import Path

from msgspec.structs import replace

from benchmarks.measuring import scratch_folder, timed
from grader.assignment import load_assignment
from grader.gradebook import Gradebook
from grader.marking import decide
from grader.outputs import write_outputs
from grader.results import Author, CheckInfo, Outcome, Result, Rubric, Submission, Surface, msg
from grader.scoring import Comment
from grader.settings import Text


def result_of(rubric: Rubric, rng: random.Random) -> Result:
    outcomes = [
        Outcome(check.id, "passed", 1.0) if rng.random() < 0.9 else Outcome(check.id, "failed")
        for check in rubric.checks
    ]
    grid = tuple(tuple(abs(x - y) / 30 for x in range(31)) for y in range(31))
    surface = Surface(msg("XOR"), grid, (0, 1, 0, 1), (), msg("XOR"))
    outcomes[0] = replace(outcomes[0], exhibits=(surface,))
    return Result(tuple(rubric.settings.parts), tuple(outcomes))


def run(book: Gradebook, size: int) -> None:
    """What `grader grade` asks of the gradebook."""
    rubric = book.rubric
    for student in range(size):
        files = {"net.py": f"# {student}\n".encode() * 1000}
        with book.transaction(durable=False):
            attempt = book.add(Submission((Author(str(student), f"Student {student}"),)), files)
        if not book.reuse(attempt, attempt.digest, rubric.settings.parts):
            book.finish(attempt, attempt.digest, result_of(rubric, random.Random(student)))


def measure(size: int, folder: Path) -> None:
    settings = load_assignment("mlp").settings
    checks = tuple(
        CheckInfo(f"{part}_{n}", part, 1, Text(f"Check {n} of {part}"), n < 3)
        for part in settings.parts
        for n in range(10)
    )
    print(f"{size} students")
    with Gradebook.for_grading(folder, Rubric(settings, checks, {}, {})) as book:
        for which in ("first", "second"):
            with timed(f"{which} run: store"):
                run(book, size)
            with timed(f"{which} run: write the outputs"):
                write_outputs(book)
        decide(book, "0", [Comment("Well done")], by="staff")
        with timed("refresh one student"):
            write_outputs(book, ["0"], class_files=False)
        with timed("refresh the class's files"):
            write_outputs(book, [])
        with timed("read every grade"):
            sum(grade.at_stake for grade in book.grades())


if __name__ == "__main__":
    for argument in sys.argv[1:] or ["300", "3000"]:
        with scratch_folder() as folder:
            measure(int(argument), folder)
