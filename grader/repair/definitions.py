"""Typing slips outside any function's body: in a `def` or `class` line, or in an import."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from grader.repair.code import ParsedCode, Routine, Script
from grader.repair.edits import CodeEdit, Splice
from grader.repair.typos import BUILT_IN, NUMPY, OF_VALUES, near, shifted
from grader.sandbox.guest.loading_imports import USUAL_IMPORTS


def _sure(script: Script, splice: Splice, change: str, rarity: float) -> CodeEdit:
    return CodeEdit(script.file, (splice,), "typing", change, rarity, sure=True, reloads=True)


def definition_edits(routine: Routine, model: ParsedCode) -> Iterator[CodeEdit]:
    """Slips in the line that starts a function: its name, `self`, a parameter, its indentation."""
    node, script, code = routine.node, routine.script, routine.code
    if not isinstance(node, ast.FunctionDef):
        return
    head = re.compile(r"def\s+(\w+)\s*\(").match(script.text, script.span(node)[0])
    if not head:
        return
    defined = {r.name for r in code.routines if r.owner is routine.owner}
    asked = {r.name for r in model.routines if bool(r.owner) == bool(routine.owner)}
    if node.name not in asked and node.name not in code.called and not _is_named(code, node.name):
        used = code.called | {n for r in code.routines for n in r.reads if n not in r.stores}
        wanted = (asked | used - OF_VALUES - NUMPY - BUILT_IN - code.globals) - defined
        for new, rarity in near(node.name, filter(str.isidentifier, wanted)):
            yield _sure(script, Splice(*head.span(1), new), "name", rarity)
    names = [each.arg for each in node.args.args]
    if routine.owner and not node.decorator_list and not {"self", "cls"} & {*names[:1]}:
        # It is misspelt, or else left out.
        rarity = 0.1 if near(names[0] if names else "", ["self"]) else -0.5
        at = head.end()
        yield _sure(script, Splice(at, at, "self, " if names else "self"), "self", rarity)
    yield from _parameters(routine, model)
    yield from _defaults(routine, model)
    yield from _misplaced_methods(routine)


def _is_named(code: ParsedCode, name: str) -> bool:
    """Whether some code reads the name, as a table of functions does."""
    return any(routine.reads[name] for routine in code.routines)


def _parameters(routine: Routine, model: ParsedCode) -> Iterator[CodeEdit]:
    """A parameter that is nearly a name which the body reads and nothing defines."""
    script, code = routine.script, routine.code
    unknown = {name for name in routine.reads if name.isidentifier()}
    unknown -= {*routine.parameters, *code.globals, *BUILT_IN}
    asked = {p for other in model.routines if other.name == routine.name for p in other.parameters}
    for each in routine.node.args.args:
        is_unread = not routine.reads[each.arg] or each.arg in routine.stores
        for new, rarity in near(each.arg, unknown if is_unread else ()):
            if new in asked and each.arg not in asked:
                rarity = min(rarity, 0.3) - 0.3
            elif new in routine.stores or routine.reads[each.arg]:
                continue
            else:
                rarity += 0.6 * (code.words[new] <= code.words[each.arg]) + 0.6 * (
                    each.arg in asked
                )
                rarity -= 0.3 * (new in model.words)
            at = script.span(each)[0]
            yield _sure(script, Splice(at, at + len(each.arg), new), "name", rarity)


def _defaults(routine: Routine, model: ParsedCode) -> Iterator[CodeEdit]:
    """A misspelt default, annotation or decorator, which Python reads with the `def`."""
    node, script, code = routine.node, routine.script, routine.code
    hints = [each.annotation for each in (*node.args.args, *node.args.kwonlyargs)]
    tops = [*node.args.defaults, *node.args.kw_defaults, *node.decorator_list, *hints, node.returns]
    for each in (inner for top in filter(None, tops) for inner in ast.walk(top)):
        match each:
            case ast.Name(word):
                yield from _unknown(script, each, word, code, model)
            case ast.Constant(str(word)) if code.words[word] == 1 and word not in model.strings:
                for new, rarity in near(word, code.strings | model.strings):
                    splice = Splice(*script.span(each), repr(new))
                    yield _sure(script, splice, "name", rarity)._replace(sure=False)


def _unknown(
    script: Script, node: Any, word: str, code: ParsedCode, model: ParsedCode
) -> Iterator[CodeEdit]:
    known = {*code.globals, *code.members, *BUILT_IN, *USUAL_IMPORTS}
    if word not in known:
        options = near(word, known) + [(repr(word), 0.0)] * (word in code.strings | model.strings)
        options += [("None", 0.0)] * (word.lower() in ("null", "nil"))
        for new, rarity in options:
            yield _sure(script, Splice(*script.span(node), new), "name", rarity)


def _misplaced_methods(routine: Routine) -> Iterator[CodeEdit]:
    """A method that is indented into the one before it, or out of its class."""
    inner = (each for each in routine.statements if isinstance(each, ast.FunctionDef))
    level = routine.node.body[0].col_offset - routine.node.col_offset
    outer = [(routine.node, level)] * (not routine.owner)
    for node, shift in outer + [(e, routine.node.col_offset - e.col_offset) for e in inner]:
        if [each.arg for each in node.args.args[:1]] == ["self"]:
            last = node.end_lineno
            splices = shifted(routine.script, range(node.lineno, last + 1), shift)
            marks = ((routine.script.span(node)[0], routine.script.line_end(node.lineno)),)
            yield routine.edit(splices, "indentation", 0.5, "typing", reloads=True, marks=marks)


def class_edits(script: Script, code: ParsedCode, model: ParsedCode) -> Iterator[CodeEdit]:
    """A class whose name is nearly one that is needed and not defined, or a misspelt base."""
    wanted = {*code.called, *model.classes} - code.classes.keys() - code.members
    wanted -= OF_VALUES | NUMPY | BUILT_IN
    for node in (each for each in script.tree.body if isinstance(each, ast.ClassDef)):
        head = re.compile(r"class\s+(\w+)").match(script.text, script.span(node)[0])
        if head and node.name not in code.called and node.name not in model.classes:
            for new, rarity in near(node.name, wanted):
                yield _sure(script, Splice(*head.span(1), new), "name", rarity - 0.3)
        for base in (each for each in node.bases if isinstance(each, ast.Name)):
            yield from _unknown(script, base, base.id, code, model)


def import_edits(script: Script, code: ParsedCode, model: ParsedCode) -> Iterator[CodeEdit]:
    """A misspelt module, or name in one."""
    modules = {*USUAL_IMPORTS.values(), *(file.rpartition("/")[2][:-3] for file in code.scripts)}
    for node in ast.walk(script.tree):
        if isinstance(node, ast.Import | ast.ImportFrom) and node.lineno not in script.cut:
            start, end = script.span(node)
            for word in re.finditer(r"(?<!as )\b\w+", script.text[start:end]):
                known = {*modules, *code.classes, *model.classes, *NUMPY}
                for new, rarity in () if word[0] in known else near(word[0], known):
                    if rarity < 1 and word[0] not in ("import", "from", "as"):
                        splice = Splice(start + word.start(), start + word.end(), new)
                        yield _sure(script, splice, "name", rarity)
