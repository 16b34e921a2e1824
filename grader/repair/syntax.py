"""Edits that make a statement parse: a colon, a bracket, a comma, a keyword or an indentation."""

import ast
import keyword
import re
from collections.abc import Iterator

from grader.loading.sources import try_parse
from grader.repair.code import Script
from grader.repair.edits import CodeEdit, Splice, spliced
from grader.support.spelling import nearest

_TOKEN = re.compile(
    r"""#.*|"{3}|'{3}|"[^"\n]*"|'[^'\n]*'|\d+\.\d*|\w+|\*\*|[-+*/<>=!@]=|=[<>]|&&|\|\||\S"""
)
_STARTS_ROUTINE = re.compile(r"\s*(?:def|class)\s")
_CLOSING = {"(": ")", "[": "]", "{": "}"}
IN_PLACE_OF = {
    ";": (":", ","),
    ":": (",", "="),
    ",": (".", ":"),
    ".": (",", ":"),
    "=": ("==", ":", "-", "+"),
    "-": ("_", "="),
    "+": ("=",),
    "==": ("=",),
    "=>": (">=",),
    "=<": ("<=",),
    "&&": ("and",),
    "||": ("or",),
    "!": ("not ",),
    ")": ("]", "}"),
    "]": (")", "}"),
    "}": (")", "]"),
    "(": ("[",),
    "[": ("(",),
    "{": ("(",),
    "\N{MINUS SIGN}": ("-",),
    "\N{EN DASH}": ("-",),
    "\N{MULTIPLICATION SIGN}": ("*",),
    "\N{MIDDLE DOT}": ("*", "@"),
    "²": ("**2",),
    "'": ('"', ".T"),
    '"': ("'",),
    "of": ("in",),
    "then": (":",),
    "x": ("*",),
    "elseif": ("elif",),
    "function": ("def",),
}
_CURLY_QUOTES = re.compile("[\u2018\u2019\u201c\u201d]")
LINES_BEFORE = 4
"""An error may be noticed this many lines of code after its cause."""
LONGEST_LINE = 300
MOST_PARSED = 3_000_000
"""Characters that are parsed, over all candidates for one error."""

Proposal = tuple[tuple[Splice, ...], str, float]


def syntax_edits(script: Script, line: int) -> list[CodeEdit]:
    """The edits after which the error on this line is gone, the likeliest first."""
    start, end = _window(script, line)
    text = script.text[start:end]
    first, error = script.line_of(start), _parsed(text)
    if not isinstance(error, int):
        return []
    lines = dict.fromkeys([min(first + error - 1, len(script.lines)), line])
    proposals = sorted(_proposals(script, list(lines), first, end), key=lambda each: each[2])
    found: dict[object, CodeEdit] = {}
    for splices, change, rarity in proposals[: MOST_PARSED // len(text)]:
        new = spliced(text, splices, start)
        outcome = _parsed(new)
        if isinstance(outcome, int):
            # Another error, further on, is another slip.
            if outcome <= max(error, script.line_of(splices[-1].end) - first + 1) + (rarity > 1):
                continue
            rarity += 10
        marks = () if change != "indentation" else (_code_span(script, splices[0].start),)
        edit = CodeEdit(script.file, splices, "typing", change, rarity, True, True, marks=marks)
        found.setdefault(new if isinstance(outcome, int) else ast.dump(outcome), edit)
    return sorted(found.values(), key=lambda edit: edit.rarity)


def _window(script: Script, line: int) -> tuple[int, int]:
    """The function around a line, if the error shows in it alone. Else the class, or all."""
    lines = script.lines
    heads = [n for n, text in enumerate(lines, 1) if _STARTS_ROUTINE.match(text)]
    earlier = [n for n in heads if n < line or (n == line and not _indent(lines[n - 1]))]
    tops = [n for n in earlier if not _indent(lines[n - 1])]
    for first in (*earlier[-1:], *tops[-1:]):
        margin = _indent(lines[first - 1])
        later = (n for n in heads if n > line and _indent(lines[n - 1]) <= margin)
        last = next(later, len(lines) + 1) - 1
        while lines[last - 1].lstrip().startswith("@"):
            last -= 1
        span = script.at(first), script.line_end(last)
        error = _parsed(script.text[slice(*span)])
        if isinstance(error, int) and abs(first + error - 1 - line) <= LINES_BEFORE:
            return span
    return 0, len(script.text)


def _parsed(text: str) -> ast.Module | int:
    """The tree, or the line of the first error. The text may be a method, with its indentation."""
    wrapped = text[:1] == " "
    tree = try_parse("class _:\n" * wrapped + text)
    if isinstance(tree, SyntaxError):
        return (tree.lineno or 1) - wrapped
    classes = (node.body for node in tree.body if isinstance(node, ast.ClassDef))
    members = [*tree.body, *(member for body in classes for member in body)]
    stray = (member.lineno - wrapped for member in members if isinstance(member, ast.Return))
    return next(stray, tree)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _is_code(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def _code_span(script: Script, position: int) -> tuple[int, int]:
    line = script.line_of(position)
    return script.at(line) + _indent(script.lines[line - 1]), script.line_end(line)


def _proposals(script: Script, lines: list[int], first: int, end: int) -> Iterator[Proposal]:
    code = [n for n in range(first, script.line_of(end) + 1) if _is_code(script.lines[n - 1])]
    earlier = [n for n in reversed(code) if n < lines[0]][:LINES_BEFORE]
    later = [n for n in code if n > lines[0]][:LINES_BEFORE]
    rarities = {n: 1.0 + step for near in (later, earlier) for step, n in enumerate(near)}
    for line, rarity in (rarities | dict.fromkeys(lines, 0.0)).items():
        if line in code and len(script.lines[line - 1]) <= LONGEST_LINE:
            for splices, change, own in (*_in_line(script, line), *_shifts(script, line, code)):
                yield splices, change, rarity + own
    # A docstring that is never closed swallows code up to the next one.
    for line in (n for n in range(first, lines[0] + 1) if '""' in script.lines[n - 1]):
        at, text = script.line_end(line), script.lines[line - 1].rstrip()
        if text.count('"""') == 1 or text.strip() == '""':
            closing = '"' * (3 - (len(text) - len(text.rstrip('"'))))
            if closing:
                yield (Splice(at, at, closing),), "quote", 3


def _in_line(script: Script, line: int) -> Iterator[Proposal]:
    at, text = script.at(line), script.lines[line - 1]
    tokens = [token for token in _TOKEN.finditer(text) if token[0][0] != "#"]
    words = [token[0] for token in tokens]

    def put(start: int, end: int, new: str, change: str, rarity: float) -> Proposal:
        return (Splice(at + start, at + end, new),), change, rarity

    first, end = tokens[0].start(), tokens[-1].end()
    yield put(end, end, ":", "colon", 0)
    yield put(first, first, "def ", "keyword", 2)
    yield put(first, first, "# ", "punctuation", 9 if "=" in words or "(" in words else 4)
    if words[:2] == ["else", "if"]:
        yield put(first, tokens[1].end(), "elif", "keyword", 0)
    if words[0] == "else" and len(words) > 2:
        yield put(first, tokens[0].end(), "elif", "keyword", 1)
    if words[0] == "elif" and words[1:] == [":"]:
        yield put(first, tokens[0].end(), "else", "keyword", 1)
    if words[-2:] in (["+", "+"], ["-", "-"]):
        yield put(tokens[-2].start(), end, f" {words[-1]}= 1", "operator", 0)
    if quotes := list(_CURLY_QUOTES.finditer(text, 0, end)):
        yield tuple(Splice(at + q.start(), at + q.end(), "'") for q in quotes), "quote", 0
    if "//" in text:
        yield put(text.index("//"), text.index("//") + 2, "#", "punctuation", 3)
    for index, token in enumerate(tokens):
        word, start, stop = token[0], token.start(), token.end()
        last = index == len(tokens) - 1
        change = "bracket" if word in "()[]{}" else "punctuation"
        for closing in _CLOSING.values():
            yield put(stop, stop, closing, "bracket", 1 if last else 2 - index / 1000)
        yield put(start, start, "(", "bracket", 2.5)
        yield put(stop, stop, "(", "bracket", 2.6)
        yield put(stop, stop, "[", "bracket", 2.7)
        yield put(stop, stop, ",", "comma", 1)
        yield put(stop, stop, ":", "colon", 2)
        for other, rarity in (("*", 2), (".", 2), ("=", 2.5), ("+", 3), ("@", 3), ("-", 3)):
            yield put(stop, stop, other, "punctuation", rarity)
        yield put(stop, stop, " in", "keyword", 2)
        for other in IN_PLACE_OF.get(word, ()):
            yield put(start, stop, other, change, 0.8)
        for other in nearest(word, keyword.kwlist) if word.isalpha() else ():
            yield put(start, stop, other, "keyword", 0.9)
        repeated = words[index - 1 : index] == [word]
        rarity = 1.2 if repeated or last else 2.2 if not word[0].isalnum() else 4
        yield put(start, stop, "", change, rarity)
        for quote in "'\"":
            yield put(stop, stop, quote, "quote", 2)
            yield put(start, start, quote, "quote", 2)
        if word[0] in "'\"" and len(word) > 2:  # it may run on to the next string
            inside = re.match(r".\w*", word)
            assert inside
            yield put(start + inside.end(), start + inside.end(), word[0], "quote", 1.5)
        if not last and stop < (following := tokens[index + 1].start()):
            yield put(stop, following, "", "punctuation", 1.5)
            yield put(stop, following, "_", "name", 1.5)
        if split := re.fullmatch(r"(\d+)([^\W\d]\w*)|(def|return|for|in|if|class)(\w+)", word):
            middle = start + len(split[1] or split[3])
            yield put(middle, middle, "*" if split[1] else " ", "punctuation", 1.5)
        if re.fullmatch(r"0\d+", word):
            yield put(start + 1, start + 1, ".", "punctuation", 0)
        if word.endswith("²"):
            yield put(stop - 1, stop, "**2", "operator", 0)
        if words[index : index + 1] == ["="] and index and not last:  # `f(a=1, b)`
            yield put(tokens[index - 1].start(), tokens[index + 1].start(), "", "argument", 4)
        if word == "," and words[0] != "def" and (name := _name_after(words, index)):
            yield put(stop, stop, f" {name}=", "argument", 3.5)


def _name_after(words: list[str], index: int) -> str:
    following = [word for word in words[index + 1 : index + 4] if word not in ("self", ".")]
    return following[0] if following and following[0].isidentifier() else ""


def _shifts(script: Script, line: int, code: list[int]) -> Iterator[Proposal]:
    """Other indentations of the line: alone, with its block, or with the lines aligned with it."""
    margins = {n: _indent(script.lines[n - 1]) for n in code}
    own, index = margins[line], code.index(line)
    earlier, later = code[:index], code[index + 1 :]
    above = margins[earlier[-1]] if earlier else 0
    levels = [above, above + 4, *(margins[n] for n in later[:1])]
    levels += [margins[n] for n in reversed(earlier) if margins[n] < above]
    block = next((i for i, n in enumerate(later) if margins[n] <= own), len(later))
    aligned = next((i for i, n in enumerate(later) if margins[n] < own), len(later))
    sizes = dict.fromkeys([0, block, aligned, *range(min(aligned, 8))])
    for level in dict.fromkeys(levels):
        for rank, size in enumerate(sizes if level != own else ()):
            splices = tuple(
                Splice(script.at(n), script.at(n) + margins[n], " " * (margins[n] + level - own))
                for n in (line, *later[:size])
            )
            yield splices, "indentation", 0.5 + min(rank, 4) / 4 + abs(level - own) / 40
