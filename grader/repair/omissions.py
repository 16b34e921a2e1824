"""A statement that was left out, where the student's own code shows what it would have been."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from grader.repair.code import Routine, variable_of
from grader.repair.edits import CodeEdit, Splice
from grader.repair.reference import tokens_of
from grader.repair.statements import added_after, block_of
from grader.support.spelling import words_of

LONGEST_COPY = 6
"""In names and operators. So much may be added even to a function of one statement."""
MOST_UNCALLED = 2
"""A class with more methods that nothing calls offers a choice, and none is taken."""


def omission_edits(routine: Routine, statement: Any, asked: frozenset[str]) -> Iterator[CodeEdit]:
    """`asked` are the names of the reference's functions, which the checks may call themselves."""
    if block_of(routine, statement):
        yield from _parallels(routine, statement)
        yield from _uncalled(routine, statement, asked)
        yield from _every_item(routine, statement)
        yield from _carried_over(routine, statement)


def _parallels(routine: Routine, statement: Any) -> Iterator[CodeEdit]:
    """The statement once more, for a value that is computed or given, and never used.

    The bias is updated as the weights are, and one curve is noted as another is.
    """
    target = getattr(statement, "target", None) or getattr(statement, "targets", [None])[0]
    if not (isinstance(statement, ast.Expr) or isinstance(target, ast.Attribute | ast.Subscript)):
        return
    text = routine.text(statement)
    nodes = list(ast.walk(statement))
    given = routine.parameters[bool(routine.owner) :]
    names = (node.id for node in nodes if isinstance(node, ast.Name))
    read = dict.fromkeys(name for name in names if name in routine.stores or name in given)
    keys = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    # What it is done to changes too: a key, or the attribute that is set.
    others = [(key, new) for key in keys[:1] for new in sorted(routine.code.strings)[:20]]
    if isinstance(target, ast.Attribute):
        others += [(target.attr, new) for new in routine.attributes]
    for unused in (*routine.unused, *(name for name in given if not routine.reads[name])):
        place = statement
        if routine.stores.get(unused, 0) > statement.lineno:  # it has to follow that
            place = next(s for s in routine.statements if s.lineno == routine.stores[unused])
        for name in read if not hasattr(place, "body") else ():
            for old, new in others:
                copy = _renamed(_renamed(text, name, unused), old, new)
                is_apt = any(word[0] == new[0] for word in words_of(unused)) + (new in unused)
                if new != old:
                    edit = added_after(routine, place, copy, "new", 2.5 - 1.2 * is_apt)
                    yield edit._replace(is_long=len(tokens_of(copy)) <= LONGEST_COPY)


def _renamed(text: str, old: str, new: str) -> str:
    return re.sub(rf"\b{re.escape(old)}\b", new, text)


def _uncalled(routine: Routine, statement: Any, asked: frozenset[str]) -> Iterator[CodeEdit]:
    """A call of a method of the class that was written and is never called."""
    code = routine.code
    methods = [
        other
        for other in code.routines
        if routine.owner and other.owner is routine.owner and other is not routine
        if isinstance(other.node, ast.FunctionDef) and not other.node.decorator_list
        if other.name[:2] != "__" and other.name not in code.called and other.name not in asked
    ]
    is_leaving = isinstance(statement, ast.Return | ast.Raise) or hasattr(statement, "body")
    variables = [*routine.variables(statement), *routine.unused, *routine.stores]
    for method in methods if len(methods) <= MOST_UNCALLED else ():
        needed = method.parameters[1 : len(method.node.args.args) - len(method.node.args.defaults)]
        own = [next((v for v in variables if v in (p, f"self.{p}")), "") for p in needed]
        for arguments in {", ".join(own): all(own), ", ".join(routine.unused): True}.items():
            call = f"self.{method.name}({arguments[0]})"
            if not arguments[1]:
                continue
            if (
                isinstance(statement, ast.Expr)
                and variable_of(statement.value) == call.split("(")[0]
            ):
                splice = Splice(*routine.script.span(statement), call)
                yield routine.edit(splice, "bracket", 0, "typing")
            elif not is_leaving:
                late = len(routine.statements) - routine.statements.index(statement)
                yield added_after(routine, statement, call, "new", min(late, 8) / 8)


def _every_item(routine: Routine, statement: Any) -> Iterator[CodeEdit]:
    """What is done to the first or the last item alone, done to each in turn."""
    if not isinstance(statement, ast.Expr | ast.Assign):
        return
    match statement.value:
        case ast.Call(ast.Attribute(ast.Subscript(items, index), method), [ast.Name(name)], []):
            each, text = f"each.{method}({name})", routine.text
            order = {"0": text(items), "-1": f"reversed({text(items)})"}.get(text(index))
            kept = variable_of(statement.targets[0]) if isinstance(statement, ast.Assign) else name
            if order and kept == name:
                loop = f"for each in {order}:\n{' ' * statement.col_offset}    {name} = {each}"
                yield routine.edit(Splice(*routine.script.span(statement), loop), "range", 2)


def _carried_over(routine: Routine, statement: Any) -> Iterator[CodeEdit]:
    """A variable that a loop reads at each turn, and that should then take the turn's value."""
    loop = routine.parents[statement]
    if not isinstance(loop, ast.For) or statement is not loop.body[-1]:
        return
    names = [node for node in ast.walk(loop) if isinstance(node, ast.Name)]
    fresh = dict.fromkeys(node.id for node in names if isinstance(node.ctx, ast.Store))
    for old in dict.fromkeys(n.id for n in names if n.id in routine.stores and n.id not in fresh):
        for new in fresh:
            yield added_after(routine, statement, f"{old} = {new}", "new", 1.8)
