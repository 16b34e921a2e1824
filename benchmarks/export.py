"""Times a Moodle class from download to export, unjudged: python -m benchmarks.export [SIZE…]

The class works in pairs. Each result has 80 checks and a plot, as in `benchmarks.gradebook`.
"""

import random
import sys
import zipfile
from pathlib import Path

from benchmarks.gradebook import result_of
from benchmarks.measuring import scratch_folder, timed
from grader.assignment import load_assignment
from grader.delivery.export.run import export
from grader.gradebook import Gradebook
from grader.intake import enrol, read_input, unpack
from grader.outputs import write_outputs
from grader.results import CheckInfo, Rubric
from grader.settings import Text

HEADINGS = "Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (grade)"


def write_class(size: int, download: Path, worksheet: Path) -> None:
    """A copy for each member, as Moodle 3 makes it: the slowest form, since pairs are compared."""
    rows = [HEADINGS]
    with zipfile.ZipFile(download, "w") as archive:
        for student in range(size):
            pair = student // 2
            figure = random.Random(pair).randbytes(30_000)
            folder = f"Pair {pair}-Student {student}_{student + 1}_assignsubmission_file_"
            archive.writestr(f"{folder}/net.py", f"# {pair}\n" * 1000)
            archive.writestr(f"{folder}/loss.png", figure)
            rows.append(f"Participant {student + 1},Student {student},Submitted,Pair {pair},,20,-")
    worksheet.write_text("\n".join(rows), "utf-8")


def large_rubric() -> Rubric:
    settings = load_assignment("mlp").settings
    ids = [(f"{part}_{n}", part) for part in settings.parts for n in range(10)]
    return Rubric(
        settings, tuple(CheckInfo(id, part, 1, Text(id), False) for id, part in ids), {}, {}
    )


def measure(size: int, folder: Path) -> None:
    download, worksheet = folder / "download.zip", folder / "worksheet.csv"
    write_class(size, download, worksheet)
    print(f"{size} students")
    with timed("list the download"):
        entries = read_input(download)
    with timed("match the worksheet"):
        entries = enrol(entries, worksheet, None).entries
    with timed("read and unpack"):
        for entry in entries:
            unpack(entry.read())
    with Gradebook.for_grading(folder / "graded", large_rubric()) as book:
        with book.transaction(durable=False):
            for number, entry in enumerate(entries):
                attempt = book.add(entry.submission, entry.read())
                book.finish(attempt, attempt.digest, result_of(book.rubric, random.Random(number)))
        write_outputs(book)
        for which in ("first", "second"):
            with timed(f"{which} export"):
                lines = export(book, "moodle", folder / "upload", worksheet, again=True).lines
        assert f"{size} grades" in lines[0], lines


if __name__ == "__main__":
    for argument in sys.argv[1:] or ["300", "3000"]:
        with scratch_folder() as folder:
            measure(int(argument), folder)
