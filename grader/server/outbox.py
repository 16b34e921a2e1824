"""Runs a loop for each destination, which sends it the grades that it is owed."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from grader.delivery.queue import DeliveryQueue, Destination
from grader.gradebook import Gradebook
from grader.gradebook.ledger import Retry, queue_of, retry_now
from grader.server.background import Changes, Loop
from grader.server.logs import log
from grader.server.roll import Roll

FAILURES_IN_A_ROW = 5
"""After so many, the destination is taken to be down, and is left alone for a moment."""


class Outbox:
    def __init__(self, book: Gradebook, roll: Roll, changes: Changes) -> None:
        self.book, self.roll, self.changes = book, roll, changes
        self.senders: list[Sender] = []
        self._running: ExitStack | None = None
        self.may_send = threading.Event()

    @property
    def served(self) -> set[str]:
        return {sender.queue.destination.name for sender in self.senders}

    @property
    def changed(self) -> int:
        """How many delivered grades have changed, and wait for staff to accept that."""
        return sum(len(sender.queue.changed) for sender in self.senders)

    def add(self, destination: Destination) -> None:
        self.senders.append(sender := Sender(self, destination))
        if self._running:
            self._running.enter_context(sender.running())

    @contextmanager
    def running(self, may_send: threading.Event) -> Iterator[None]:
        """Start the loops. A destination that is added meanwhile is served at once."""
        self.may_send = may_send
        with ExitStack() as self._running:
            for sender in self.senders:
                self._running.enter_context(sender.running())
            yield

    def look_again(self, student: str) -> None:
        """For when a destination may now want, or take, a grade that has not changed."""
        for sender in self.senders:
            sender.queue.look_again(student)
            retry_now(self.book, sender.queue.destination.name, student)
        self.changes.notify()

    def waiting(self) -> list[Retry]:
        """All that is owed, with what has failed most often first."""
        owed = (retry for name in sorted(self.served) for retry in queue_of(self.book, name))
        return sorted(owed, key=lambda retry: -retry.failures)

    def retry_now(self) -> None:
        for sender in self.senders:
            retry_now(self.book, sender.queue.destination.name)
            sender.quiet_until = 0
        self.changes.notify()


class Sender(Loop):
    """Serves one destination, so that one which is down holds no other back."""

    rest = 30  # each step goes through the class, and a course may have many columns

    def __init__(self, outbox: Outbox, destination: Destination) -> None:
        super().__init__("outbox", outbox.changes)
        self._outbox, self.queue = outbox, DeliveryQueue(outbox.book, destination)
        self.quiet_until = 0.0

    def step(self) -> None:
        self.queue.collect(self._outbox.roll.grades(), self.stopping.is_set)
        if self._rests() or not self._outbox.may_send.is_set():
            return
        failures = 0
        for tried in self.queue.tries():
            about = {"destination": self.queue.destination.name, "letter": tried.send.id}
            if retry := tried.retry:
                failures += 1
                quiet = max(tried.quiet, 2 if failures == FAILURES_IN_A_ROW else 0)
                self.quiet_until = time.monotonic() + quiet
                log(
                    "result.undelivered",
                    "warning",
                    **about,
                    tries=retry.failures,
                    cause=retry.trouble,
                )
            else:
                failures = 0
                log("result.delivered", "info", **about)
            if self._rests():
                return

    def _rests(self) -> bool:
        return self.stopping.is_set() or time.monotonic() < self.quiet_until
