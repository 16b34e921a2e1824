"""What a notebook's code cell holds, as far as is needed to compare it with another."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property

from grader.loading.outline import Definition, first_line, statements_in
from grader.loading.sources import notebook_sources, try_parse

_NO_WORK = re.compile(
    r"pass$|import check$|from check import |(?:check\.)?notebook\(|exec\(open\(.*\bcheck\b"
)


@dataclass(frozen=True)
class CodeCell:
    text: str

    @cached_property
    def body(self) -> list[ast.stmt] | None:
        """None if it is not Python. Empty for `%%writefile`: the file on disk may be newer."""
        for module, source in notebook_sources("", {0: self.text}):
            if not module:
                tree = try_parse(source.text)
                return tree.body if isinstance(tree, ast.Module) else None
        return []

    @cached_property
    def code(self) -> str:
        """The same for cells that differ only in layout and comments."""
        return "\n".join(map(ast.dump, self.body)) if self.body else self.text

    @cached_property
    def is_work(self) -> bool:
        """Whether it runs anything but the self-check."""
        return any(
            isinstance(node, Definition) or not _NO_WORK.match(ast.unparse(node))
            for node in self.body or ()
        )

    @cached_property
    def defines(self) -> set[str]:
        """Its classes and functions."""
        return {node.name for node in self.body or () if isinstance(node, Definition)}

    @cached_property
    def binds(self) -> set[str]:
        """Those, with its variables and imports."""
        names = set(self.defines)
        for top in self.body or ():
            for node in statements_in(top):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    names.update(alias.asname or alias.name for alias in node.names)
                elif isinstance(node, ast.Assign | ast.AnnAssign):
                    found = (each for each in ast.walk(node) if isinstance(each, ast.Name))
                    names.update(each.id for each in found if isinstance(each.ctx, ast.Store))
        return names

    @cached_property
    def words(self) -> list[str]:
        return re.findall(r"\w+", self.text)

    def without(self, names: set[str]) -> "CodeCell":
        """The cell with these definitions blanked, and every other line in its place."""
        lines = self.text.split("\n")
        for node in self.body or ():
            if isinstance(node, Definition) and node.name in names:
                start, end = first_line(node) - 1, node.end_lineno or node.lineno
                lines[start:end] = [""] * (end - start)
        return CodeCell("\n".join(lines))
