"""How much time the next call of one submission may take.

Code that loops does so in every check that calls it. Cutting its limit after each overrun keeps
such a submission cheap, and saves the budget for the checks that call something else.
"""

import math
from collections import Counter

from grader.sandbox.shortcut import UNTIMED

SHARES = (1, 1 / 5, 1 / 20, 1 / 50)
"""Of the full limit, by the number of times that the same function has overrun."""
OTHERS_SHARES = (1, 1, 1 / 2, 1 / 2, 1 / 4)
"""For any function, by the number that have overrun: they are likely to lead to the same loop."""
FLOOR = 0.1
MARGIN = 4
"""A function keeps this many times the longest that it has taken to succeed."""


class Allowance:
    def __init__(self, budget: float) -> None:
        self.left = budget
        self._overruns: Counter[str] = Counter()
        self._longest: dict[str, float] = {}

    def limit(self, label: str, full: float, after_overrun: float = 1.0) -> float:
        if not self._overruns:
            return full
        own = SHARES[: self._overruns[label] + 1][-1] * after_overrun
        share = min(own, OTHERS_SHARES[: len(self._overruns) + 1][-1])
        # In whole tenths, since the page gives the limit and should not vary with the machine.
        needed = math.ceil(10 * MARGIN * self._longest.get(label, 0.0)) / 10
        return min(full, max(full * share, FLOOR, needed))

    def forgive(self, label: str) -> None:
        del self._overruns[label]

    def charge(self, label: str, seconds: float, overran: bool) -> None:
        self.left -= seconds
        if overran:
            self._overruns[label] += 1
        else:
            self._longest[label] = max(seconds + UNTIMED, self._longest.get(label, 0.0))
