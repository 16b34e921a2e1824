"""An assignment's checks, probes and mistakes: found, validated and put in order."""

import ast
import builtins
import dis
import inspect
import re
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from types import CodeType, ModuleType

import msgspec

from grader.assignment import SETTINGS_FILE, Assignment
from grader.errors import UserError
from grader.judge.checks import Check, check_of, place_of
from grader.judge.modules import PACKAGE, how_to_define, try_imports
from grader.judge.probes import Probe
from grader.results import CheckInfo
from grader.settings.reading import refuse
from grader.settings.schema import did_you_mean

STUDENTS_NAME = re.compile(rb"\bstudent\s*\.\s*(\w*)")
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
    suite, problems = read_suite(assignment)
    refuse(problems)
    return suite


def read_suite(assignment: Assignment) -> tuple[Suite, list[str]]:
    """As much of it as can be read, and all that is wrong in it."""
    if sys.flags.optimize:
        raise UserError(
            "Python is set to skip `assert`, so checks could pass wrong work: "
            "unset PYTHONOPTIMIZE, and run it without -O."
        )
    folder, parts = assignment.folder, list(assignment.settings.parts)
    files = [f for side in ("public", "hidden") for f in sorted(folder.glob(f"{side}/test_*.py"))]
    modules, problems = try_imports(folder, [*files, *folder.glob("probes.py")])
    is_whole = not problems
    probes = _probes_of(modules.pop(folder / "probes.py", None))

    found: dict[str, Check] = {}
    for function, module in _meant_as_checks(modules):
        if not hasattr(function, "check"):
            problems.append(f"{place_of(function)}: put @check above {function.__name__}.")
            continue
        check = _in_its_part(check_of(function), parts)
        faults = [*check.faults, *_refused_marks(function, module)]
        faults += _unknown_part(check.info.part, parts)
        if (first := found.setdefault(check.info.id, check)) is not check:
            faults.append(f"rename this check, as {first.where} has its name.")
        problems += [f"{check.where}: {fault}" for fault in faults]
    for probe in probes:
        faults = _unknown_part(probe.part, parts) if probe.part else []
        problems += [f"{place_of(probe.function)}: {fault}" for fault in faults]
    if not found and not problems:
        problems.append(f"{folder} has no check: write them in public/ or hidden/, as test_*.py.")
    problems += _unmet_needs(found) if is_whole else ()
    data = {name: path for part in parts for name, path in (assignment.data_of(part) or {}).items()}
    return Suite(modules, found if problems else _in_order(found, parts), probes, data), problems


def undefined_names(suite: Suite) -> Iterator[str]:
    """Finds each name that is defined nowhere, though it be in a branch that few hand-ins reach."""
    items = [item for module in suite.modules.values() for item in vars(module).values()]
    functions = filter(inspect.isfunction, [*items, *(probe.function for probe in suite.probes)])
    told = set()
    for function in dict.fromkeys(map(inspect.unwrap, functions)):
        if function.__module__.startswith(f"{PACKAGE}."):
            file, defined = function.__code__.co_filename, {*function.__globals__, *vars(builtins)}
            for name, line in _globals_read(function.__code__):
                if name not in defined and (file, name) not in told:
                    told.add((file, name))
                    yield f"{file}, line {line}: nothing is named '{name}'. {how_to_define(name)}"


def ungraded_names(suite: Suite, assignment: Assignment) -> Iterator[str]:
    """Finds each `student.name` of a check that is not looked for in hand-ins, so fails for all."""
    code, table = assignment.settings.code, assignment.course_names
    known = [*code.names, *code.supplied]
    known += [ours for ours, new in table.functions.items() if new in known] if table else []
    told: set[str] = set()
    for file in suite.modules:
        source = file.read_bytes()
        if {name.decode() for name in STUDENTS_NAME.findall(source)} <= {*known}:
            continue  # as nearly always, and parsing is slow
        checks = (n for n in ast.parse(source).body if isinstance(n, ast.FunctionDef))
        for node in (n for each in checks if each.name.startswith("test_") for n in ast.walk(each)):
            match node:
                case ast.Attribute(ast.Name("student"), name) if name not in (*known, *told):
                    told.add(name)
                    yield (
                        f"{file}, line {node.lineno}: `student.{name}` is not defined in the "
                        f"reference, or not in `names` under [code]. "
                        + (did_you_mean(name, dict.fromkeys(known)) if known else "Add it.")
                    )


def _globals_read(code: CodeType) -> Iterator[tuple[str, int | None]]:
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL" and step.positions:
            yield step.argval, step.positions.lineno
        if isinstance(step.argval, CodeType):
            yield from _globals_read(step.argval)


def _meant_as_checks(
    modules: dict[Path, ModuleType],
) -> Iterator[tuple[Callable[..., object], ModuleType]]:
    for module in modules.values():
        for name, function in vars(module).items():
            if inspect.isfunction(function) and function.__module__ == module.__name__:
                is_declared = hasattr(function, "check") and name == function.__name__
                if is_declared or name.startswith("test_"):
                    yield function, module


def _probes_of(module: ModuleType | None) -> tuple[Probe, ...]:
    """Those that it lists in `PROBES`, or else all that it defines."""
    items = getattr(module, "PROBES", vars(module).values()) if module else ()
    return tuple(item for item in items if isinstance(item, Probe))


def _in_its_part(check: Check, parts: list[str]) -> Check:
    if check.info.part or len(parts) != 1:
        return check
    return replace(check, info=msgspec.structs.replace(check.info, part=parts[0]))


def _refused_marks(function: Callable[..., object], module: ModuleType) -> Iterator[str]:
    """The judge runs every check, so one that its author took to be off would cost points."""
    marks = ["skip"] * hasattr(function, "__unittest_skip__")
    for holder in (function, module):
        found = getattr(holder, "pytestmark", [])
        marks += [mark.name for mark in (found if isinstance(found, list | tuple) else [found])]
    for mark in marks:
        if mark in UNSUPPORTED_MARKS:
            yield f"a check cannot be marked `{mark}`. {UNSUPPORTED_MARKS[mark]}"


def _unknown_part(part: str, parts: list[str]) -> list[str]:
    """With no `parts`, the settings could not be read, and nothing can be said."""
    if part in parts or not parts:
        return []
    if not part:
        return [f'say which part it is of. For example: @check(part="{parts[0]}")']
    return [f"there is no part '{part}' in {SETTINGS_FILE}. {did_you_mean(part, parts)}"]


def _unmet_needs(found: dict[str, Check]) -> Iterator[str]:
    for check in found.values():
        for name in check.info.needs:
            if name not in found or (check.info.public and not found[name].info.public):
                yield f"{check.where}: it needs test_{name}, which is hidden or absent."


def _in_order(found: dict[str, Check], parts: list[str]) -> dict[str, Check]:
    """Part by part, public first, and each check after those that it needs."""
    ordered: dict[str, Check] = {}

    def place(check: Check) -> None:
        for name in check.info.needs:
            place(found[name])
        ordered.setdefault(check.info.id, check)

    rank = {part: at for at, part in enumerate(parts)}
    for check in sorted(found.values(), key=lambda check: rank.get(check.info.part, 0)):
        place(check)
    return ordered
