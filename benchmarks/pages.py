"""CPU time of the pages, on the grades of a folder that `grader demo` or `grader grade` wrote.

python -m benchmarks.pages DIR [STUDENTS]
"""

import sys
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

from msgspec.structs import replace

from grader.feedback import class_page, staff_page, student_page
from grader.gradebook import Gradebook
from grader.results import Author
from grader.scoring import Grade


def report(label: str, render: Callable[[], list[str]]) -> None:
    start = time.process_time()
    pages = render()
    milliseconds = 1000 * (time.process_time() - start) / len(pages)
    kilobytes = sum(len(page.encode()) for page in pages) / len(pages) / 1000
    print(f"{label:<36}{milliseconds:8.1f} ms{kilobytes:8.0f} kB")


def main(folder: str, students: str = "3000") -> None:
    with Gradebook.open(Path(folder)) as book:
        rubric, grades = book.rubric, list(islice(book.grades(), 200))

    def large_class() -> Iterator[Grade]:
        for n, grade in enumerate(islice(cycle(grades), int(students))):
            yield replace(grade, student=Author(str(n), grade.student.name))

    report("first page, with its imports", lambda: [student_page(rubric, grades[0])])
    for page in (student_page, staff_page):
        for grade in grades:
            page(rubric, grade)
    report("a student's page", lambda: [student_page(rubric, grade) for grade in grades])
    report("a staff page", lambda: [staff_page(rubric, grade) for grade in grades])
    report(f"the class page of {students}", lambda: [class_page(rubric, large_class())])


if __name__ == "__main__":
    main(*sys.argv[1:])
