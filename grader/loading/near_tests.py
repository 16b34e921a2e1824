"""Finds code that is no test, but that tests may need, or that may be meant as one."""

import ast
import re
from collections.abc import Set

from grader.loading.outline import Definition
from grader.loading.own_tests import OwnTest, find_tests, subjects_of
from grader.loading.program import Program
from grader.loading.verdicts import COMPARISONS, calls_any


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
