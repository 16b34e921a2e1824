"""Times the desk in a browser: from the key that accepts one student to the next one's work.

    python -m benchmarks.desk [SIZE…]

Each student has the reference's result, and a ten-page PDF of their own. One marker reads for two
seconds before each key; then another only glances, for half a second. It exits with 1 if a median
is over 200 ms. It needs Chromium.
"""

import shutil
import statistics
import sys
import threading
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.classes import model_hand_in, write_class
from benchmarks.documents import pdf_of
from benchmarks.measuring import grade, report, scratch_folder
from grader.gradebook import Gradebook
from grader.outputs import write_outputs
from grader.results import Author, Submission
from grader.server.run import open_desk
from grader.server.sessions import Identity

GOAL_MS = 200
STUDENTS_TIMED = 15
READING_MS = (2000, 500)
OWN_FILES = len(READING_MS) * STUDENTS_TIMED + 20
"""More students than are opened, or prepared. The others share one file, which spares the disk."""
STOPWATCH = """
let pressed;
addEventListener("keydown", (event) => { pressed = event.timeStamp; }, true);
document.addEventListener("page-turned", () => {
  const frame = () => new Promise(requestAnimationFrame);
  window.taken = frame().then(async () => {
    const inView = [...document.images].filter((image) => {
      const box = image.getBoundingClientRect();
      return box.height && box.top < innerHeight && box.bottom > 0;
    });
    if (!inView.some((image) => image.closest(".pdf-page"))) throw new Error("No page is shown.");
    await Promise.all(inView.map((image) => image.decode()));
    await frame();
    return performance.now() - pressed;
  });
});
"""
"""It stops at the frame in which the pictures in view are ready."""


def grade_model(folder: Path) -> Path:
    files = dict(model_hand_in())
    figures = [files.pop(name) for name in sorted(files) if name.endswith(".png")]
    files["report.pdf"] = pdf_of(files.pop("REPORT.md").decode(), figures)
    write_class(folder / "in", [("model", files)])
    grade("mlp", folder / "in", folder / "model", 1, "--sandbox", "none")
    return folder / "model"


def fill(model: Path, folder: Path, size: int) -> None:
    """Nobody is judged again, so that a large class is made in minutes."""
    with Gradebook.open(model) as source, Gradebook.for_grading(folder, source.rubric) as book:
        [attempt] = source.current_attempts()
        files, result = source.files(attempt), source.grade(attempt.students[0]).result
        assert result
        for n in range(size):
            own = {"report.pdf": files["report.pdf"] + b"%% %d\n" % min(n, OWN_FILES)}
            submission = Submission((Author(f"{n:05}", f"Student {n:05}"),))
            with book.transaction(durable=False):
                added = book.add(submission, {**files, **own})
                book.finish(added, added.digest, result)
        write_outputs(book)


def next_student(tab: Page, reading_ms: int) -> float:
    tab.wait_for_timeout(reading_ms)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    return float(tab.evaluate("window.taken"))


def time_marker(tab: Page, size: int, reading_ms: int) -> bool:
    started = time.process_time()
    taken = [next_student(tab, reading_ms) for _ in range(STUDENTS_TIMED)]
    cpu = 1000 * (time.process_time() - started) / STUDENTS_TIMED
    what = f"the next student of {size}, after {reading_ms / 1000:g} s"
    met = report(what, statistics.median(taken), "ms", at_most=GOAL_MS)
    print(f"  slowest {max(taken):.0f} ms; the server's own CPU for each, in all: {cpu:.0f} ms")
    return met


def measure(folder: Path, size: int) -> bool:
    with open_desk(folder) as server, sync_playwright() as playwright:
        threading.Thread(target=server.run, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1366, "height": 768})
        tab.set_default_timeout(600_000)
        tab.add_init_script(STOPWATCH)
        tab.goto(server.app.state.staff_login.link_for(Identity("Ada", "Ada", "staff")))
        with tab.expect_navigation():
            tab.keyboard.press("n")
        next_student(tab, READING_MS[0])  # the marker's first page was loaded whole
        met = [time_marker(tab, size, reading_ms) for reading_ms in READING_MS]
        accepted = sum(grade.final for grade in server.site.roll.grades().values())
        server.stop()
    if accepted != 1 + len(met) * STUDENTS_TIMED:
        sys.exit(f"{accepted} grades became final, so the keys did not do their work.")
    return all(met)


def main(sizes: list[int]) -> None:
    with scratch_folder() as folder:
        model, met = grade_model(folder), []
        for size in sizes:
            fill(model, folder / str(size), size)
            met.append(measure(folder / str(size), size))
    sys.exit(not all(met))


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [120, 3000])
