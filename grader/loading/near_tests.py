"""Finds code that is no test, but that tests may need, or that may be meant as one."""

import ast
import re

from grader.loading.outline import Function, called_name
from grader.loading.own_tests import OwnTest, find_tests
from grader.loading.program import Program
from grader.loading.verdicts import COMPARISONS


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


def loose_comparison(program: Program) -> str | None:
    """The place of some code that uses the graded code and compares, outside any test."""
    graded = {theirs for _, theirs in program.payload["names"].values()}
    subjects = graded.union(*program.code.methods.values())
    for path, module in program.modules.items():
        in_tests = {i for test in find_tests(program) if test.path == path for i in test.statements}
        read = _words(" ".join(module.statements[index].text for index in in_tests))
        for index, statement in enumerate(module.statements):
            node = module.nodes[index]
            if index in in_tests or not any(name in statement.text for name in COMPARISONS):
                continue
            around = statement.text if isinstance(node, Function) else program.sources[path]
            is_for_a_test = not read.isdisjoint((*statement.binds, *statement.changes))
            if _compares_by_itself(node) and subjects & _words(around) and not is_for_a_test:
                return f"{statement.file}:{statement.line}"
    return None


def _compares_by_itself(node: ast.stmt) -> bool:
    """A class, or a function with parameters, only compares for whoever calls it."""
    if isinstance(node, ast.ClassDef) or (isinstance(node, Function) and node.args.args):
        return False
    calls = (inner for inner in ast.walk(node) if isinstance(inner, ast.Call))
    return any(called_name(call) in COMPARISONS for call in calls)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
