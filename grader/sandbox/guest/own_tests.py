"""Runs a student's own tests, without a fault and with each.

The faults come from one of the assignment's guest modules. Its `start(fault)` is called before
each run, with None for no fault, and gives an object with `reached`, the faults that the run
would have met, and `cut_short`.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from .loading_imports import Inert, altered, without_waiting
from .loading_in_order import Interrupted, StepCounter
from .loading_protocol import StudentCode
from .loops import EndlessLoop
from .own_tests_cases import Lasting, cases_of, fixture
from .own_tests_verdicts import Enough, Verdict, verdict_of
from .seeding import reseed

SEED = 0
"""The same for every run, so that only the fault can change a test's verdict."""


Case = Callable[[], object]
Step = tuple[str, int, int | None]
"""A file, the place of a statement in it, and the number of the test to run there, if any."""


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
        if not (cases := cases_of(self.namespace, test)):
            return "skipped", []
        is_computed_ahead = bool(run.reached)  # as in the arguments of `parametrize`
        passing: dict[Case, Verdict] = {}
        failing: dict[Case, Verdict] = {}
        reached, cut_short = set(), False
        for case in cases:
            run = run if shared else start(None)
            verdict = verdict_of(case, run, test["tells"])
            if verdict.fails(test["asserts"], shared):
                failing[case] = verdict
            else:
                passing[case] = verdict
                reached |= run.reached
            cut_short |= run.cut_short
        script = self.namespace.module(test["path"])
        failed_anyway = script.failed_assignments()
        # What we took for a failure, such as False, may be the right answer to another question.
        is_unclear = not cut_short and any(
            verdict_of(case, start(fault), listens=True).says_otherwise(verdict)
            for case, verdict in failing.items()
            if not verdict.error
            for fault in pending
        )
        if failing and not passing and not cut_short:
            if error := next(iter(failing.values())).error:
                raise error
            return "unclear" if is_unclear else "says-failure", []
        is_heard = test["asserts"]

        def first_to_fail(fault: str | None, cases: Iterable[Case]) -> Case | None:
            nonlocal is_heard
            run = None
            for case in cases:
                run = run if shared and run else start(fault)
                verdict = verdict_of(case, run, test["tells"])
                is_heard = is_heard or verdict.says_otherwise(passing[case])
                # At home, the script would have stopped at that error.
                stops = shared and script.failed_assignments() - failed_anyway
                if stops or verdict.is_worse_than(passing[case], test["asserts"]):
                    return case
            return None

        tried = {fault: first_to_fail(fault, passing) for fault in pending if fault in reached}
        caught = [fault for fault, case in tried.items() if case]
        again = [case for case in passing if shared or case in tried.values()]
        # A test that cannot be run twice fails whether or not there is a fault.
        if caught and first_to_fail(None, again):
            return "unsteady", []
        if cut_short or failing:
            return "cut-short" if cut_short else "unclear" if is_unclear else "partly", caught
        if is_computed_ahead:
            return "computed-ahead", caught
        if not reached:
            return "unrelated", caught
        for fault in sorted(reached - tried.keys()):
            if not is_heard:  # it may speak only of the faults that are caught already
                first_to_fail(fault, passing)
        return "passed" if is_heard else "unheard", caught

    def run_in_order(
        self, tests: list[dict[str, Any]], steps: list[Step], faults: str, fault: str | None
    ) -> list[list[tuple[bool, str, bool]]]:
        """Run one file's tests once each, with nothing reset between them. It needs a new process.

        For each case of each test: whether it raised, what it said, and whether it was cut short.
        """
        start = partial(self.namespace.guest(faults).start, fault)
        start()
        reseed(SEED)
        is_script = any(not test["name"] for test in tests)
        self.namespace.module(tests[0]["path"]).with_script = is_script
        counter, lasting = StepCounter(self.namespace.own_files), Lasting()
        verdicts: list[list[Verdict]] = [[] for _ in tests]
        for path, index, number in steps:
            module = self.namespace.module(path)
            if number is None:
                start()
                with suppress(Enough, EndlessLoop, Interrupted), counter.counting():
                    module.run_once(index)
                continue
            test = dict(tests[number])
            if not test["name"]:  # a script's checks run one at a time, each in its place
                test["statements"] = [index]
            try:
                cases = cases_of(self.namespace, test, lasting)
            except Exception as error:  # it cannot even be defined
                verdicts[number].append(Verdict(error, "", False))
            else:
                verdicts[number] += (verdict_of(case, start(), test["tells"]) for case in cases)
        return [[(bool(v.error), v.said, v.cut_short) for v in each] for each in verdicts]

    def _start(self, start: Callable[[str | None], Any], test: dict[str, Any], fault: Any) -> Any:
        run = start(fault)
        for module in self.namespace.modules.values():
            module.forget_values()
            module.with_script = False
        self.namespace.module(test["path"]).with_script = not test["name"]
        reseed(SEED)
        return run
