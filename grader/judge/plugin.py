"""The pytest plugin: collects the checks once, then runs the same items for each submission."""

import traceback
from collections.abc import Callable, Generator
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pytest
import pytest_jsonreport.plugin as json_report

from grader.errors import GraderFault, UserError
from grader.judge.checks import Check, check_of, place_of
from grader.judge.hand_in import CURRENT, HandIn
from grader.judge.modules import FIXTURES, describe
from grader.judge.probes import Answer
from grader.judge.suite import Suite
from grader.judge.symptoms import symptom
from grader.judge.unusable import is_about_a_value, verdict_on
from grader.judge.verdicts import Failure
from grader.results import Message, Outcome, msg
from grader.sandbox import Stopped, StudentError
from grader.settings.schema import did_you_mean

SETTINGS = Path(__file__).with_name("pytest.ini")
LEFT_OUT = (
    *("cacheprovider", "capture", "debugging", "doctest", "faulthandler", "junitxml", "logging"),
    *("pastebin", "recwarn", "setuponly", "setupplan", "skipping", "stepwise", "subtests"),
    *("terminalprogress", "threadexception", "tmpdir", "unittest", "unraisableexception"),
    "warnings",
)
"""pytest's plugins that take time, write files, or change state that other threads share."""


class CheckItem(pytest.Function):
    @cached_property
    def ihook(self) -> Any:
        """pytest would look for this file's conftest.py again before each hook."""
        return super().ihook

    @cached_property
    def plain_fixtures(self) -> dict[str, Callable[[], object]] | None:
        """The function of each fixture, if all are the judge's own: those need no teardown."""
        definitions = self._fixtureinfo.name2fixturedefs
        functions = {name: each[-1].func for name, each in definitions.items()}
        ours = all(function.__module__ == __name__ for function in functions.values())
        return functions if ours and "request" not in self.fixturenames else None

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException]) -> str:  # type: ignore[override]
        """Formatting a traceback would cost more than the check."""
        return excinfo.typename


class JudgePlugin:
    def __init__(self, folder: Path, suite: Suite, serve: Callable[[], None]) -> None:
        self._folder = folder
        self._suite = suite
        self._serve = serve
        self._report = json_report.JSONReport()
        self._items: dict[str, CheckItem] = {}
        self._running = ""
        self._requests_before = 0
        self._generators: dict[str, np.random.Generator] = {}
        self._error: BaseException | None = None
        self.first_quantity: Message | None = None

    def main(self) -> None:
        """Run pytest, which calls `serve` once the checks are collected."""
        folder = str(self._folder)
        # Rooted in the assignment, so that no conftest.py of the working folder is run.
        arguments = ["-c", str(SETTINGS), "--rootdir", folder, "--confcutdir", folder]
        arguments += ["--json-report-omit", "collectors", "log", "streams", "warnings", "keywords"]
        # Not in the settings, which are read only after these have been imported.
        arguments += [f"-pno:{name}" for name in LEFT_OUT]
        plugins = [json_report, self, self._report]
        pytest.main([*arguments, "--", *map(str, self._suite.modules)], plugins)

    def run(self, checks: list[Check], hand_in: HandIn) -> None:
        """Give each check its outcome, in `hand_in.outcomes`."""
        # The report would otherwise keep a failure of the previous submission.
        self._report._json_tests.clear()
        self.first_quantity = None
        # In one go, which takes a fifth of the time that it would between calls to the sandbox.
        items = (self._items[check.info.id] for check in checks)
        self._generators = {i.name: hand_in.rng(i.name) for i in items if "rng" in i.fixturenames}
        for check in checks:
            info = check.info
            waits_for = tuple(n for n in info.needs if hand_in.outcomes[n].status != "passed")
            if waits_for:
                hand_in.outcomes[info.id] = Outcome(info.id, "waiting", waits_for=waits_for)
                continue
            item, self._error, hand_in.exhibits = self._items[info.id], None, []
            self._running = item.name
            hand_in.session.next_check(check.cpu)
            self._requests_before = hand_in.session.round_trips
            self._run_item(item)
            hand_in.outcomes[info.id] = self._outcome(item, check, hand_in)

    def symptom_of(self, check: Check, hand_in: HandIn) -> Answer | None:
        """Run one check, and give how it ended. One that waits for another tells nothing."""
        hand_in.session.last_value = None
        self.run([check], hand_in)
        if hand_in.outcomes[check.info.id].status == "waiting":
            return None
        return symptom(self._error, hand_in.session.last_value)

    def _run_item(self, item: CheckItem) -> None:
        """pytest's phases and hooks cost more than most checks, so only who needs them has them."""
        if (fixtures := item.plain_fixtures) is None:
            # With no next item every fixture is torn down, so none outlives a submission.
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
            return
        try:
            item.obj(**{name: fixtures[name]() for name in item._fixtureinfo.argnames})
        except BaseException as error:  # pytest's own failures are no `Exception`
            self._error = error
            # Or its frames would hold the hand-in until the next slow collection.
            traceback.clear_frames(error.__traceback__)
        outcome: Literal["passed", "failed"] = "passed" if self._error is None else "failed"
        report = pytest.TestReport(item.nodeid, item.location, {}, outcome, None, "call")
        self._report.pytest_runtest_logreport(report)

    def _outcome(self, item: pytest.Item, check: Check, hand_in: HandIn) -> Outcome:
        name, error, exhibits = check.info.id, self._error, tuple(hand_in.exhibits)
        if self._report._json_tests[item.nodeid]["outcome"] == "passed":
            return Outcome(name, "passed", 1.0, exhibits=exhibits)
        if isinstance(error, StudentError):
            return Outcome(name, "failed", raised=error.raised, exhibits=exhibits)
        if isinstance(error, Stopped):
            return Outcome(name, "failed", message=error.message, exhibits=exhibits)
        if isinstance(error, Failure):
            self.first_quantity = self.first_quantity or error.quantity
            return Outcome(
                name,
                "failed",
                error.credit,
                error.message,
                error.mismatch,
                exhibits=exhibits,
                nothing_handed_in=error.nothing_handed_in,
            )
        if isinstance(error, AssertionError | pytest.fail.Exception):
            return Outcome(name, "failed", message=msg("judge.not-as-asked"), exhibits=exhibits)
        if isinstance(error, GraderFault):
            raise error
        session = hand_in.session
        if error and session.round_trips > self._requests_before and is_about_a_value(error):
            message, doubts = verdict_on(error, session.last_value, check.info, self._folder)
            hand_in.reviews += doubts
            return Outcome(name, "failed", message=message, exhibits=exhibits)
        cause = describe(error, self._folder) if error else check.where
        raise GraderFault(f"The check test_{name} broke: {cause}")

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        config.pluginmanager.unregister(name="terminalreporter")

    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> Any:
        module = pytest.Module.from_parent(parent, path=module_path)
        module.obj = self._suite.modules[module_path]
        return module

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Module, name: str, obj: Any) -> Any:
        if name.startswith("test_") and getattr(obj, "__module__", "") == collector.obj.__name__:
            return CheckItem.from_parent(collector, name=name)
        return []

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            assert isinstance(item, CheckItem)
            self._items[check_of(item.obj).info.id] = item

    def problems(self) -> UserError | None:
        """The arguments of checks that are no fixtures."""
        found = [
            f"{place_of(item.obj)}: there is no fixture '{name}'. {did_you_mean(name, FIXTURES)}"
            for item in self._items.values()
            for name in item.fixturenames
            if name not in ("request", *item._fixtureinfo.name2fixturedefs)
        ]
        return UserError("\n".join(found)) if found else None

    def pytest_runtestloop(self) -> bool:
        self._serve()
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        if call.excinfo is not None and self._error is None:
            self._error = call.excinfo.value
        return (yield)

    def pytest_json_runtest_stage(self, report: pytest.TestReport) -> dict[str, str]:
        """The report's own entry would also format a text, which nobody reads."""
        return {"outcome": report.outcome}

    @pytest.fixture
    def hand_in(self) -> HandIn:
        return CURRENT.get()

    @pytest.fixture
    def data(self) -> dict[str, Path]:
        return self._suite.data

    @pytest.fixture
    def student(self) -> Any:
        return CURRENT.get().session.student

    @pytest.fixture
    def rng(self) -> np.random.Generator:
        return self._generators.pop(self._running, None) or CURRENT.get().rng(self._running)
