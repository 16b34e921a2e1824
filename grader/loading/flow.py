"""Follows values through the code outside the graded classes, by parsing.

The result is a graph, with an edge from each value to those that are computed from it or chosen
by it. Functions and attributes are matched by name alone, so it has too many edges, not too few.
"""

import ast
from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from typing import NamedTuple

from grader.loading.outline import FILLS, Function, Module, called_name
from grader.loading.verdicts import TEST_NAME

Value = Hashable
"""A piece of syntax, or a tuple that names a variable, attribute, argument or result."""


class Unit(NamedTuple):
    """A function, a method, or a top-level statement, which has no name."""

    path: str
    statement: int
    name: str = ""


class Flow:
    def __init__(self, modules: Mapping[str, Module], methods: Set[str]) -> None:
        """The graded `methods` are left out, and so are models: classes that have several."""
        self.unit_of: dict[ast.AST, Unit] = {}
        """Every statement and expression that was followed, in the order in which they run."""
        self.nodes_in: dict[Unit, list[ast.AST]] = defaultdict(list)
        self.branches: list[ast.AST] = []
        """The conditions of each `if` and `while`, and the subject of each `match`."""
        self.functions: dict[str, list[Unit]] = defaultdict(list)
        self._words: dict[Unit, set[str]] = defaultdict(set)
        self._uses: dict[Value, list[Value]] = defaultdict(list)
        self._sources: dict[Value, list[Value]] = defaultdict(list)
        self._keeping = FILLS | methods
        """Methods that leave in their object what they are given, or what they compute."""
        for path, module in modules.items():
            variables: dict[str, Value] = {}
            for index, node in enumerate(module.nodes):
                for name, own in _units_in(node, methods):
                    self._unit = Unit(path, index, name)
                    self._variables = {} if name else variables
                    self._result: Value = None
                    self._globals: set[str] = set()
                    with suppress(RecursionError):
                        self._statement(own, None)
        for piece, unit in self.unit_of.items():
            self.nodes_in[unit].append(piece)

    def reached_from(self, starts: Iterable[Value], ends: Container[Value] = ()) -> set[Value]:
        """The `starts` and all that depends on them. Nothing is followed past one of the `ends`."""
        return _closure(starts, self._uses, ends)

    def leading_to(self, ends: Iterable[Value], starts: Container[Value] = ()) -> set[Value]:
        """The `ends` and all that they depend on, back to any of the `starts`."""
        return _closure(ends, self._sources, starts)

    def run_by(self, units: Iterable[Unit]) -> set[Unit]:
        """The `units`, and the functions that they name, however indirectly."""
        reached = set(units)
        waiting, named = list(reached), set[str]()
        while waiting:
            words = self._words[waiting.pop()] - named
            named |= words
            new = {unit for word in words for unit in self.functions.get(word, ())} - reached
            reached |= new
            waiting += new
        return reached

    def _link(self, sources: Iterable[Value | None], value: Value) -> None:
        for source in sources:
            if source is not None:
                self._uses[source].append(value)
                self._sources[value].append(source)

    def _statement(self, node: ast.AST, branch: Value | None) -> None:
        """`branch` is what decides whether the statement runs."""
        self._link([branch], node)
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._function(node.name, node.args, node.body)
            case ast.Global(names):
                self._globals.update(names)
            case ast.Assign([ast.Name(name)], ast.Lambda(arguments, body)):
                self._function(name, arguments, [ast.copy_location(ast.Return(body), body)])
            case ast.Assign(targets, value):
                self._assign(targets, value, node, replaces=branch is None)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign([target], value, node, replaces=branch is None)
            case ast.AugAssign(target, _, value):
                self._assign([target], value, node, replaces=False)
            case ast.For(target, values, body, otherwise):
                self._assign([target], values, node, replaces=True)
                self._block([*body, *otherwise], branch or ("loop", node))
            case ast.If(test) | ast.While(test) | ast.Match(test):
                self.branches.append(test)
                self._link([self._expression(test)], node)
                self._parts(node, node, skipped=test)
            case _:
                self._parts(node, branch)
        self.unit_of[node] = self._unit
        match node:
            case ast.Expr(ast.Call(ast.Name(name))) if branch:  # as in `if wrong: complain()`
                self._link([branch], ("call", name))
            case ast.Return() | ast.Expr(ast.Yield()):
                self._link([node], self._result)
            case ast.Expr(ast.Call(ast.Attribute(owner, name))) if name in self._keeping:
                self._store(owner, node, replaces=False)

    def _parts(self, node: ast.AST, branch: Value | None, skipped: ast.AST | None = None) -> None:
        for part in ast.iter_child_nodes(node):
            if not isinstance(part, ast.expr):
                self._statement(part, branch)
            elif part is not skipped:
                self._link([self._expression(part)], node)

    def _block(self, statements: Iterable[ast.stmt], branch: Value | None) -> None:
        for statement in statements:
            self._statement(statement, branch)

    def _function(self, name: str, arguments: ast.arguments, body: list[ast.stmt]) -> None:
        self.functions[name].append(self._unit)
        self._variables.pop(name, None)
        outer = self._variables, self._result
        self._variables, self._result = dict(self._variables), ("result", name)
        in_order = [each for each in arguments.args if each.arg not in ("self", "cls")]
        for place, each in enumerate([*in_order, arguments.vararg, *arguments.kwonlyargs]):
            if each is not None:
                self._variables[each.arg] = each
                given = [("argument", name, key) for key in (place, each.arg, "*")]
                self._link([*given, ("result", each.arg)], each)  # the last is a fixture's
        self._block(body, None)
        for statement in body:
            self._link([("call", name)], statement)
        self._variables, self._result = outer

    def _assign(
        self, targets: list[ast.expr], value: ast.expr, node: ast.AST, replaces: bool
    ) -> None:
        self._link([self._expression(value)], node)
        for target in targets:
            if isinstance(target, ast.Name):  # an assignment makes it local
                self._variables.setdefault(target.id, ("variable", target))
            self._store(target, node, replaces)

    def _store(self, target: ast.expr, value: Value, replaces: bool) -> None:
        """Unless the value `replaces` what the target held, the target may hold either."""
        match target:
            case ast.Name(name):
                is_local = (replaces or name in self._variables) and name not in self._globals
                if not (self._unit.name and is_local):
                    self._link([value], ("global", name))
                if replaces or name not in self._variables:
                    self._variables[name] = ("variable", target)
                    self._link([None if replaces else ("global", name)], ("variable", target))
                self._link([value], self._variables[name])
            case ast.Attribute(_, name):
                self._link([value], ("attribute", name))
            case ast.Subscript(inner) | ast.Starred(inner):
                self._store(inner, value, replaces=False)
            case ast.Tuple(parts) | ast.List(parts):
                for part in parts:
                    self._store(part, value, replaces)

    def _expression(self, node: ast.AST) -> Value:
        for loop in getattr(node, "generators", ()):
            self._assign([loop.target], loop.iter, loop, replaces=True)
            self.branches += loop.ifs
            self._link(map(self._expression, loop.ifs), node)
        parts = (p for p in ast.iter_child_nodes(node) if isinstance(p, ast.expr | ast.keyword))
        self._link(map(self._expression, parts), node)
        self.unit_of[node] = self._unit
        match node:
            case ast.Name(name):
                self._words[self._unit].add(name)
                own = self._variables.get(name)
                self._link([own] if own else [("global", name), ("result", name)], node)
            case ast.Attribute(_, name):
                self._words[self._unit].add(name)
                self._link([("attribute", name), ("result", name)], node)
            case ast.NamedExpr(target):
                self._store(target, node, replaces=True)
            case ast.IfExp(test):
                self.branches.append(test)
            case ast.Call(_, arguments, keywords):
                name = called_name(node)
                for place, each in enumerate(arguments):
                    key = "*" if isinstance(each, ast.Starred) else place
                    self._link([each], ("argument", name, key))
                for keyword in keywords:
                    self._link([keyword], ("argument", name, keyword.arg or "*"))
        return node


def _closure(
    starts: Iterable[Value], edges: Mapping[Value, list[Value]], ends: Container[Value] = ()
) -> set[Value]:
    reached = set(starts)
    waiting = list(reached)
    while waiting:
        new = set(edges.get(waiting.pop(), ())) - reached
        reached |= new
        waiting += (value for value in new if value not in ends)
    return reached


def _units_in(node: ast.stmt, graded: Container[str]) -> Iterator[tuple[str, ast.stmt]]:
    """Each unit's name and syntax. Of a model, only the methods that are named as tests."""
    if isinstance(node, ast.ClassDef):
        methods = [member for member in node.body if isinstance(member, Function)]
        is_model = sum(method.name in graded for method in methods) > 1
        own = (method for method in methods if method.name not in graded)
        yield from ((m.name, m) for m in own if not is_model or TEST_NAME.search(m.name))
    elif not isinstance(node, Function):
        yield "", node
    elif node.name not in graded:
        yield node.name, node
