"""The comments and long strings of Python code, which need not be free of syntax errors."""

import ast
import re
import warnings

from grader.documents.formats.text import blocks_of_text, text_of
from grader.documents.model import Block

# `tokenize` is twenty times slower, and gives up at the first bad indent.
TOKEN = re.compile(
    r"""\#(?P<comment>[^\n]*)
    | (?P<quotes>\"\"\"|''')(?P<long>(?:\\.|(?!(?P=quotes))[^\\])*+)(?:(?P=quotes)|\\?\Z)
    | "(?:\\.|[^"\\\n])*+"? | '(?:\\.|[^'\\\n])*+'?""",
    re.VERBOSE | re.DOTALL,
)
DEFINES = re.compile(r"^(?:def|class|import|from) \w", re.MULTILINE)


def read_code(data: bytes) -> list[Block]:
    return blocks_of_code(text_of(data))


def read_text_or_code(data: bytes) -> list[Block]:
    """Plain text, unless the whole of it is a Python program."""
    text = text_of(data)
    return blocks_of_code(text) if _is_program(text) else blocks_of_text(text)


def _is_program(text: str) -> bool:
    if not DEFINES.search(text):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return False
    return True


def blocks_of_code(source: str) -> list[Block]:
    source = "\n".join(source.splitlines())
    words: list[str] = []
    code: list[str] = []
    end = 0
    for token in TOKEN.finditer(source):
        text = token["comment"] if token["long"] is None else f"\n{token['long']}\n"
        if text is not None:
            between = source[end : token.start()]
            code.append(between)
            apart = between.strip() or between.count("\n") > 1
            words.append("\n" + text if apart else text)
            end = token.end()
    code.append(source[end:])
    return [Block("code", "".join(code)), *blocks_of_text("\n".join(words))]
