"""Keeps the views and pictures that were made lately, up to a size in bytes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class BoundedCache:
    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._lock = threading.Lock()
        self._kept: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._being_made: dict[Hashable, Future[Any]] = {}
        self.size = 0

    def latest(self, matches: Callable[[Any], bool]) -> Any:
        """The value last used whose key matches, or None."""
        with self._lock:
            return next((self._kept[key][0] for key in reversed(self._kept) if matches(key)), None)

    def get(self, key: Hashable, make: Callable[[], T], size_of: Callable[[T], int]) -> T:
        """The value for a key. Threads that want the same one at once have it made only once."""
        value: T
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                value = self._kept[key][0]
                return value
            coming = self._being_made.get(key)
            future = self._being_made.setdefault(key, Future())
        if coming:
            value = coming.result()
            return value
        try:
            future.set_result(value := make())
            self._keep(key, value, size_of(value))
        except BaseException as error:
            future.set_exception(error)
            raise
        finally:
            with self._lock:
                del self._being_made[key]
        return value

    def _keep(self, key: Hashable, value: object, size: int) -> None:
        with self._lock:
            self._kept[key] = value, size
            self.size += size
            while self.size > self._most_bytes and len(self._kept) > 1:
                self.size -= self._kept.popitem(last=False)[1][1]
