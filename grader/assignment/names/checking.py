"""Prepares the author's checks and guest modules for a course's names.

Only classes are renamed in their text. A member's name may be a part's id or a variable there, so
it stays, and is put into the course's in the sandbox: see `sandbox/guest/course_names.py`.
"""

import ast
from collections.abc import Collection, Iterator, Mapping

from grader.assignment.cells import Place
from grader.assignment.names.code import Renamer
from grader.assignment.names.name_table import NameTable
from grader.assignment.names.trees import Edit, Function, Offsets, edited
from grader.assignment.names.words import AS_CODE, word_edits

REFLECTING = ("__dict__", "__globals__", "__code__", "__kwdefaults__")
STAND_INS = {"inspect.signature": "signature", "object.__setattr__": "force"}
"""What sees a student's names without `getattr` → the method of `CourseNames` that replaces it."""

SAYING = ("fail", "review", "show", "Note", "expect", "numbers", "raises", "msg")
"""What these are given is renamed in the result. Twice would undo a swap of two names."""


def renamed_checks(
    texts: Mapping[Place, str], table: NameTable, own_modules: Collection[str] = ()
) -> dict[Place, str]:
    """With the course's classes, and all its names in what students read."""
    classes = NameTable(table.classes, {}, {name: {} for name in table.classes}, {}, {})
    renamer = Renamer(texts, classes, ["assignment", *own_modules])
    renamed = {}
    for place, tree in renamer.trees.items():
        edits = [*renamer.edits(place), *_in_wording(texts[place], tree, table)]
        renamed[place] = edited(texts[place], {edit.start: edit for edit in edits}.values())
    return renamed


def _in_wording(text: str, tree: ast.Module, table: NameTable) -> Iterator[Edit]:
    """In docstrings, in the sentences given to decorators, and in strings that quote code."""
    offsets = Offsets(text)
    functions = [node for node in ast.walk(tree) if isinstance(node, Function)]
    titles = {
        id(keyword.value)
        for function in functions
        for decorator in function.decorator_list
        for keyword in getattr(decorator, "keywords", ())
        if isinstance(keyword.value, ast.Constant) and " " in str(keyword.value.value)
    }
    titles |= {id(f.body[0].value) for f in functions if isinstance(f.body[0], ast.Expr)}
    left = {
        id(v) for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for v in node.values
    }
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    for call in (each for each in calls if getattr(each.func, "id", "") in SAYING):
        left |= {id(each) for each in (*call.args, *(each.value for each in call.keywords))}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in left:
            start, end = offsets.span(node)
            if id(node) in titles or AS_CODE.search(node.value):
                for edit in word_edits(text[start:end], table):
                    yield Edit(start + edit.start, start + edit.end, edit.new)


def through_course_names(text: str, table: NameTable) -> str:
    """A guest module that asks a student's objects for members and keywords by the course's."""
    return ast.unparse(_Through(table).visit(ast.parse(text))) + "\n"


class _Through(ast.NodeTransformer):
    def __init__(self, table: NameTable) -> None:
        self.table = table

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        if stand_in := STAND_INS.get(ast.unparse(node)):
            return _of_names(stand_in)
        self.generic_visit(node)
        if node.attr in self.table.renamed_members or node.attr in REFLECTING:
            node.value = ast.Call(_of_names("of"), [node.value], [])
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        renamed = self.table.renamed_arguments
        if renamed and any(each.arg is None or each.arg in renamed for each in node.keywords):
            node.func = ast.Call(_of_names("calling"), [node.func], [])
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.MatchValue:
        """A pattern can hold no call."""
        return node


def _of_names(method: str) -> ast.expr:
    return ast.Attribute(ast.Name("__names__"), method)
