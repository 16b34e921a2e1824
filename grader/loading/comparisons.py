"""Finds where a hand-in compares anything that comes from the output of the graded code.

The output is what a class's most basic method gives. Every comparison of it may be a test, in
whatever form, except those of an experiment: one that sorts outputs into classes, or that looks at
an object which the other graded methods have worked on.
"""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from grader.loading.flow import Flow, Value
from grader.loading.outline import Function, called_name, root_name
from grader.loading.program import Program
from grader.loading.verdicts import COMPARISONS, calls_any, is_assertion, is_check

_ALSO_COMPARE = ("all", "any", "equal", "not_equal", "less", "less_equal", "greater", "eq")
_GIVE_CLASSES = ("argmax", "rint", "sign", "int")
_ROUND = ("round", "around")
_THRESHOLD = re.compile("seuil|thresh", re.I)
_EXACT = 1e-4
"""No experiment asks for so small an error."""


class Comparisons:
    """Nothing is worked out until it is asked for."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._classes = {theirs for _, theirs in program.payload["names"].values()}
        self._methods = {method for own in program.code.methods.values() for method in own}
        self._basics = {own[0] for own in program.code.methods.values() if own}

    @cached_property
    def flow(self) -> Flow:
        return Flow(self._program.modules, self._methods)

    @cached_property
    def found(self) -> list[ast.AST]:
        """The first comparison on each way that an output takes, in the order of the files."""
        flow, (fresh, worked) = self.flow, self._outputs
        comparing: set[Value] = {node for node in flow.unit_of if _compares(node)}
        comparing |= self._differences.intersection(flow.branches)  # as in `if (a - b).sum():`
        found = flow.reached_from(fresh, comparing | self._measures) & comparing - self._measures
        # A loss or a class may still be held against an exact value.
        strict = {node for node in flow.unit_of if _is_exact(node)}
        found |= flow.reached_from([*fresh, *worked], strict) & strict
        of_all = {n for n in flow.unit_of if isinstance(n, ast.Call) and called_name(n) == "all"}
        found |= flow.reached_from(fresh, found | of_all) & of_all
        return [node for node in flow.unit_of if node in found]

    @cached_property
    def verdicts(self) -> set[Value]:
        """The comparisons that surely check an output, and conditions that hold their result."""
        flow = self.flow
        derived = flow.reached_from(self._outputs[0], self._measures) - self._measures
        checks = {
            node
            for node in self.found
            if node in derived and is_check(node, of_difference=node in self._differences)
        }
        computing = {n for n in flow.unit_of if isinstance(n, ast.Compare | ast.BinOp)}
        kept = flow.reached_from(checks, computing) - computing
        return kept.intersection(flow.branches) | checks

    @cached_property
    def _differences(self) -> set[Value]:
        """What comes from an output less something."""
        derived = self.flow.reached_from(self._outputs[0])
        return self.flow.reached_from(
            node for node in derived if isinstance(getattr(node, "op", None), ast.Sub)
        )

    @cached_property
    def _measures(self) -> set[Value]:
        """Where an output becomes a class, or goes into another graded method, such as a loss."""
        others = self._calls.keys() - self._passing_on
        return {
            node
            for node in self.flow.unit_of
            if (_gives_classes(node) and node not in self._differences)
            or (isinstance(node, ast.Call) and called_name(node) in others)
        }

    @cached_property
    def _calls(self) -> dict[str, set[str]]:
        """Graded method → the graded methods that it calls."""
        calls: dict[str, set[str]] = {name: set() for name in self._methods - self._basics}
        for module in self._program.modules.values():
            classes = (n for name in self._classes for _, n in module.definitions.get(name, ()))
            for method in (member for node in classes for member in getattr(node, "body", ())):
                if isinstance(method, Function) and method.name in calls:
                    own = (call for call in ast.walk(method) if isinstance(call, ast.Call))
                    calls[method.name] |= self._methods.intersection(map(called_name, own))
        return calls

    @cached_property
    def _workers(self) -> set[str]:
        """The graded methods that work on their object: they call more than the basic one."""
        return {name for name, called in self._calls.items() if called - self._basics}

    @cached_property
    def _passing_on(self) -> set[str]:
        """The graded methods that only pass on what the basic one gives."""
        return {name for name, called in self._calls.items() if called} - self._workers

    @cached_property
    def _outputs(self) -> tuple[list[ast.AST], list[ast.AST]]:
        """The calls that give an output: of an object as it was built, and of one worked on."""
        fresh: list[ast.AST] = []
        worked: list[ast.AST] = []
        is_new: dict[tuple[str, ...], bool] = {}
        in_training = set(self._in_working_loops())
        called = {node.func for node in self.flow.unit_of if isinstance(node, ast.Call)}
        for node, unit in self.flow.unit_of.items():
            match node:
                case ast.Assign([ast.Name(name)], ast.Call() as call):
                    maker = called_name(call)
                    is_new.pop((unit.path, unit.name, name), None)
                    if maker in self._classes or maker in self.flow.functions:
                        is_new[unit.path, unit.name, name] = maker not in self._working
                case ast.Call(_, arguments) if called_name(node) in self._working:
                    for each in (node,) if called_name(node) in self._workers else arguments:
                        is_new[unit.path, unit.name, root_name(each)] = False
                case ast.Attribute(_, name) if name in self._basics and node not in called:
                    fresh.append(node)  # it is called under another name
                case ast.Call(function) if node not in in_training:
                    state = is_new.get((unit.path, unit.name, root_name(node)))
                    method = getattr(function, "attr", "")
                    if method in self._basics:
                        (worked if state is False else fresh).append(node)
                    elif method in self._passing_on or (state and isinstance(function, ast.Name)):
                        is_built_here = root_name(node) in self._classes
                        (fresh if state or is_built_here else worked).append(node)
        return fresh, worked

    @cached_property
    def _working(self) -> set[str]:
        """The `_workers`, and the student's functions that call one."""
        calls = (item for item in self.flow.unit_of.items() if isinstance(item[0], ast.Call))
        callers = {unit.name for call, unit in calls if called_name(call) in self._workers}
        return self._workers | callers - {""}

    def _in_working_loops(self) -> Iterator[ast.AST]:
        """All that is in a loop which works on an object, even the calls that come first."""
        for node in self.flow.unit_of:
            if isinstance(node, ast.For | ast.While) and calls_any(node, self._workers):
                builds = calls_any(node, self._classes)  # then each turn starts anew
                yield from () if builds else ast.walk(node)


def _compares(node: ast.AST) -> bool:
    match node:
        case ast.Compare(_, [ast.Is() | ast.IsNot()]):
            return False
        case ast.Call():
            return called_name(node) in (*COMPARISONS, *_ALSO_COMPARE)
    return isinstance(node, ast.Compare | ast.Match) or is_assertion(node)


def _is_exact(node: ast.AST) -> bool:
    sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
    values = (side.value for side in sides if isinstance(side, ast.Constant))
    return any(isinstance(value, float) and 0 < value <= _EXACT for value in values)


def _gives_classes(node: ast.AST) -> bool:
    """As `y > 0.5`, `y.round()` and `y.argmax()` do."""
    match node:
        case ast.Compare(_, [ast.Gt() | ast.GtE() | ast.Lt() | ast.LtE()], [limit]):
            if isinstance(limit, ast.Constant):
                return limit.value in (0.3, 0.4, 0.5, 0.6, 0.7)
            return bool(_THRESHOLD.search(called_name(limit)))
        case ast.Call(_, [ast.BinOp(_, ast.Mult()), *_]):  # `round(100 * y)` keeps digits
            return False
        case ast.Call(function, arguments, keywords) if called_name(node) in _ROUND:
            is_method = isinstance(function, ast.Attribute) and root_name(function) != "np"
            return len(arguments) + len(keywords) + is_method == 1
    return isinstance(node, ast.Call) and called_name(node) in _GIVE_CLASSES
