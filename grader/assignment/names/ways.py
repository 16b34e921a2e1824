"""Renames the changes that define mistakes, so that they still apply to the renamed reference."""

from collections.abc import Collection, Mapping

from grader.assignment.cells import Place
from grader.assignment.names.code import Renamer
from grader.assignment.names.name_table import NameTable
from grader.assignment.names.trees import Edit, edited
from grader.assignment.names.words import in_code


class Ways:
    """A piece of code means something only in its place, so each change is made, then renamed."""

    def __init__(
        self, code: Mapping[Place, str], table: NameTable, modules: Collection[str]
    ) -> None:
        self.code, self.table, self.modules = code, table, modules
        renamer = Renamer(code, table, modules)
        self.edits = {place: renamer.edits(place) for place in code}

    def renamed(self, way: Mapping[str, str]) -> dict[str, str]:
        code, edits = dict(self.code), dict(self.edits)
        renamed: dict[str, str] = {}
        for old, new in way.items():
            places = [place for place, text in code.items() for _ in range(text.count(old))]
            if len(places) != 1:
                renamed.update([self._unplaced(old, new)])
                continue
            place, text = places[0], code[places[0]]
            whole = "\0".join(edited(code[each], edits[each]) for each in code)
            start, end = _widened(text, edits[place], text.index(old), len(old), whole)
            quoted = edited(text, edits[place], start, end)

            code[place], shift = text.replace(old, new), len(new) - len(old)
            inside = Renamer(code, self.table, self.modules).edits(place)
            inside = [edit for edit in inside if start <= edit.start and edit.end <= end + shift]
            renamed[quoted] = edited(code[place], inside, start, end + shift)
            before = [edit for edit in edits[place] if edit.end <= start]
            after = [Edit(a + shift, b + shift, name) for a, b, name in edits[place] if a >= end]
            edits[place] = before + inside + after
        return renamed

    def _unplaced(self, old: str, new: str) -> tuple[str, str]:
        """The course's own reference may have it with the new names. Else `validate` reports it."""
        is_there = any(in_code(old, self.table) in text for text in self.code.values())
        return (in_code(old, self.table), in_code(new, self.table)) if is_there else (old, new)


def _widened(text: str, edits: list[Edit], start: int, length: int, whole: str) -> tuple[int, int]:
    """A span that cuts no renamed word, and whose renamed text is in `whole` only once."""
    end = start + length
    while True:
        for edit in edits:
            if edit.start < end and start < edit.end:
                start, end = min(start, edit.start), max(end, edit.end)
        if whole.count(edited(text, edits, start, end)) <= 1 or (start, end) == (0, len(text)):
            return start, end
        start, end = max(start - 1, 0), min(end + 1, len(text))
