"""Finds code that is no test, but that tests may need, or that may be meant as one."""

import ast
import re
from collections.abc import Collection, Iterator, Set

from grader.loading.comparisons import Comparisons
from grader.loading.flow import Flow, Unit
from grader.loading.outline import Definition, called_name
from grader.loading.own_tests import OwnTest, find_tests, subjects_of
from grader.loading.program import Program
from grader.loading.verdicts import COMPARISONS, calls_any, is_assertion

_SAYS = ("print", "pprint", "write", "info", "warning", "error", "critical")


def preparations_in(program: Program, path: str) -> list[OwnTest]:
    """The functions of a file of tests that pytest would run, though they check nothing."""
    tests = [test for test in find_tests(program) if test.path == path]
    fixtures, autouse = tests[0].fixtures, tests[0].autouse
    return [
        OwnTest(path, (index,), "", node.lineno, name, "", fixtures, autouse, asserts=False)
        for name, definitions in program.modules[path].definitions.items()
        for index, node in definitions[-1:]
        if isinstance(node, ast.FunctionDef) and name.startswith("test")
        if all(index not in test.statements for test in tests)
    ]


def unread_comparison(program: Program, read: Collection[OwnTest] = ()) -> str | None:
    """The place of a comparison that may be meant as a test, and whose verdict was not read.

    `read` are the tests that were run and understood. Every comparison of an output of the graded
    code must lead to something that one of them raises or says, whatever form it has.
    """
    comparisons = Comparisons(program)
    flow, unread = comparisons.flow, dict.fromkeys(comparisons.found)
    for test in read:
        if unread:
            for node in _read_by(test, flow, list(unread)):
                del unread[node]
    for node in unread:
        path, index, _ = flow.unit_of[node]
        return f"{program.modules[path].statements[index].file}:{getattr(node, 'lineno', 0)}"
    return _loose_comparison(program)


def _read_by(test: OwnTest, flow: Flow, comparisons: list[ast.AST]) -> Iterator[ast.AST]:
    """Those of the comparisons that the test makes, and whose result it raises or says."""
    name = test.method or test.name
    own = [Unit(test.path, index, name) for index in test.statements]
    if test.method and own[0] not in flow.functions[name]:  # it is inherited
        own = flow.functions[name]
    run = flow.run_by(own)
    nodes = [(unit, node) for unit in run for node in flow.nodes_in[unit]]
    heard = flow.leading_to(node for _, node in nodes if _raises(node))
    if test.tells:
        said = (
            node
            for unit, node in nodes
            if _says(node)
            or (unit in own and isinstance(node, ast.Return))
            or (unit.statement in test.displayed and isinstance(node, ast.Expr))
        )
        # Only some ways to write a count are understood.
        heard |= flow.leading_to(said, {node for _, node in nodes if _counts(node)})
    for node in comparisons:
        unit = flow.unit_of[node]
        # A script's variables are computed by whatever it takes.
        if node in heard and (unit in run or not name or not unit.name):
            yield node


def _raises(node: ast.AST) -> bool:
    exits = isinstance(node, ast.Expr) and called_name(node.value) == "exit"
    return exits or isinstance(node, ast.Raise) or is_assertion(node)


def _counts(node: ast.AST) -> bool:
    adds = isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add | ast.Sub)
    return adds or (isinstance(node, ast.Call) and called_name(node) in ("sum", "int", "len"))


def _says(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and called_name(node.value) in _SAYS


def _loose_comparison(program: Program) -> str | None:
    """The place of an `allclose` or the like near the graded code, outside any test.

    It may be given an output in a way that we cannot follow, as through `getattr`.
    """
    subjects = subjects_of(program)
    in_tests = {(test.path, index) for test in find_tests(program) for index in test.statements}
    read = _words(" ".join(program.modules[path].statements[i].text for path, i in in_tests))
    for path, module in program.modules.items():
        for index, statement in enumerate(module.statements):
            node = module.nodes[index]
            if (path, index) in in_tests or not any(name in statement.text for name in COMPARISONS):
                continue
            if not read.isdisjoint((*statement.binds, *statement.changes)):
                continue  # a test uses it
            around = statement.text if isinstance(node, Definition) else program.sources[path]
            if subjects & _words(around) and _only_compares(node, subjects):
                return f"{statement.file}:{statement.line}"
    return None


def _only_compares(node: ast.stmt, subjects: Set[str]) -> bool:
    """Code that defines a graded method, as another model does, compares for its own ends."""
    defined = (inner.name for inner in ast.walk(node) if isinstance(inner, Definition))
    return subjects.isdisjoint(defined) and calls_any(node, COMPARISONS)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
