"""An assignment's checks, probes and mistakes: found, validated and put in order."""

import builtins
import dis
import inspect
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, ModuleType

from grader.assignment import SETTINGS_FILE, Assignment
from grader.errors import UserError
from grader.judge.checks import Check, check_of, place_of
from grader.judge.modules import PACKAGE, import_files
from grader.judge.probes import Probe
from grader.results import CheckInfo

UNSUPPORTED_MARKS = {
    **dict.fromkeys(("skip", "skipif", "xfail"), "Give it points=0, or remove it."),
    "parametrize": "Write one function for each check, or a loop in one.",
}


@dataclass(frozen=True)
class Suite:
    modules: dict[Path, ModuleType]
    checks: dict[str, Check]
    """In the order in which they run."""
    probes: tuple[Probe, ...]
    data: dict[str, Path]
    """The files that parts require, by name."""

    @property
    def infos(self) -> tuple[CheckInfo, ...]:
        return tuple(check.info for check in self.checks.values())

    def select(self, parts: Collection[str], public_only: bool) -> list[Check]:
        """The checks of these parts, and those that they need."""
        wanted: set[str] = set()
        for info in reversed(self.infos):
            if info.id in wanted or (info.part in parts and (info.public or not public_only)):
                wanted |= {info.id, *info.needs}
        return [check for name, check in self.checks.items() if name in wanted]


def load_suite(assignment: Assignment) -> Suite:
    if sys.flags.optimize:
        raise UserError(
            "Python is set to skip `assert`, so checks could pass wrong work: "
            "unset PYTHONOPTIMIZE, and run it without -O."
        )
    folder = assignment.folder
    files = [f for side in ("public", "hidden") for f in sorted(folder.glob(f"{side}/test_*.py"))]
    modules = import_files(folder, [*files, *folder.glob("probes.py")])
    probes = modules.pop(folder / "probes.py", None)

    found: dict[str, Check] = {}
    for module in modules.values():
        for name, function in vars(module).items():
            ours = inspect.isfunction(function) and function.__module__ == module.__name__
            if ours and name.startswith("test_"):
                if not hasattr(function, "check"):
                    raise UserError(f"{place_of(function)}: put @check(…) above {name}.")
                _refuse_marks(function, module)
                _add(check_of(function), found, assignment)
    if not found:
        raise UserError(f"{folder} has no check: write them in public/ or hidden/, as test_*.py.")
    parts = list(assignment.settings.parts)
    return Suite(
        modules,
        _in_order(found, parts),
        _probes_of(probes, assignment) if probes else (),
        {name: path for part in parts for name, path in (assignment.data_of(part) or {}).items()},
    )


def verify_names(suite: Suite) -> None:
    """Finds a name that is defined nowhere, though it be in a branch that few hand-ins reach."""
    items = [item for module in suite.modules.values() for item in vars(module).values()]
    functions = filter(inspect.isfunction, [*items, *(probe.function for probe in suite.probes)])
    for function in dict.fromkeys(map(inspect.unwrap, functions)):
        if function.__module__.startswith(f"{PACKAGE}."):
            _verify_code(function.__code__, {*function.__globals__, *vars(builtins)})


def _verify_code(code: CodeType, defined: set[str]) -> None:
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL" and step.argval not in defined and step.positions:
            raise UserError(
                f"{code.co_filename}, line {step.positions.lineno}: nothing is named "
                f"'{step.argval}'. Import it, or correct it."
            )
        if isinstance(step.argval, CodeType):
            _verify_code(step.argval, defined)


def _probes_of(module: ModuleType, assignment: Assignment) -> tuple[Probe, ...]:
    """Those that it lists in `PROBES`, or else all that it defines."""
    items = getattr(module, "PROBES", vars(module).values())
    probes = tuple(item for item in items if isinstance(item, Probe))
    for probe in probes:
        if probe.part:
            _verify_part(probe.part, place_of(probe.function), assignment)
    return probes


def _refuse_marks(function: Callable[..., object], module: ModuleType) -> None:
    """The judge runs every check, so one that its author took to be off would cost points."""
    marks = ["skip"] * hasattr(function, "__unittest_skip__")
    for holder in (function, module):
        found = getattr(holder, "pytestmark", [])
        marks += [mark.name for mark in (found if isinstance(found, list | tuple) else [found])]
    for mark in marks:
        if mark in UNSUPPORTED_MARKS:
            raise UserError(
                f"{place_of(function)}: a check cannot be marked `{mark}`. "
                + UNSUPPORTED_MARKS[mark]
            )


def _verify_part(part: str, where: str, assignment: Assignment) -> None:
    if part not in assignment.settings.parts:
        raise UserError(
            f"{where}: there is no part '{part}' in {SETTINGS_FILE}. "
            f"Choose among {', '.join(assignment.settings.parts)}."
        )


def _add(check: Check, found: dict[str, Check], assignment: Assignment) -> None:
    info = check.info
    _verify_part(info.part, check.where, assignment)
    if info.id in found:
        raise UserError(
            f"{check.where}: rename this check, as {found[info.id].where} has its name."
        )
    found[info.id] = check


def _in_order(found: dict[str, Check], parts: list[str]) -> dict[str, Check]:
    """Part by part, public first, and each check after those that it needs."""
    ordered: dict[str, Check] = {}

    def place(check: Check) -> None:
        for name in check.info.needs:
            if name not in found or (check.info.public and not found[name].info.public):
                raise UserError(f"{check.where}: it needs test_{name}, which is hidden or absent.")
            place(found[name])
        ordered.setdefault(check.info.id, check)

    for check in sorted(found.values(), key=lambda check: parts.index(check.info.part)):
        place(check)
    return ordered
