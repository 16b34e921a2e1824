"""Times `grader similar` and the flags on growing classes: python -m benchmarks.similarity [SIZE…]

Each student has some 250 lines of code and a report of 2,500 words. One in fifty copies.
"""

# mypy: allow-untyped-calls

import random
import sys
import time
from pathlib import Path

import msgspec

from benchmarks.measuring import scratch_folder
from grader.assignment import load_assignment
from grader.documents import Passage, Sentence, plain
from grader.gradebook import Gradebook
from grader.gradebook.shared_work import with_shared_work
from grader.results import Outcome, Result, msg
from grader.similarity import search, similarity_page
from tests.support import gradebooks, lookalikes


def script(seed: int) -> str:
    """150 lines that no other student has."""
    rng = random.Random(seed)
    calls = "np.sum", "np.exp", "np.mean", "plt.plot", "len", "abs", "net.predict", "print"

    def term(depth: int) -> str:
        if not depth or rng.random() < 0.3:
            return rng.choice(["x", "y[i]", "w.T", str(rng.randrange(20))])
        return f"{rng.choice(calls)}({term(depth - 1)} {rng.choice('+-*/@')} {term(depth - 1)})"

    return "".join(f"x = {term(2)}\n" for _ in range(150))


def judged(student: int, code: dict[str, str]) -> Result:
    """A result that quotes 30 sentences of its report, and one that the whole class has."""
    words = lookalikes.essay(student, 2500).split()
    sentences = [" ".join(words[start : start + 16]) for start in range(0, len(words), 16)]
    sentences[0] = "every student of the class has copied this one sentence from somewhere"
    quoted = (Passage.of([Sentence(text, plain(text), "report.md")]) for text in sentences[:31])
    exhibits = tuple(passage.quote(msg("page.files")) for passage in quoted)
    result: Result = gradebooks.result(
        extracts={"code": code, "prose": {"report.md": "\n".join(sentences)}}
    )
    outcomes = (*result.outcomes[:-1], Outcome("explains", "passed", 1.0, exhibits=exhibits))
    return msgspec.structs.replace(result, outcomes=outcomes)


def measure(size: int, folder: Path) -> None:
    with Gradebook.for_grading(folder, gradebooks.rubric()) as book:
        with book.transaction():
            for student in range(size):
                seed = student - 1 if student % 50 == 1 else student
                code = {"net.py": lookalikes.filled_skeleton(seed), "main.py": script(seed)}
                gradebooks.hand_in(book, str(student), outcome=judged(student, code))
        given = load_assignment("mlp").given
        book.put_blob("handouts", msgspec.msgpack.encode(given))
        wall, cpu = time.perf_counter(), time.process_time()
        found = search(book)
        similarity_page(book.rubric, found, 50)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        grades, flagging = list(book.grades()), time.process_time()
        flagged = sum(with_shared_work(book, grade) is not grade for grade in grades)
        flagging = time.process_time() - flagging
    planted = len(range(1, size, 50))
    print(
        f"{size:>5} students: {wall:5.1f} s, {1000 * cpu / size:4.1f} ms of CPU each, "
        f"{len(found.pairs)} pairs for {planted} copies; "
        f"flags for {flagged} staff pages: {1000 * flagging / size:.2f} ms of CPU each"
    )


if __name__ == "__main__":
    for argument in sys.argv[1:] or ["300", "3000"]:
        with scratch_folder() as folder:
            measure(int(argument), folder)
