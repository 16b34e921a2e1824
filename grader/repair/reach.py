"""Leaves out of the search the experiments and demonstrations that the graded code never uses."""

import ast
import re
from collections.abc import Iterator

from grader.loading import Program
from grader.loading.damage import LOST
from grader.loading.outline import first_line
from grader.repair.edits import Texts

MOST_UNUSED = 12
"""This many unused statements stay, since one may be unused only because its name is misspelt."""


def within_reach(program: Program, texts: Texts) -> Texts:
    """The texts with spaces in place of what is out of reach, so that no position changes."""
    if program.in_order:
        return texts  # every statement runs
    lines = {file: text.split("\n") for file, text in texts.items()}
    for file, node in [each for each in _unused(program) if each[0] in texts][MOST_UNUSED:]:
        own = range(first_line(node) - 1, min(node.end_lineno or 0, len(lines[file])))
        for index in own:
            lines[file][index] = " " * len(lines[file][index])
    return {file: "\n".join(each) for file, each in lines.items()}


def _unused(program: Program) -> Iterator[tuple[str, ast.stmt]]:
    """The functions and calls, on lines of their own, that no class or graded name leads to."""
    modules = program.modules.values()
    pairs = [pair for m in modules for pair in zip(m.statements, m.nodes, strict=True)]
    writers: dict[str, list[int]] = {}
    for index, (statement, _) in enumerate(pairs):
        for name in (*statement.binds, *statement.changes, *statement.touches):
            writers.setdefault(name, []).append(index)
    pending = [
        index
        for index, (statement, node) in enumerate(pairs)
        if isinstance(node, ast.ClassDef) or LOST in statement.text
    ]
    graded = (*program.code.names, *(name for _, name in program.payload["names"].values()))
    pending += [index for name in graded for index in writers.pop(name, ())]
    for index in pending:
        words = dict.fromkeys(re.findall(r"\w+", pairs[index][0].text))
        pending += [other for word in words for other in writers.pop(word, ())]
    used = set(pending)
    for index, (statement, node) in enumerate(pairs):
        following = pairs[index + 1][0] if index + 1 < len(pairs) else None
        shares_a_line = following and following[:2] == (statement.file, node.end_lineno)
        is_apart = not (node.col_offset or shares_a_line)
        if index not in used and is_apart and isinstance(node, ast.FunctionDef | ast.Expr):
            yield statement.file, node
