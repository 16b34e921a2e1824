"""What an assignment adds to the search: the terms of its reference, in the student's own names.

They supply what is missing from a statement, such as a term or a factor, and they tell which of
two edits looks more like a solution.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise, product
from typing import Any, NamedTuple

from grader.loading.outline import called_name
from grader.repair.code import ParsedCode, Routine, own_lines, own_parts, variable_of
from grader.repair.edits import CodeEdit, Texts
from grader.repair.expressions import values_in
from grader.repair.statements import added_after, block_of

HOLE = "__hole__"
MOST_FILLINGS = 40
LARGEST_TERM = 8
_SPELLING = re.compile(r"(?=[#n.])(?:#.*|\b(?:np|numpy)\.(?:dot|matmul)?|(?<=\d)\.0\b)")
_TOKEN = re.compile(
    r"""\w+=(?!=)[\w.-]+|\.T\b|\d[\d.]*|\w+(?:\.(?!T\b)\w+)*|\*\*|[<>=!]=|[-+*/@<>%^]"""
)


class Term(NamedTuple):
    """A piece of the reference. Its own names are left open, as `{0}`, `{1}`…"""

    pattern: str
    names: tuple[str, ...]
    called: frozenset[str]


def tokens_of(text: str) -> list[str]:
    """The names, numbers and operators of some code. Spellings of one thing are made equal."""
    return _TOKEN.findall(_SPELLING.sub("", text))


class ReferenceTerms:
    def __init__(self, texts: Texts) -> None:
        self.code = ParsedCode.of(texts)
        self._terms: dict[tuple[str, Routine], list[Term]] = {}
        self._marks: dict[tuple[Routine, ...], tuple[set[str], set[object]]] = {}

    @cached_property
    def _functions(self) -> list[Routine]:
        return [each for each in self.code.routines if isinstance(each.node, ast.FunctionDef)]

    def counterparts(self, routine: Routine) -> tuple[Routine, ...]:
        """The functions of the same name, in the same class if there is one."""
        named = [each for each in self._functions if each.name == routine.name]
        owner = routine.owner and routine.owner.name
        return tuple([each for each in named if each.owner and each.owner.name == owner] or named)

    def functions_with(self, pieces: Sequence[str]) -> set[str]:
        """The names of the functions whose text has one of these pieces."""
        texts = ((each.name, each.text(each.node)) for each in self._functions)
        return {name for name, text in texts if any(piece.strip() in text for piece in pieces)}

    def kept_by(self, routine: Routine) -> list[str]:
        """The attributes that the routine's counterparts set."""
        nodes = (node for each in self.counterparts(routine) for node in each.nodes)
        stores = (n for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store))
        return [node.attr for node in stores]

    def likeness(self, routine: Routine, tokens: Sequence[str]) -> int:
        """How many of these tokens, and of their pairs, the routine's counterparts have too."""
        functions = self.counterparts(routine) or tuple(self._functions)
        if functions not in self._marks:
            parts = [(f, part) for f in functions for s in f.statements for part in own_parts(s)]
            lines = [tokens_of(function.text(part)) for function, part in parts]
            words = {word for line in lines for word in line}
            self._marks[functions] = words, {*words, *(p for line in lines for p in pairwise(line))}
        return len(self._marks[functions][1].intersection([*tokens, *pairwise(tokens)]))

    def has_statement(self, tokens: Sequence[str]) -> bool:
        """Whether the reference has a statement of just these tokens. Short ones are anywhere."""
        return len(tokens) > 2 and tuple(tokens) in self._statements

    @cached_property
    def _statements(self) -> set[tuple[str, ...]]:
        pairs = ((f.script, own_lines(s)) for f in self._functions for s in f.statements)
        texts = ("\n".join(script.lines[n - 1] for n in lines) for script, lines in pairs)
        return {tuple(tokens_of(text)) for text in texts}

    def edits(self, routine: Routine, statement: Any) -> Iterator[CodeEdit]:
        """Each term around each value of the statement, in place of one, or as a new statement."""
        own = self.counterparts(routine)
        functions, foreign = own or self._functions, 0.0 if own else 1.0
        variables = routine.variables(statement)
        values = list(values_in(statement))
        used = [name for node, _ in values if (name := variable_of(node))]
        for term in self._all("around", functions):
            fillings = list(_filled(term, routine, variables, 2 if own else 1))
            for (node, path), (text, rarity) in product(values, fillings):
                if len(path) < 4 and not isinstance(node, ast.Constant | ast.Slice | ast.Tuple):
                    new = text.replace(HOLE, routine.operand(node))
                    rarity += 2.8 + foreign + 0.4 * len(path)
                    splice = routine.replacing(node, new)
                    yield routine.edit(splice, "missing", rarity, twin=(path, text))
        roots = [node for node, path in values if not path and not isinstance(node, ast.Constant)]
        nearby = dict.fromkeys(used, -1.0) | {
            n: r + 0.5 for n, r in variables.items() if n not in used
        }
        for term in self._all("whole", functions):
            for node, (text, rarity) in product(
                roots, _filled(term, routine, nearby, 3 if own else 1)
            ):
                names = [word for word in tokens_of(text) if word in nearby]
                if 2 * sum(word in used for word in names) >= max(len(names), 1):
                    yield routine.edit(
                        routine.replacing(node, text), "formula", 3.6 + foreign + rarity / 2
                    )
        yield from self._in_a_branch(routine, statement, functions)
        yield from self._on_the_last_turn(routine, statement)
        block = block_of(routine, statement)
        if block and len(routine.statements) > 2 and not isinstance(statement, ast.Return):
            for term in self._all("statement", own) + self._all("inlined", own):
                target = re.split(r" |\.append|\(", term.pattern)[0].format(*term.names)
                if any(routine.text(each).startswith(target) for each in routine.statements):
                    continue
                for text, rarity in _filled(term, routine, variables | _set_by(statement), 2):
                    rarity -= 2.5 * text.partition("(")[0].endswith(tuple(routine.code.signatures))
                    late = 0.3 * min(len(block) - 1 - block.index(statement), 4)
                    alike = len({*tokens_of(text)} & {*tokens_of(routine.text(statement))})
                    yield added_after(
                        routine, statement, text, "new", 4 + rarity + late - alike / 4
                    )

    def _in_a_branch(
        self, routine: Routine, statement: Any, functions: Sequence[Routine]
    ) -> Iterator[CodeEdit]:
        """A number that one branch among others returns, where it depends on the argument."""
        match statement, routine.parents.get(statement):
            case ast.Return(ast.Constant(int() | float()) as node), ast.If() if node.value:
                given = dict.fromkeys(routine.parameters[bool(routine.owner) :], 0.0)
                for term in self._all("whole", functions):
                    for text, rarity in _filled(term, routine, given, 1):
                        yield routine.edit(routine.replacing(node, text), "formula", 2.5 + rarity)

    def _on_the_last_turn(self, routine: Routine, statement: Any) -> Iterator[CodeEdit]:
        """An option that the reference sets apart for the last turn of a loop."""
        match routine.parents.get(statement):
            case ast.For(ast.Name(counter), ast.Call(ast.Name("range"), [*bounds])) if bounds:
                is_last = f"{counter} == {routine.text(bounds[:2][-1])} - 1"
            case _:
                return
        nodes = (n for each in self.counterparts(routine) for n in each.nodes)
        lists = (n for n in nodes if isinstance(n, ast.List) and len(n.elts) == 1)
        options = [n.elts[0].value for n in lists if isinstance(n.elts[0], ast.Constant)]
        for (node, _), option in product(values_in(statement), options):
            if variable_of(node).removeprefix("self.") in routine.parameters:
                text = f"({option!r} if {is_last} else {routine.text(node)})"
                yield routine.edit(routine.replacing(node, text), "missing", 2)._replace(
                    is_long=True
                )

    def _all(self, sort: str, functions: Sequence[Routine]) -> list[Term]:
        for function in functions:
            if (sort, function) not in self._terms:
                self._terms[sort, function] = list(_terms(sort, function))
        return list(dict.fromkeys(term for each in functions for term in self._terms[sort, each]))


def _set_by(statement: Any) -> dict[str, float]:
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    return {name: 0.0 for each in targets if (name := variable_of(each))}


def _inlined(function: Routine) -> Iterator[Term]:
    """Each update of an attribute as one statement, with a value that the reference names first."""
    assignments = [each for each in function.statements if isinstance(each, ast.Assign)]
    values = {variable_of(each.targets[0]): function.operand(each.value) for each in assignments}
    for each in (a for a in assignments if isinstance(a.targets[0], ast.Attribute)):
        for name in (n for n in values if function.reads[n] == 1 and n in function.stores):
            text, count = re.subn(
                rf"\b{name}\b", values[name].replace("\\", ""), function.text(each)
            )
            for variant in dict.fromkeys([text, text.replace("sum(", "mean(")]) if count else ():
                own = ", ".join([*function.parameters, *function.stores])
                (inner,) = ParsedCode.of({"": f"def f({own}):\n {variant}"}).routines
                if len(tokens_of(variant)) <= LARGEST_TERM + 4:
                    yield _term(inner, inner.statements[0], None)


def _terms(sort: str, function: Routine) -> Iterator[Term]:
    if sort == "inlined":
        yield from _inlined(function)
        return
    for statement in function.statements:
        found: list[tuple[Any, Any]] = []
        if sort == "statement":
            stores = isinstance(statement, ast.Assign | ast.AugAssign)
            to_self = stores and isinstance(own_parts(statement)[0], ast.Attribute)
            if to_self or isinstance(statement, ast.Expr):
                found = [(statement, None)]
        elif sort == "whole":
            found = [(node, None) for node, path in values_in(statement) if not path]
        else:
            values = [node for node, _ in values_in(statement)]
            for node in values:
                inner = [*ast.iter_child_nodes(node), getattr(getattr(node, "func", 0), "value", 0)]
                holes = (each for each in inner if each in values)
                found += [(node, each) for each in holes if not isinstance(each, ast.Constant)]
        for node, hole in found:
            if not variable_of(node) and called_name(getattr(node, "value", node)) != "print":
                term = _term(function, node, hole)
                if len(tokens_of(term.pattern)) <= LARGEST_TERM:
                    yield term


def _term(function: Routine, node: Any, hole: Any) -> Term:
    script, names, called = function.script, [], set()
    own = {"self", *function.parameters, *function.stores, *function.code.signatures}
    start, end = script.span(node)
    pieces, pending = [], [node]
    for each in pending:
        name = variable_of(each)
        if each is hole:
            pieces.append((*script.span(each), HOLE))
        elif name.partition(".")[0] in own:
            if isinstance(call := function.parents[each], ast.Call) and call.func is each:
                if called_name(each) not in function.code.signatures:  # a method of a value
                    pending += ast.iter_child_nodes(each)
                    continue
                called.add(name)
            names += [name] * (name not in names)
            pieces.append((*script.span(each), f"{{{names.index(name)}}}"))
        else:
            pending += ast.iter_child_nodes(each)
    pattern = ""
    for first, last, text in [*sorted(pieces), (end, end, "")]:
        pattern += script.text[start:first].replace("{", "{{").replace("}", "}}") + text
        start = last
    return Term(pattern, tuple(names), frozenset(called))


def _filled(
    term: Term, routine: Routine, variables: dict[str, float], most_guesses: int
) -> Iterator[tuple[str, float]]:
    """The term with the same names where the student has them, and else with each of theirs."""
    choices: list[list[tuple[str, float]]] = []
    for name in term.names:
        if name in term.called:
            defined = {*routine.code.signatures, *routine.code.globals}
            has = name in routine.callees or name.removeprefix("self.") in defined
            others = [(callee, 0.3) for callee in routine.callees]
        else:
            has = name in variables
            others = [(other, rarity + 0.7) for other, rarity in variables.items()]
        choices.append([(name, 0.0)] if has else sorted(others, key=lambda other: other[1])[:8])
    if sum(len(each) != 1 for each in choices) > most_guesses:
        return
    fillings = (
        (sum(rarity for _, rarity in chosen), [name for name, _ in chosen])
        for chosen in product(*choices)
    )
    distinct = (each for each in sorted(fillings) if max(Counter(each[1]).values(), default=1) == 1)
    for rarity, names in islice(distinct, MOST_FILLINGS):
        yield term.pattern.format(*names), rarity
