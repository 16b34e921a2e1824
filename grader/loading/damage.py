"""Parses a source, cutting out only the statements that are not Python.

Each is replaced, on its own line, by code that raises its syntax error. So the rest runs, and
what was lost fails with the student's file and line.
"""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from grader.loading.sources import Source, try_parse

MAX_DEPTH = 8
"""Blocks nested deeper are lost whole."""

LOST = "__lost__"

_TOKEN = re.compile(
    r"""\#[^\n]*|'''(?:[^\\']|\\.|'(?!''))*+'''|\"\"\"(?:[^\\"]|\\.|"(?!""))*+\"\"\""""
    r"""|'(?:[^\\'\n]|\\.)*+'?|"(?:[^\\"\n]|\\.)*+"?|\\\n|[][(){}\n]""",
    re.S,
)
_INDENT = re.compile(r"^[ \t]+", re.M)
PASTED = {0xA0: " ", 0x202F: " ", 0x200B: "", 0xFEFF: ""}
_CLAUSE = re.compile(r"\s*(?:else|elif|except|finally)\b")
_DEFINES = re.compile(r"\s*(?:async\s+)?(def|class)\s+([^\W\d]\w*)")
_ASSIGNS = re.compile(r"\s*([^\W\d]\w*)\s*=(?!=)")
_SURE_START = re.compile(r"\s*(?:def|class|import|return|while|assert)\s")
_PRINTS = re.compile(r"\s*print\s*\((?>.*?\bf[\"'])", re.S)
_FIELD = re.compile(r"\{[^{}]*+\}")
_F_STRING = re.compile(
    r"""\b([fF][rR]?|[rR][fF])(["'])(?!\2)(?=.{0,300}+$)"""
    r"""((?:(?!\2)[^\\{\n]|\\.|\{\{|\{(?:[^{}\n]|\{[^{}\n]*\})++\})++)\2""",
    re.M,
)


class Damage(Struct, frozen=True):
    file: str
    line: int
    reason: str


Parsed = tuple[ast.Module, str, list[Damage]]
"""A tree, the text that it is the tree of (line for line), and what was lost."""


def parse(cell: Source) -> Parsed:
    """All of a script or cell that can be parsed."""
    tree = _attempt(cell.text)
    if isinstance(tree, ast.Module):
        return tree, cell.text, []
    texts = [spaced(cell.text, 4), spaced(cell.text, 8)]
    for text in dict.fromkeys([*texts, _F_STRING.sub(_requoted, texts[0])]):
        if text != cell.text and isinstance(tree := _attempt(text), ast.Module):
            return tree, text, []
    cutter = _Cutter(cell.file, texts[0].replace("\0", "?"))
    cutter.block(0, len(cutter.lines), 0, "")
    text = "\n".join(cutter.lines)
    if isinstance(tree := _attempt(text), ast.Module):
        return tree, text, sorted(cutter.damage, key=lambda damage: damage.line)
    return ast.Module([], []), "", [Damage(cell.file, tree.lineno or 1, tree.msg)]


def spaced(text: str, tab: int) -> str:
    """Tabs, and the invisible characters of text pasted from a web page, as plain spaces."""
    return _INDENT.sub(lambda indent: indent[0].expandtabs(tab), text.translate(PASTED))


def _requoted(string: re.Match[str]) -> str:
    """Only since Python 3.12 may the fields of an f-string hold its own kind of quote."""
    prefix, quote, inside = string.groups()
    return f"{prefix}{quote * 3}{inside}{quote * 3}" if quote in inside else string[0]


def _attempt(text: str) -> ast.Module | SyntaxError:
    tree = try_parse(text)
    if isinstance(tree, SyntaxError):
        return tree
    # Only the compiler refuses this slip of indentation, and it would take the whole class.
    for node in tree.body:
        for member in node.body if isinstance(node, ast.ClassDef) else ():
            if isinstance(member, ast.Return):
                return SyntaxError("'return' outside function", ("", member.lineno, 1, ""))
    return tree


def _may_print_elsewhere(statement: str) -> bool:
    """Whether it is a `print` whose only errors are inside the fields of its f-strings.

    A newer Python accepts more there, and no check reads what is printed.
    """
    if not _PRINTS.match(statement):
        return False
    for _ in range(MAX_DEPTH):
        statement = _FIELD.sub("0", statement)
    return isinstance(_attempt(statement.strip()), ast.Module)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


class _Cutter:
    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.lines = text.split("\n")
        self.damage: list[Damage] = []
        self.starts = self._logical_lines(text)

    def _logical_lines(self, text: str) -> list[bool]:
        """Whether a statement can start on each line: not inside a string or brackets."""
        starts = [False] * len(self.lines)
        starts[0] = True
        line = depth = opened = 0
        for token in _TOKEN.finditer(text + "\n"):
            word = token[0]
            line += word.count("\n")
            if word in "([{":
                opened, depth = opened if depth else line, depth + 1
            elif word in ")]}":
                depth = max(0, depth - 1)
            elif word == "\n":
                last = line >= len(starts)
                if depth and (last or _SURE_START.match(self.lines[line])):
                    # A bracket was never closed: indentation alone says where its statement ends.
                    margin, depth = _indent(self.lines[opened]), 0
                    for inner in range(opened + 1, min(line, len(starts))):
                        if starts[inner - 1] or _indent(self.lines[inner]) <= margin:
                            starts[inner] = True
                if not last:
                    starts[line] = not depth
        return [
            start and text.strip()[:1] not in ("", "#")
            for start, text in zip(starts, self.lines, strict=True)
        ]

    def block(self, start: int, end: int, depth: int, inside: str) -> None:
        """Cut out of a block, in place, each statement that does not parse."""
        heads = [line for line in range(start, end) if self.starts[line]]
        if not heads:
            return
        margin = _indent(self.lines[heads[0]]) if depth else 0
        for first, last in pairwise([*self._statements(heads, margin), end]):
            error = self._error(first, last, margin, inside)
            if error and depth < MAX_DEPTH:
                known, before = len(self.damage), self.lines[first:last]
                self._bodies(first, last, margin, depth, inside)
                if still := self._error(first, last, margin, inside):
                    del self.damage[known:]
                    self.lines[first:last] = before
                error = still
            if error:
                self._cut(first, last, margin, error, inside)

    def _statements(self, heads: list[int], margin: int) -> Iterator[int]:
        yield heads[0]
        in_class = self.lines[heads[0]].startswith("class ")
        for before, line, after in zip(heads, heads[1:], [*heads[2:], None], strict=False):
            text = self.lines[line]
            if _indent(text) > margin or _CLAUSE.match(text):
                continue
            # A stray line at the margin, in the middle of a class, does not end the class.
            opens = _DEFINES.match(text) or text.partition("#")[0].rstrip().endswith(":")
            if in_class and not opens and after is not None and _indent(self.lines[after]) > margin:
                continue
            in_class = text.startswith("class ")
            if not self.lines[before].lstrip().startswith("@"):
                yield line

    def _bodies(self, first: int, last: int, margin: int, depth: int, inside: str) -> None:
        heads = [line for line in range(first, last) if self.starts[line]]
        clauses = [
            line
            for line in heads
            if _indent(text := self.lines[line]) == margin
            and (line == first or _CLAUSE.match(text) or _DEFINES.match(text))
        ]
        for clause, end in pairwise([*clauses, last]):
            defines = _DEFINES.match(self.lines[clause])
            self.block(clause + 1, end, depth + 1, defines[1] if defines else inside)

    def _error(self, first: int, last: int, margin: int, inside: str) -> tuple[int, str] | None:
        """The line and reason of the first error in a statement, parsed on its own."""
        if _indent(self.lines[first]) != margin:
            return first, "unexpected indentation"
        header = ("class _:" if inside == "class" else "def _():") if margin else ""
        error = _attempt("\n".join([header, *self.lines[first:last]]))
        if isinstance(error, ast.Module):
            return None
        line = min(max(first + (error.lineno or 2) - 2, first), last - 1)
        return line, re.sub(r" (?:\(detected at|on) line \d+\)?", "", error.msg)

    def _cut(self, first: int, last: int, margin: int, error: tuple[int, str], inside: str) -> None:
        line, reason = error
        lost = self.lines[first:last]
        self.damage.append(Damage(self.file, line + 1, reason))
        self.lines[first:last] = [""] * len(lost)
        pad, raises = " " * margin, f"{LOST}({reason!r})"
        head = next((text for text in lost if not text.lstrip().startswith("@")), "")
        defines, assigns = _DEFINES.match(head), _ASSIGNS.match(head)
        name = defines[2] if defines else assigns[1] if assigns else ""
        if isinstance(_attempt(f"{name} = 0"), SyntaxError):
            name = ""
        if name and defines and defines[1] == "def":
            self.lines[line] = f"{pad}def {name}(*args, **kwargs): {raises}"
        elif inside == "class" or _may_print_elsewhere("\n".join(lost)):
            self.lines[line] = f"{pad}pass"
        elif name and defines:
            self.lines[line] = f"{pad}class {name}: {raises}"
        else:
            self.lines[line] = f"{pad}{name} = {raises}" if name else pad + raises
