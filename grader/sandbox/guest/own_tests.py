"""Runs one of a student's own tests, without a fault and then with each.

The faults come from one of the assignment's guest modules. Its `start(fault)` is called before
each run, with None for no fault, and gives an object with `reached`, the faults that the run
would have met, and `cut_short`.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from .loading_imports import Inert, altered, without_waiting
from .loading_protocol import StudentCode
from .own_tests_cases import cases_of, fixture
from .seeding import reseed

SEED = 0
"""The same for every run, so that only the fault can change a test's verdict."""


class Enough(BaseException):
    """Raised by a module of faults to end a test that has become a long training run."""


class Trials:
    """Spoils the process for anything else: the host drops it afterwards."""

    Enough = Enough

    def __init__(self, namespace: StudentCode) -> None:
        self.namespace = namespace
        namespace.stand_ins |= without_waiting()
        if any(b"pytest" in file for file in namespace.payload["modules"].values()):
            with suppress(ImportError):
                import pytest

                namespace.stand_ins["pytest"] = altered(pytest, fixture=fixture, main=Inert())

    def run(self, test: dict[str, Any], faults: str, pending: list[str]) -> tuple[str, list[str]]:
        """The test's status, and which of the pending faults it catches.

        A test none of whose cases passes raises what the first of them raised.
        """
        start = partial(self._start, self.namespace.guest(faults).start, test)
        shared = not test["name"]  # a script's assertions share its variables
        run = start(None)
        cases = cases_of(self.namespace, test)
        passing, reached, errors, cut_short = [], set(), [], False
        for case in cases:
            run = run if shared else start(None)
            if (error := _failure(case)) is None:
                passing.append(case)
                reached |= run.reached
            else:
                errors.append(error)
            cut_short |= run.cut_short
        if errors and not passing and not cut_short:
            raise errors[0]

        def first_to_fail(fault: str | None, cases: list[Callable[[], object]]) -> Any:
            for number, case in enumerate(cases):
                if not (shared and number):
                    start(fault)
                if _failure(case):
                    return case
            return None

        tried = {fault: first_to_fail(fault, passing) for fault in pending if fault in reached}
        caught = [fault for fault, case in tried.items() if case]
        # A test that cannot be run twice fails whether or not there is a fault.
        if caught and first_to_fail(None, list(dict.fromkeys(tried[each] for each in caught))):
            return "unsteady", []
        return "cut-short" if cut_short else "passed" if reached else "unrelated", caught

    def _start(self, start: Callable[[str | None], Any], test: dict[str, Any], fault: Any) -> Any:
        run = start(fault)
        for module in self.namespace.modules.values():
            module.forget_values()
            module.with_script = False
        self.namespace.module(test["path"]).with_script = not test["name"]
        reseed(SEED)
        return run


def _failure(case: Callable[[], object]) -> BaseException | None:
    try:
        case()
    except Enough:
        return None  # all that it has checked so far holds
    except MemoryError:
        raise
    except BaseException as error:  # pytest's failures are no `Exception`
        return None if isinstance(error, SystemExit) and not error.code else error
    return None
