"""The views of a gradebook's attempts: made when asked for or just before, and kept for a while."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from grader.gradebook import Attempt, Gradebook
from grader.viewing import limits
from grader.viewing.cache import BoundedCache
from grader.viewing.model import ServedPicture, Wanted, WorkView
from grader.viewing.notes import wanted_by
from grader.viewing.work import picture_of, view_work

IN_LINE = 4
"""A marker's student, and those who come next: several, for a marker who moves on quickly."""
AHEAD = 2 * IN_LINE
"""At most so many students wait to be prepared: the latest that were named."""
FIRST_PAGES = 3
"""The pages or pictures that a browser asks for as it opens the work."""
PAGES_AHEAD = 12
QUIET_SECONDS = 0.1
"""Preparing waits until no marker has asked for a view or a picture for so long."""
READING_SECONDS = 0.6
"""Later pages wait longer: a marker who moves on quickly will not scroll to them."""


class ViewLibrary:
    def __init__(self, book: Gradebook, address: Callable[[int, str], str]) -> None:
        """`address` gives, for an attempt's id and a file, the start of its pictures' addresses."""
        self._book, self._address = book, address
        self.cache = BoundedCache(limits.CACHE)
        self._lock = threading.Lock()
        self._ahead: deque[str] = deque(maxlen=AHEAD)
        self._preparing: threading.Thread | None = None
        self._markers_waiting, self._last_served = 0, 0.0
        self._closed = threading.Event()

    def work(self, attempt: Attempt, wanted: Wanted | None = None) -> WorkView:
        """Without `wanted`, any highlights will do."""
        with self._serving():
            return self._work(attempt, wanted)

    def picture(self, attempt: Attempt, name: str, number: int) -> ServedPicture | None:
        with self._serving():
            return self._picture(attempt, self._work(attempt, None), name, number)

    def prepare(self, students: Iterable[str]) -> None:
        """Make these students' views and first pages in the background, in this order."""
        with self._lock:
            self._ahead.extendleft(reversed([s for s in students if s][:AHEAD]))
            if self._ahead and not self._preparing:
                self._preparing = threading.Thread(target=self._prepare_all, daemon=True)
                self._preparing.start()

    def close(self) -> None:
        self._closed.set()
        if thread := self._preparing:
            thread.join(5)

    def _work(self, attempt: Attempt, wanted: Wanted | None) -> WorkView:
        # The digest too, since an erased attempt's id may be given again.
        key = "work", attempt.id, attempt.graded_digest
        found: WorkView | None = None if wanted else self.cache.latest(lambda k: k[:3] == key)
        wanted = wanted or (found.wanted if found else Wanted())
        address = partial(self._address, attempt.id)
        return self.cache.get(
            (*key, wanted), lambda: view_work(self._book.files(attempt), wanted, address), _size_of
        )

    def _picture(
        self, attempt: Attempt, work: WorkView, name: str, number: int
    ) -> ServedPicture | None:
        return self.cache.get(
            ("picture", attempt.graded_digest, name, number),
            lambda: picture_of(work, name, number),
            lambda picture: 2000 + len(name) + (len(picture.data) if picture else 0),
        )

    @contextmanager
    def _serving(self) -> Iterator[None]:
        with self._lock:
            self._markers_waiting += 1
        try:
            yield
        finally:
            with self._lock:
                self._markers_waiting, self._last_served = (
                    self._markers_waiting - 1,
                    time.monotonic(),
                )

    def _wait_for_quiet(self) -> bool:
        """False once the library is closed."""
        while not self._closed.is_set():
            quiet = QUIET_SECONDS if self._ahead else READING_SECONDS
            if not self._markers_waiting and time.monotonic() > self._last_served + quiet:
                break
            self._closed.wait(0.02)
        return not self._closed.is_set()

    def _prepare_all(self) -> None:
        """Everyone's first screen comes before anyone's later pages."""
        later: deque[Callable[[], object]] = deque(maxlen=IN_LINE * PAGES_AHEAD)
        while self._wait_for_quiet():
            with self._lock:
                student = self._ahead.popleft() if self._ahead else None
                if student is None and not later:
                    self._preparing = None
                    return
            # Whatever goes wrong here goes wrong again when the marker asks, and is told then.
            with suppress(Exception):
                if student is None:
                    later.popleft()()
                else:
                    later.extend(self._prepare(student))

    def _prepare(self, student: str) -> list[Callable[[], object]]:
        """Make a student's view and first pages. Gives the drawing of their other pages."""
        steps: list[Callable[[], object]] = []
        for grade in self._book.grades([student]):
            if attempt := self._book.attempt(grade.attempt):
                work = self._work(attempt, wanted_by(grade))
                for view in work.views[:1]:
                    count = min(PAGES_AHEAD, len(view.pages) or len(view.pictures))
                    draw = partial(self._picture, attempt, work, view.name)
                    steps += (partial(draw, number) for number in range(1, count + 1))
        for first in steps[:FIRST_PAGES]:
            first()
        return steps[FIRST_PAGES:]


def _size_of(work: WorkView) -> int:
    """Roughly, in bytes."""
    size = 2000 + 200 * len(work.upload.sizes) + sum(map(len, work.upload.contents.values()))
    for view in work.views:
        size += 2 * len(view.html) + sum(len(source.data) for source in view.pictures)
        size += 400 * sum(1 + len(page.lines) for page in view.pages)
    return size
