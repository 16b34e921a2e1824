"""Tells, by parsing, whether code prints or returns the verdict of a comparison.

Printing values side by side is no verdict: a person would have to compare them.
"""

import ast
import re
from collections.abc import Callable, Collection

from grader.loading.outline import called_name, statements_in

COMPARISONS = ("allclose", "isclose", "array_equal", "array_equiv")
MAY_COMPARE = re.compile("|".join([*COMPARISONS, "[=!]=", "<", "[^-]>", "except"]))
TEST_NAME = re.compile(r"test|verif|check", re.I)

_KEEP_A_VERDICT = ("all", "any", "bool", "str", "format")
_TOLERANCE = re.compile(r"tol|eps|seuil", re.I)
_LARGEST_TOLERANCE = 0.05


class Verdicts:
    """Follows verdicts through the statements of one function, or of a file's top level."""

    def __init__(
        self, is_named_test: bool, is_on_output: Callable[[ast.AST], bool] = lambda _: False
    ) -> None:
        """`is_on_output` tells whether a condition checks what the graded code gives."""
        self._is_on_output = is_on_output
        self._is_named_test = is_named_test
        """Elsewhere `==` is mostly a demonstration's, unless on a shape or an output."""
        self._names: set[str] = set()

    def are_told_in(self, node: ast.AST) -> bool:
        """Whether this statement, or any inside it, prints, returns or passes on a verdict."""
        try:
            return bool([inner for inner in statements_in(node, deep=True) if self._tells(inner)])
        except RecursionError:
            return False

    def _tells(self, node: ast.AST) -> bool:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AugAssign(ast.Name(name), _, value):
                if self.is_verdict(value):
                    self._names.add(name)
            case ast.Expr(ast.Call() as call):
                return not called_name(call).startswith("assert") and any(
                    map(self.is_verdict, call.args)
                )
            case ast.Return(ast.expr() as value):
                return self.is_verdict(value)
            case ast.If(test):
                raises = any(isinstance(each, ast.Raise | ast.Assert) for each in node.body)
                return not raises and (self.is_verdict(test) or self._is_on_output(test))
            case ast.Try(body, [_, *_]):
                inside = (inner for each in body for inner in statements_in(each))
                return any(map(is_assertion, inside))
        return False

    def is_verdict(self, node: ast.AST) -> bool:
        match node:
            case ast.Name(name):
                return name in self._names
            case ast.Compare():
                return self._compares(node)
            case ast.Call(function, arguments) if called_name(node) in _KEEP_A_VERDICT:
                return any(map(self.is_verdict, [*arguments, getattr(function, "value", function)]))
            case ast.Call():
                return called_name(node) in COMPARISONS
            case ast.BoolOp(_, parts) | ast.JoinedStr(parts) | ast.Tuple(parts) | ast.List(parts):
                return any(map(self.is_verdict, parts))
            case ast.BinOp(left, ast.Add() | ast.BitAnd() | ast.Mod(), right):
                return self.is_verdict(right) or (
                    not isinstance(left, ast.BinOp) and self.is_verdict(left)
                )
            case ast.IfExp(test):
                return self.is_verdict(test) or self._is_on_output(test)
            case ast.UnaryOp(_, inner) | ast.FormattedValue(inner):
                return self.is_verdict(inner)
            case ast.GeneratorExp(inner) | ast.ListComp(inner):
                return self.is_verdict(inner)
        return False

    def _compares(self, node: ast.Compare) -> bool:
        sides = [node.left, *node.comparators]
        if _is_equality(node) and any(getattr(side, "attr", "") == "shape" for side in sides):
            return True
        if not is_check(node, of_difference=True):
            return False
        is_distance = not _is_equality(node) and any(map(_is_distance, ast.walk(node)))
        return self._is_named_test or is_distance or self._is_on_output(node)


def is_check(node: ast.AST, of_difference: bool) -> bool:
    """Whether it asks if two things are equal, or if their difference is within a tolerance."""
    if not isinstance(node, ast.Compare):
        return isinstance(node, ast.Call) and called_name(node) in COMPARISONS
    sides = [node.left, *node.comparators]
    if _is_equality(node):
        return not any(map(_steers, sides))
    is_order = isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE)
    return is_order and of_difference and any(map(_is_tolerance, sides))


def calls_any(node: ast.AST, names: Collection[str]) -> bool:
    """Whether a function or method of one of these names is called anywhere in it."""
    calls = (inner for inner in ast.walk(node) if isinstance(inner, ast.Call))
    return any(called_name(call) in names for call in calls)


def is_assertion(node: ast.AST) -> bool:
    """Whether a statement is an `assert` that can fail, or a call such as `assertEqual`."""
    match node:
        case ast.Assert(test):
            return not (isinstance(test, ast.Constant) and test.value)
        case ast.Expr(ast.Call() as call):
            return called_name(call).startswith(("assert", "fail"))
    return False


def _is_equality(node: ast.Compare) -> bool:
    return isinstance(node.ops[0], ast.Eq | ast.NotEq)


def _steers(side: ast.expr) -> bool:
    """As in `name == "relu"` and `epoch % 10 == 0`, which check no result."""
    is_word = isinstance(side, ast.Constant) and isinstance(side.value, str | None)
    return is_word or (isinstance(side, ast.BinOp) and isinstance(side.op, ast.Mod))


def _is_tolerance(side: ast.expr) -> bool:
    if isinstance(side, ast.Constant):
        return isinstance(side.value, float) and 0 < side.value <= _LARGEST_TOLERANCE
    return isinstance(side, ast.Name) and bool(_TOLERANCE.search(side.id))


def _is_distance(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and called_name(node) in ("abs", "fabs", "norm")
