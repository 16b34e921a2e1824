"""Typing slips that parse: a name that is nearly another, `self` left out, `=-`, a bracket."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any

import numpy as np

from grader.repair.code import VIEWS, ParsedCode, Routine, Script, own_parts, variable_of
from grader.repair.edits import CodeEdit, Splice
from grader.sandbox.guest.loading_imports import USUAL_IMPORTS
from grader.support.spelling import distance, nearest

NUMPY = frozenset(name for name in dir(np) if name[0] != "_")
IN_NUMPY = {"random": frozenset(dir(np.random)), "linalg": frozenset(dir(np.linalg))}
OF_VALUES = frozenset(
    name for kind in (np.ndarray, list, dict, str) for name in dir(kind) if name[0] != "_"
)
BUILT_IN = frozenset(dir(builtins))
KEYWORDS = frozenset({"axis", "keepdims", "size", "dtype", "low", "high", "shape", "reverse"})
MOST_COPIES = MOST_GUESSES = 12
LOOK_ALIKES = ("1liI", "0oO")
DOUBLED = {ast.Mult: "**", ast.Pow: "*", ast.Div: "//", ast.FloorDiv: "/"}
"""What an operator is with its key pressed once more, or once less."""


def typing_edits(routine: Routine, statement: Any, model: ParsedCode) -> Iterator[CodeEdit]:
    """`model` is the reference solution, whose names the checks may ask for."""
    lambdas = (each for each in routine.nodes if isinstance(each, ast.Lambda) and not routine.name)
    apart = {node for each in lambdas for node in ast.walk(each)}  # routines of their own
    for part in own_parts(statement):
        for node in (each for each in ast.walk(part) if each not in apart):
            if isinstance(node, ast.Name):
                yield from _name(routine, statement, node, model)
            elif isinstance(node, ast.Attribute):
                yield from _attribute(routine, node, model)
            elif isinstance(node, ast.Call):
                yield from _call(routine, node)
            elif isinstance(node, ast.Constant) and node.value in routine.code.strings:
                yield from _string(routine, node, model)
            yield from _punctuation(routine, node)
            yield from _one_key(routine, statement, node)
    yield from _assignment(routine, statement)
    yield from _broken_line(routine, statement)


def _typo(
    routine: Routine, splice: Splice, change: str, rarity: float, sure: bool = False
) -> CodeEdit:
    return routine.edit(splice, change, rarity, "typing", sure=sure, twin=(change, splice.text))


def _renamings(
    routine: Routine, node: Any, word: str, options: Iterable[tuple[str, float]], sure: bool
) -> Iterator[CodeEdit]:
    """Each other word for one that ends the node: in all its copies at once, and here alone."""
    script, code = routine.script, routine.code
    end = script.span(node)[1]
    for new, rarity in options:
        # Of two spellings, the one that is written more often is the one that was meant.
        rarity += 0.6 * (code.words[new.rpartition(".")[2]] < code.words[word])
        change = "self" if new == f"self.{word}" else "name"
        here = Splice(end - len(word), end, new)
        if 1 < len(copies := _copies(routine, node)) <= MOST_COPIES:
            splices = tuple(Splice(stop - len(word), stop, new) for stop in copies)
            yield routine.edit(
                splices, change, rarity + (-0.1 if sure else 0.5), "typing", sure=sure
            )
        yield routine.edit(here, change, rarity, "typing", sure=sure)


def _copies(routine: Routine, node: Any) -> list[int]:
    """Where the same name ends: a variable's in its function, and an attribute's in its file."""
    if isinstance(node, ast.Name):
        same = [n for n in routine.nodes if isinstance(n, ast.Name) and n.id == node.id]
    else:
        near = (r for r in routine.code.routines if r.script is routine.script and r.name)
        nodes = (n for each in near for n in each.nodes if isinstance(n, ast.Attribute))
        same = [n for n in nodes if n.attr == node.attr]  # type: ignore[misc]
    return sorted({routine.script.span(each)[1] for each in same})


def near(word: str, names: Iterable[str], prefix: str = "") -> list[tuple[str, float]]:
    return [(prefix + name, distance(word, name) / 3) for name in nearest(word, names)]


def _name(
    routine: Routine, statement: Any, node: ast.Name, model: ParsedCode
) -> Iterator[CodeEdit]:
    word, code = node.id, routine.code
    local = [*routine.parameters, *routine.stores]
    own = [*routine.attributes, *(code.members if word in code.members else ())]
    if isinstance(node.ctx, ast.Store):
        if word not in routine.unused:
            yield from _self_left_out(routine, node, model)
            return
        # If it is only a longer form of another, the slip is more likely where that one is read.
        options = near(word, [*local, *routine.reads])
        options = [(new, r + 2 * (distance(word, new) > 2)) for new, r in options]
        if routine.owner:
            kept = {*own, *code.members_read, *model.members}
            options += [(f"self.{word}", 0.0)] * (word in kept) + near(word, kept, "self.")
        yield from _renamings(routine, node, word, [(n, r + 0.5) for n, r in options], False)
        return
    # A comprehension sets its variables in the statement that reads them.
    loops = (each for each in ast.walk(statement) if isinstance(each, ast.comprehension))
    bound = [
        *routine.parameters,
        *(variable_of(n) for each in loops for n in ast.walk(each.target)),
    ]
    set_before = routine.stores.get(word, 0) < statement.lineno or word in bound
    known = word in local or word in code.globals or word in BUILT_IN or word in USUAL_IMPORTS
    if known and set_before:
        if word in own and word not in local:  # a demonstration has a variable of that name
            yield from _renamings(routine, node, word, [(f"self.{word}", 1)], False)
        # Both are defined, and differ by their case or by one letter more, as `epoch` and `epochs`.
        twins = (n for n, r in near(word, local) if r < 0.2 or (r < 0.4 and len(n) != len(word)))
        yield from _renamings(routine, node, word, [(name, 1.2) for name in twins], False)
        return
    options = near(word, [*local, *code.globals, *BUILT_IN, "np", "self"])
    if routine.owner:
        options += [(f"self.{word}", -0.5)] * (word in own)
        options += [(new, rarity + 0.3) for new, rarity in near(word, own, "self.")]
    options += [(f"np.{word}", 0.0)] * (word in NUMPY)
    options += [(f"{name}.{word}", 1.0) for name in code.classes if word in code.members]
    options += [(f"self.{word[4:].lstrip('_')}", 0.0)] * word.startswith("self")
    options += [(f"np.{word[2:]}", 0.0)] * (word[:2] == "np" and word[2:] in NUMPY)
    options += [(repr(word), 0.5)] * (word in code.strings or word in model.strings)
    options += [(f"{word[:-1]}.T", 0.5)] * (word[-1] == "T" and word[:-1] in local)
    options += [("self", 0.5)] * (word == "this")
    yield from _renamings(routine, node, word, options, not known)
    if not known:
        variables = routine.variables(statement)
        meant = [*sorted(variables, key=variables.__getitem__), *routine.callees]
        yield from _guesses(routine, node, word, meant, 2 * MOST_GUESSES)


def _guesses(
    routine: Routine, node: Any, word: str, names: Iterable[str], most: int = MOST_GUESSES
) -> Iterator[CodeEdit]:
    """A name that nothing defines may be unlike the one that was meant, as `items` for `entries`.

    No such guess is sure: it stands only if the code then works.
    """
    options = [(name, 1.4 + rank / 100) for rank, name in enumerate(islice(names, most))]
    yield from _renamings(routine, node, word, options, False)


def _self_left_out(routine: Routine, node: ast.Name, model: ParsedCode) -> Iterator[CodeEdit]:
    """A local variable that is used, and should have been kept too."""
    if routine.owner and node.id in (*routine.code.members_read, *model.members):
        splices = tuple(
            Splice(e - len(node.id), e - len(node.id), "self.") for e in _copies(routine, node)
        )
        if node.id not in routine.parameters:
            yield routine.edit(splices, "self", 1.5, "typing")


def _attribute(routine: Routine, node: ast.Attribute, model: ParsedCode) -> Iterator[CodeEdit]:
    word, code, owner = node.attr, routine.code, variable_of(node.value)
    if isinstance(node.ctx, ast.Store):
        wanted = {*code.members_read, *routine.attributes, *model.members}
        odd = word not in code.members_read or word not in model.members
        if odd:
            late = 0.4 if word not in code.members_read else 1.2
            options = [(new, rarity + late) for new, rarity in near(word, wanted)]
            yield from _renamings(routine, node, word, options, False)
        return
    if owner == "super":
        yield _typo(routine, routine.replacing(node.value, "super()"), "bracket", 0, True)
    if owner in ("np", "numpy"):
        names = NUMPY
        if word in IN_NUMPY["random"] and word not in names:
            yield from _renamings(routine, node, word, [(f"random.{word}", 0.5)], True)
    elif owner.partition(".")[0] in ("np", "numpy"):
        names = IN_NUMPY.get(owner.partition(".")[2], frozenset({word}))
    elif owner == "self" and routine.owner:
        methods = (r.name for r in code.routines if r.owner is routine.owner or routine.owner.bases)
        names = frozenset({*routine.attributes, *methods})
        if word in (*routine.parameters, *routine.stores):
            splice = routine.replacing(node, word)
            yield _typo(routine, splice, "self", 1.5, sure=word not in code.members)
    else:
        lent = (name for names in code.unary.values() for name in names)
        names = frozenset({*code.members, *OF_VALUES, *lent})
    if word not in names:
        yield from _renamings(routine, node, word, near(word, names), True)
        yield from _guesses(routine, node, word, _members_of(routine, node), 2 * MOST_GUESSES)
    elif word not in model.members and word not in OF_VALUES and word not in NUMPY:
        options = [(new, 1.5 + rarity) for new, rarity in near(word, names) if rarity < 1]
        yield from _renamings(routine, node, word, options, False)
    parent = routine.parents[node]
    called = isinstance(parent, ast.Call) and parent.func is node
    is_method = callable(getattr(np.ndarray, word, None) or getattr(str, word, None))
    if not called and (is_method or word in code.definitions):
        end = routine.script.span(node)[1]
        yield _typo(routine, Splice(end, end, "()"), "bracket", 0.5)


def _members_of(routine: Routine, node: ast.Attribute) -> list[str]:
    """What the owner of an attribute may have, of the student's names: methods, if it is called."""
    code, parent, owner = routine.code, routine.parents[node], variable_of(node.value)
    is_called = isinstance(parent, ast.Call) and parent.func is node
    if owner.partition(".")[0] in ("np", "numpy"):
        return []
    if owner == "self" and not is_called:
        return routine.attributes
    if not is_called:
        return sorted(code.members - code.definitions.keys())
    held = code.held.get(owner.rpartition(".")[2], ())
    others = (
        r for r in code.routines if r.owner and (r.owner is routine.owner) == (owner == "self")
    )
    methods = [
        *(name for kind in held for name in code.unary.get(kind, ())),
        *(r.name for r in others),
    ]
    methods += routine.attributes if owner == "self" else ["append"]
    return [name for name in dict.fromkeys(methods) if name.isidentifier() and name[:2] != "__"]


def _string(routine: Routine, node: Any, model: ParsedCode) -> Iterator[CodeEdit]:
    start, end = routine.script.span(node)
    if node.value in routine.parameters:  # a name in quotes
        rarity = 1.5 if routine.reads[node.value] else 0.5
        yield routine.edit(Splice(start, end, node.value), "quote", rarity, "typing")
    for new, rarity in near(node.value, routine.code.strings | model.strings):
        if rarity < 1:
            rarity += 2 * (node.value in model.strings)
            yield routine.edit(Splice(start, end, repr(new)), "name", rarity + 0.5, "typing")
            same = {
                routine.script.span(each): other.name
                for other in routine.code.routines
                if other.script is routine.script
                for each in other.nodes
                if isinstance(each, ast.Constant) and each.value == node.value
            }
            if 1 < len(same) <= MOST_COPIES:
                splices = tuple(Splice(*span, repr(new)) for span in sorted(same))
                reloads = not all(same.values())
                yield routine.edit(splices, "name", rarity + 0.6, "typing", reloads=reloads)


def _call(routine: Routine, node: ast.Call) -> Iterator[CodeEdit]:
    script, text = routine.script, routine.text
    function, arguments = text(node.func), [text(each) for each in node.args]
    keywords = [text(each) for each in node.keywords]

    def call(*parts: str) -> Splice:
        return Splice(*script.span(node), f"{function}({', '.join([*parts, *keywords])})")

    known = routine.code.signatures.get(function.rpartition(".")[2], KEYWORDS)
    for each in node.keywords:
        if each.arg and each.arg not in known:
            start = script.span(each)[0]
            if each.arg in (*routine.parameters, *routine.stores):  # `np.mean(a = b)`
                at = script.text.index("=", start)
                yield _typo(routine, Splice(at, at + 1, "=="), "operator", 1)
            for new, rarity in near(each.arg, known):
                yield _typo(
                    routine, Splice(start, start + len(each.arg), new), "name", rarity, True
                )
    if not keywords:
        splice = Splice(*script.span(node), f"{function}[{', '.join(arguments)}]")
        is_value = function.rpartition(".")[2] in VIEWS
        splice = splice if arguments else splice._replace(text=function)
        yield _typo(routine, splice, "bracket", 0 if is_value else 2, is_value)
    if arguments[:1] == ["self"]:
        yield _typo(routine, call(*arguments[1:]), "self", 0)
    for size in range(2, min(len(arguments), 3) + 1):  # `np.zeros(n, 1)`
        yield _typo(
            routine, call(*arguments[:-size], f"({', '.join(arguments[-size:])})"), "bracket", 2
        )
    for index, argument in enumerate(node.args):
        if isinstance(argument, ast.Tuple):
            opened = [*arguments[:index], *map(text, argument.elts), *arguments[index + 1 :]]
            yield _typo(routine, call(*opened), "bracket", 2)
        if isinstance(argument, ast.Attribute) and argument.attr != "T":  # a dot for a comma
            halves = [text(argument.value), argument.attr]
            if argument.attr in (*routine.parameters, *routine.stores):
                yield _typo(
                    routine, call(*arguments[:index], *halves, *arguments[index + 1 :]), "comma", 1
                )


def _punctuation(routine: Routine, node: Any) -> Iterator[CodeEdit]:
    text, operand = routine.text, routine.operand
    match node:
        case ast.BinOp(op=ast.BitXor()):
            start, end = routine.script.span(node.left)[1], routine.script.span(node.right)[0]
            at = routine.script.text.index("^", start, end)
            yield _typo(routine, Splice(at, at + 1, "**"), "power", -0.5, True)
        case ast.Subscript(value, index, ast.Load()) if not isinstance(index, ast.Slice):
            splice = Splice(*routine.script.span(node), f"{operand(value)}({text(index)})")
            yield _typo(routine, splice, "bracket", 2.5)
        case ast.Tuple([only], ast.Load()):
            yield _typo(routine, routine.replacing(node, text(only)), "comma", 0.5)
        case ast.Call(ast.Constant() | ast.BinOp() | ast.Name() as factor, [other], []):
            if variable_of(factor) in ("", *routine.stores, *routine.parameters):  # `s(1 - s)`
                splice = routine.replacing(node, f"{operand(factor)} * {operand(other)}")
                yield _typo(routine, splice, "punctuation", 1)
    items = getattr(node, "elts", None) or (node.args if isinstance(node, ast.Call) else [])
    for left, right in pairwise(items):  # `0,5` and `self,weights`
        start, end = routine.script.span(left)[1], routine.script.span(right)[0]
        between, word = routine.script.text[start:end], re.match(r"\w*", text(right))
        local = (*routine.stores, *routine.parameters)
        is_member = word and word[0] not in local and word[0] in {*routine.code.members, *OF_VALUES}
        if between == "," or (is_member and between.strip() == ","):
            yield _typo(routine, Splice(start, end, "."), "comma", -0.7 if is_member else 2)
    is_argument = isinstance(routine.parents[node], ast.Call | ast.Subscript)
    if is_argument and isinstance(node, ast.Constant) and re.fullmatch(r"\d\.\d", text(node)):
        splice = Splice(*routine.script.span(node), text(node).replace(".", ", "))
        yield _typo(routine, splice, "comma", 3)


def _one_key(routine: Routine, statement: Any, node: Any) -> Iterator[CodeEdit]:
    """A key that is pressed twice or not at all, or that looks like the right one."""
    script = routine.script
    if not isinstance(node, ast.expr) or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        return
    (start, end), text = script.span(node), routine.text(node)
    if isinstance(node, ast.BinOp):
        after, before = script.span(node.left)[1], script.span(node.right)[0]
        if (new := DOUBLED.get(type(node.op))) and (
            sign := re.compile(r"[*/]+").search(script.text, after, before)
        ):
            change = "power" if "*" in new else "operator"
            rarity = 1.5 if len(new) == 1 or isinstance(node.right, ast.Constant) else 3.5
            yield _typo(routine, Splice(*sign.span(), new), change, rarity + (new == "//"))
        joined = (
            re.search(r"\w*$", script.text[start:after]),
            re.match(r"\w*", script.text[before:]),
        )
        word = "_".join(each[0] for each in joined if each)
        if script.text[after:before] == "-" and word in routine.code.words:
            yield _typo(routine, Splice(after, before, "_"), "name", 0, True)
    for group in (each for each in LOOK_ALIKES if len(text) == 1 and text in each):
        for new in group.replace(text, ""):
            if new.isdigit() or new in routine.variables(statement):
                is_unknown = text.isalpha() and text not in (*routine.stores, *routine.parameters)
                yield _typo(routine, Splice(start, end, new), "name", 0 if is_unknown else 1.7)
    if text in ("[]", "{}", "()"):
        for new in ("[]", "{}"):
            yield _typo(routine, Splice(start, end, new), "bracket", 1.5)


def _broken_line(routine: Routine, statement: Any) -> Iterator[CodeEdit]:
    """The end of a statement, on a line of its own, where it does nothing."""
    following = routine.statements[routine.statements.index(statement) + 1 :][:1]
    match statement, following:
        case (ast.Return(None), [ast.Expr() as rest]) | (
            ast.Assign() | ast.AugAssign() | ast.Return(),
            [ast.Expr(ast.UnaryOp() | ast.BinOp(left=ast.UnaryOp())) as rest],
        ):
            gap = routine.script.span(statement)[1], routine.script.span(rest)[0]
            if rest.lineno - 1 == statement.end_lineno:
                marks = ((routine.script.span(statement)[0], routine.script.span(rest)[1]),)
                yield routine.edit(Splice(*gap, " "), "punctuation", 0, "typing", marks=marks)


def _assignment(routine: Routine, statement: Any) -> Iterator[CodeEdit]:
    script = routine.script
    match statement:
        case ast.Assign([target], value):
            start = script.span(target)[1]
            if found := re.compile(r" *= *([-+])").match(script.text, start):
                rarity = -0.5 if f"={found[1]}" in found[0] else 2.5
                splice = Splice(start, found.end(), f" {found[1]}= ")
                yield _typo(routine, splice, "operator", rarity)
            elif _is_a_step(routine, target, value):  # the key before `=` was missed
                at = script.text.index("=", start)
                for sign in "-+":
                    yield _typo(routine, Splice(at, at, sign), "operator", 1.9)
        case ast.Expr(ast.Compare(target, [ast.Eq()], [value])):
            splice = Splice(script.span(target)[1], script.span(value)[0], " = ")
            old = script.text[splice.start : splice.end]
            for new, rarity in (("=", -0.5), ("-=", 0.0), ("+=", 0.1)):
                yield _typo(
                    routine, splice._replace(text=old.replace("==", new)), "operator", rarity
                )
        case ast.Expr(ast.BinOp(ast.Name() | ast.Attribute() as target, ast.Add() | ast.Sub())):
            if found := re.compile(r" *[-+]").match(script.text, script.span(target)[1]):
                yield _typo(routine, Splice(found.end(), found.end(), "="), "operator", 0)
                yield _typo(routine, Splice(found.end() - 1, found.end(), "="), "operator", 0.5)
        case ast.AnnAssign(target, value=None):
            if found := re.compile(r" *:").match(script.text, script.span(target)[1]):
                yield _typo(routine, Splice(*found.span(), " ="), "operator", 0)
    for part in own_parts(statement):
        yield from _brackets(routine, part)


def _is_a_step(routine: Routine, target: ast.expr, value: ast.expr) -> bool:
    """Whether a product replaces an attribute that the object already had, as in `w = rate * d`."""
    is_kept = isinstance(target, ast.Attribute) and routine.name not in ("", "__init__")
    is_product = isinstance(value, ast.BinOp) and isinstance(value.op, ast.Mult | ast.Div)
    return is_kept and is_product and routine.text(target) not in routine.text(value)


def _brackets(routine: Routine, part: Any) -> Iterator[CodeEdit]:
    """A bracket in another place, or a pair of them left out."""
    if (
        part.lineno != part.end_lineno
        or not routine.name
        or not any(isinstance(n, ast.BinOp) for n in ast.walk(part))
    ):
        return
    script = routine.script
    start, end = script.span(part)
    spans = [script.span(n) for n in ast.walk(part) if isinstance(n, ast.expr)]
    closings = [at for at in range(start, end) if script.text[at] == ")"]
    starts = sorted({span[0] for span in spans})
    ends = sorted({*(span[1] for span in spans), *(at + 1 for at in closings)})
    if len(starts) > 14:
        return
    old, seen = script.text[start:end], {ast.dump(part)}
    moves = [(Splice(at, at + 1, ""), Splice(to, to, ")")) for at in closings for to in ends]
    moves += [(Splice(a, a, "("), Splice(b, b, ")")) for a in starts for b in ends if a < b]
    for one, other in moves:
        first, second = sorted((one, other))
        if first.end > second.start:
            continue
        new = old[: first.start - start] + first.text + script.text[first.end : second.start]
        new += second.text + old[second.end - start :]
        try:
            shape = ast.dump(ast.parse(new, mode="eval").body)
        except SyntaxError:
            continue
        if shape not in seen:
            seen.add(shape)
            yield routine.edit(Splice(start, end, new), "bracket", 2.8, "typing")


def shifted(script: Script, lines: Iterable[int], by: int) -> tuple[Splice, ...]:
    """Indents these lines further, or less if `by` is negative."""
    written = (n for n in lines if script.lines[n - 1].strip())
    starts = (script.at(n) for n in written if script.lines[n - 1].startswith(" " * -by))
    return tuple(Splice(at, at + max(-by, 0), " " * by) for at in starts)
