"""Short-lived secrets that stand for something, and work once. A restart voids them all."""

import secrets
import threading
import time
from collections import OrderedDict
from typing import Generic, TypeVar

T = TypeVar("T")

SECONDS = 900
MOST = 20_000


class Tickets(Generic[T]):
    def __init__(self) -> None:
        self._open: OrderedDict[str, tuple[float, T]] = OrderedDict()
        self._lock = threading.Lock()

    def issue(self, value: T) -> str:
        ticket, now = secrets.token_urlsafe(24), time.monotonic()
        with self._lock:
            while self._open and (
                len(self._open) >= MOST or next(iter(self._open.values()))[0] <= now
            ):
                self._open.popitem(last=False)
            self._open[ticket] = now + SECONDS, value
        return ticket

    def peek(self, ticket: str) -> T | None:
        found = self._open.get(ticket)
        return found[1] if found and time.monotonic() < found[0] else None

    def take(self, ticket: str) -> T | None:
        with self._lock:
            value = self.peek(ticket)
            self._open.pop(ticket, None)
        return value
