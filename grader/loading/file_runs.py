"""Runs a file of the student's tests as they would: from top to bottom, in a new process.

A test is first run on its own. It may rightly rely on more: a seed or a setting at the top of a
file, or what the test before it has left.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import msgspec

from grader.loading.near_tests import preparations_in
from grader.loading.outline import Definition, Module
from grader.loading.own_tests import OwnTest
from grader.loading.program import Program
from grader.loading.second_try import imports_of, left_out_in_order
from grader.sandbox import Session, Stopped, StudentError
from grader.sandbox.guest.loading_paths import Paths
from grader.sandbox.guest.own_tests import Step
from grader.sandbox.guest.own_tests_verdicts import Verdict

MAX_IMPORT_DEPTH = 30


class FileRun:
    def __init__(
        self, program: Program, session: Session, faults: str, tests: Sequence[OwnTest]
    ) -> None:
        """The `tests` are of one file. `faults` names the guest module that makes the faults."""
        self._session, self._faults, self._tests = session, faults, tests
        self._all = [*tests, *preparations_in(program, tests[0].path)]
        self._steps = list(_steps_of(program.modules, self._all))

    @cached_property
    def passes(self) -> list[list[bool]]:
        """For each case of each test, whether it passes on the code as it is."""
        pairs = zip(self._tests, self._without_fault, strict=True)
        return [[not v.fails(test.asserts, not test.name) for v in own] for test, own in pairs]

    def catcher_of(self, fault: str) -> OwnTest | None:
        """The first test with a case that passes without this fault, and fails with it."""
        runs = zip(self._tests, self.passes, self._without_fault, self._run(fault), strict=True)
        for test, *cases in runs:
            for passes, before, after in zip(*cases, strict=False):
                if passes and after.is_worse_than(before, test.asserts):
                    return test
        return None

    @cached_property
    def _without_fault(self) -> list[list[Verdict]]:
        return self._run(None)

    def _run(self, fault: str | None) -> list[list[Verdict]]:
        """The verdicts of each test. There are none if the run did not reach its end."""
        self._session.fresh()
        try:
            run = self._session.student["__loading__.tests.run_in_order"]
            answer = run(msgspec.to_builtins(self._all), self._steps, self._faults, fault)
            rows = msgspec.convert(answer, list[list[tuple[bool, str, bool]]])
        except (StudentError, Stopped, msgspec.ValidationError):
            rows = []
        if len(rows) != len(self._all):
            return [[] for _ in self._tests]
        return [
            [Verdict(AssertionError() if raised else None, said, cut) for raised, said, cut in row]
            for row in rows[: len(self._tests)]
        ]


def _steps_of(modules: Mapping[str, Module], tests: Sequence[OwnTest]) -> Iterator[Step]:
    """All that runs, in order. A test runs where the file calls it, or else at the end."""
    module = modules[path := tests[0].path]
    numbers = sorted(range(len(tests)), key=lambda n: (tests[n].statements[0], tests[n].line))
    at_top = {index: n for n in numbers if not tests[n].name for index in tests[n].statements}
    by_name: dict[str, list[int]] = {}
    for number in numbers:
        by_name.setdefault(tests[number].name, []).append(number)
    called = {
        index: [n for word in re.findall(r"\w+", statement.text) for n in by_name.get(word, ())]
        for index, statement in enumerate(module.statements)
        if not isinstance(module.nodes[index], Definition)
    }
    as_main = any(index in at_top or called.get(index) for index in module.in_main)
    waiting = dict.fromkeys(n for n in numbers if tests[n].name)
    for file, index in _statements_run(modules, path, as_main):
        if file == path and index in at_top:
            yield path, index, at_top[index]
        elif file == path and called.get(index):
            for number in filter(waiting.__contains__, called[index]):
                del waiting[number]
                yield path, index, number
        else:
            yield file, index, None
    yield from ((path, 0, number) for number in waiting)


def _statements_run(
    modules: Mapping[str, Module], path: str, as_main: bool
) -> Iterator[tuple[str, int]]:
    """Those of a file and of the files that it imports. pytest first imports each conftest.py."""
    paths, left_out, started = Paths(modules), left_out_in_order(modules), {path}

    def imported(importer: str, specs: Sequence[str], depth: int) -> Iterator[tuple[str, int]]:
        for file in (paths.locate(importer, spec) for spec in specs):
            if file is not None and file not in started and depth < MAX_IMPORT_DEPTH:
                started.add(file)
                yield from run(file, False, depth + 1)

    def run(file: str, with_main: bool, depth: int) -> Iterator[tuple[str, int]]:
        module = modules[file]
        skipped = {*left_out[file], *(() if with_main else module.in_main)}
        yield from imported(file, module.stars, depth)
        for index in (each for each in range(len(module.nodes)) if each not in skipped):
            yield from imported(file, imports_of(module, index), depth)
            yield file, index

    yield from imported(path, [] if as_main else ["conftest"], 0)
    yield from run(path, as_main, 0)
