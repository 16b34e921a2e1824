"""Puts the edits of the statements that a failed check ran in the order in which to try them."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from grader.loading.outline import called_name
from grader.repair.code import Line, ParsedCode, Routine, own_lines, own_parts, variable_of
from grader.repair.definitions import class_edits, definition_edits, import_edits
from grader.repair.edits import CodeEdit, spliced
from grader.repair.expressions import expression_edits
from grader.repair.omissions import omission_edits
from grader.repair.reference import ReferenceTerms, tokens_of
from grader.repair.statements import statement_edits
from grader.repair.typos import typing_edits
from grader.repair.unwritten import Unwritten
from grader.support.spelling import words_of

MOST_STATEMENTS = 60
"""The most suspect statements are edited, and no others."""
LARGEST_STATEMENT = 600
MOST_ADDED = 6
"""The names, numbers and operators that one edit may add."""
PLAIN_TYPING = 1.8
"""Rarer typing slips take their turn among the others, which may explain the same failure."""
_IDLE = re.compile(r"(?:[*/] 1|[-+]=? 0)(?![\w.])|\[0:|\.T\)?\.T\b|--")
ORPHAN = 1.5
"""Added to the rarity of an edit that leaves a variable unused: it was meant to be used."""
AS_IN_REFERENCE = 1.5
"""Added for changing a statement that the reference has too, and taken off for arriving at one."""
OTHER_BRANCH = 1.5
"""Added for editing `if kind == "name"`, which may only lead around the branch that is wrong."""
MOST_SPARE = 2
"""A function that computes more values for nothing offers a choice, and none is taken."""


@dataclass
class Candidates:
    """The edits of one version of the code. Each statement's are made once, when first needed."""

    code: ParsedCode
    reference: ReferenceTerms
    unwritten: Unwritten
    _made: dict[tuple[Any, bool], list[CodeEdit]] = field(default_factory=dict)

    def rivals_of(self, found: CodeEdit, edits: Iterable[CodeEdit]) -> list[CodeEdit]:
        """What to prefer to an edit that was found, if it mends as much.

        A typing slip on the same line costs less. And which lines are suspect only says where to
        look first: of two edits that both work, the less rare in itself is the likelier.
        """
        if found.sure:
            return []
        script = self.code.scripts[found.file]
        lines = {(script.file, script.line_of(splice.start)): 0.0 for splice in found.splices}
        here = self.ranked(lines, typing_only=False) if found.kind == "other" else []
        likelier = (e for e in edits if e.rarity < found.rarity - 0.2 and not e.reloads)
        elsewhere = (e for e in likelier if not self._is_on(lines, e))
        return [e for e in here if e.kind == "typing"] + sorted(elsewhere, key=lambda e: e.rarity)

    def _is_on(self, lines: Collection[Line], edit: CodeEdit) -> bool:
        return (edit.file, self.code.scripts[edit.file].line_of(edit.splices[0].start)) in lines

    def ranked(self, suspects: Mapping[Line, float], typing_only: bool) -> list[CodeEdit]:
        """`suspects` has the lines to edit, each with the rarity of a slip on it."""
        found: list[tuple[float, Routine, Any]] = []
        for routine in self.code.routines:
            if any((routine.script.file, n) in suspects for n in routine.lines):
                for statement in () if self.unwritten.is_blank(routine) else routine.statements:
                    lines = [(routine.script.file, n) for n in own_lines(statement)]
                    if rarities := [suspects[line] for line in lines if line in suspects]:
                        found.append((min(rarities), routine, statement))
        found.sort(key=lambda each: each[0])
        edits: list[tuple[float, CodeEdit]] = []
        by_routine: dict[Routine, list[tuple[float, Any]]] = {}
        for rarity, routine, statement in found[:MOST_STATEMENTS]:
            by_routine.setdefault(routine, []).append((rarity, statement))
        for routine, statements in by_routine.items():
            is_closed = self.unwritten.is_unfinished(routine) or _spares(routine) > MOST_SPARE
            sorts = [True] if typing_only or is_closed else [True, False]
            alike: dict[Hashable, dict[int, tuple[float, CodeEdit]]] = {}
            for rarity, statement in statements:
                for edit in (e for sort in sorts for e in self._of(routine, statement, sort)):
                    if typing_only and edit.rarity > PLAIN_TYPING:
                        continue
                    edits.append((rarity + edit.rarity, edit))
                    if edit.twin and edit.rarity < 4:
                        alike.setdefault(edit.twin, {}).setdefault(statement.lineno, edits[-1])
            twins = (twin for group in alike.values() if len(group) > 1 for twin in _twins(group))
            for rarity, twin in twins:
                more = ORPHAN * _orphans(routine, twin)
                edits.append((rarity + more, twin._replace(rarity=twin.rarity + more)))
            if not typing_only:
                edits += [(statements[0][0] + e.rarity, e) for e in _defaults(routine)]
        edits.sort(key=lambda each: each[0])
        distinct: dict[Hashable, CodeEdit] = {}
        for _, edit in edits:
            # The same text may be reached in two ways, and is then priced as the cheaper.
            first = distinct.setdefault(key := (edit.file, edit.splices), edit)
            if (first.kind, edit.kind) == ("other", "typing"):
                distinct[key] = edit
        return list(distinct.values())

    def of_definitions(self, errors: str) -> list[CodeEdit]:
        """Typing slips in what a failed check may never have reached: `def` lines and imports.

        Such a slip raises an error, and an import's error names it. `errors` has their texts.
        """
        if not errors:
            return []
        model, routines = self.reference.code, self.code.routines
        asked = (
            r
            for r in routines
            if not r.owner or r.owner.name in (*model.classes, *self.code.called)
        )
        edits = [edit for routine in asked for edit in definition_edits(routine, model)]
        for script in self.code.scripts.values():
            edits += class_edits(script, self.code, model)
            for edit in import_edits(script, self.code, model):
                start, end, _ = edit.splices[0]
                edits += [edit] * (script.text[start:end] in re.findall(r"\w+", errors))
        return sorted(edits, key=lambda edit: edit.rarity)

    def _of(self, routine: Routine, statement: Any, typing: bool) -> list[CodeEdit]:
        if (statement, typing) not in self._made:
            self._made[statement, typing] = list(self._weighed(routine, statement, typing))
        return self._made[statement, typing]

    def _weighed(self, routine: Routine, statement: Any, typing: bool) -> Iterator[CodeEdit]:
        """The statement's edits that add little. Those that near the reference become less rare."""
        script, lines = routine.script, own_lines(statement)
        start, end = script.at(lines[0]), script.line_end(lines[-1])
        if end - start > LARGEST_STATEMENT or _is_fixed_choice(statement):
            return
        text = script.text[start:end]
        old = tokens_of(text)
        had, likeness = Counter(old), self.reference.likeness(routine, old)
        parts = (part for each in routine.statements for part in own_parts(each))
        size = sum(len(tokens_of(routine.text(part))) for part in parts)
        earlier = (name for name, line in routine.stores.items() if line < statement.lineno)
        only_here = [name for name in earlier if 0 < routine.reads[name] <= had[name]]
        is_usual, idles = self.reference.has_statement(old), _idles(text)
        for edit in self._raw(routine, statement, typing):
            if all(start <= each.start and each.end <= end for each in edit.splices):
                changed = spliced(text, edit.splices, start)
                new = tokens_of(changed)
                if changed == text or _idles(changed) > idles:
                    continue
                added = Counter(new) - had
                count = added.total()
                dropped = len(old) + count - len(new)
                if count > max(1, min(MOST_ADDED, size - dropped)) and not edit.is_long:
                    continue
                gain = self.reference.likeness(routine, new) - likeness
                orphans = sum(name not in new for name in only_here)
                extra = 0.2 * min(count, MOST_ADDED) + ORPHAN * min(orphans, 1)
                extra -= 0.3 * max(-3, min(gain, 4))
                if not (typing or edit.change == "new"):
                    extra += AS_IN_REFERENCE * (is_usual - self.reference.has_statement(new))
                    extra += OTHER_BRANCH * _names_an_option(statement)
                    extra -= 0.8 * (edit.change == "variable" and _is_echoed(added, had))
                edit = edit._replace(rarity=edit.rarity + extra + 2 * (edit.reloads and not typing))
            yield edit

    def _raw(self, routine: Routine, statement: Any, typing: bool) -> Iterator[CodeEdit]:
        if typing:
            yield from typing_edits(routine, statement, self.reference.code)
            return
        if isinstance(routine.node, ast.FunctionDef):
            yield from statement_edits(routine, statement, self.reference.kept_by(routine))
            asked = frozenset(self.reference.code.definitions)
            yield from omission_edits(routine, statement, asked)
        if not isinstance(statement, ast.Raise | ast.Assert) and not _prints(statement):
            yield from expression_edits(routine, statement)
            if routine.name:
                yield from self.reference.edits(routine, statement)


def adds_little(text: str, edit: CodeEdit) -> bool:
    added = Counter(tokens_of(spliced(text, edit.splices))) - Counter(tokens_of(text))
    return added.total() <= MOST_ADDED


def _twins(group: dict[int, tuple[float, CodeEdit]]) -> Iterator[tuple[float, CodeEdit]]:
    """The same edit in two neighbouring statements, or in all three."""
    members = [group[line] for line in sorted(group)]
    sets: list[Any] = [*pairwise(members), *([members] * (len(members) == 3))]
    if len(members) > 2:
        sets.append((members[0], members[-1]))
    for chosen in sets:
        splices = tuple(splice for _, edit in chosen for splice in edit.splices)
        if all(one.end <= other.start for one, other in pairwise(splices)):
            rarity = max(rarity for rarity, _ in chosen) + 0.4
            own = max(edit.rarity for _, edit in chosen) + 0.4
            yield rarity, chosen[0][1]._replace(splices=splices, marks=(), rarity=own)


def _orphans(routine: Routine, edit: CodeEdit) -> bool:
    """Whether it takes away the last uses of some variable."""
    start, end = routine.extent
    old = routine.script.text[start:end]
    had, left = Counter(tokens_of(old)), Counter(tokens_of(spliced(old, edit.splices, start)))
    return any(had[name] > 1 and left[name] == 1 for name in routine.stores)


def _is_echoed(added: Counter[str], had: Counter[str]) -> bool:
    """Whether the new variable is named like something beside it, as in `curves["loss"] = loss`."""
    beside = {word for token in had for word in words_of(token)} - {"self"}
    return any(beside.issuperset({*words_of(token)} - {"self"}) for token in added)


def _defaults(routine: Routine) -> Iterator[CodeEdit]:
    """A number that is the default of a parameter."""
    for node in routine.node.args.defaults if isinstance(routine.node, ast.FunctionDef) else ():
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            for new in (each for each in (0.5, 0, 1) if each != node.value):
                yield routine.edit(routine.replacing(node, repr(new)), "constant", 4, reloads=True)


def _spares(routine: Routine) -> int:
    """How many values it computes that nothing reads, or that are replaced before they are read."""
    count, waiting = 0, set[str]()
    for statement in routine.statements:
        nodes = (node for part in own_parts(statement) for node in ast.walk(part))
        waiting -= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
        match statement:
            case ast.Assign([ast.Name(name)], value) if not isinstance(value, ast.Constant):
                is_plain = routine.parents.get(statement) is routine.node
                count += name in routine.unused or (is_plain and name in waiting)
                waiting.add(name)
    return count


def _idles(text: str) -> int:
    """How many operations in it do nothing. The edit that drops one says it more plainly."""
    return len(_IDLE.findall(text))


def _names_an_option(statement: Any) -> bool:
    match statement:
        case ast.If(ast.Compare(_, [ast.Eq()], [ast.Constant(str())])):
            return True
    return False


def _prints(statement: Any) -> bool:
    return isinstance(statement, ast.Expr) and called_name(statement.value) == "print"


def _is_fixed_choice(statement: Any) -> bool:
    """`if False:` and `[a, b][0]` keep code in reserve, which the search must not pick from."""
    for node in (each for part in own_parts(statement) for each in ast.walk(part)):
        match node:
            case ast.IfExp(test) if not any(map(variable_of, ast.walk(test))):
                return True
            case ast.Subscript(ast.List() | ast.Tuple(), ast.Constant()):
                return True
    return isinstance(statement, ast.If) and not any(map(variable_of, ast.walk(statement.test)))
