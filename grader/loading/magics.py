"""Turns IPython's own syntax in a notebook cell into Python, line for line and without IPython."""

import ast
import re
import warnings

MAGIC = re.compile(
    r"""(?x)(?P<indent>[ \t]*)
    (?: (?P<target>[\w.,()\[\]'"* ]{1,80}=)[ \t]*[%!] | [%!?] | [\w.*]{1,80}\?+[ \t]*$ )"""
)
PROMPT = re.compile(r"(?m)^(?:>>>|\.\.\.|In \[\d+\]:| *\.{3,}:)(?: |$)")
MOST_PARSED = 50_000
"""Characters. The cell is parsed again for each magic, and past this all are replaced at once."""


def without_magics(text: str) -> str:
    """Take out each `%magic`, `!command` and `name?`. A name that one sets is still set.

    Python says which lines those are, by refusing them. So a line of a string, or one that carries
    on an expression with `%` or `!=`, stays as it is.
    """
    if re.match(r"\s*(?:>>> |In \[\d+\]: )", text):  # pasted from a console
        text = PROMPT.sub("", text)
    lines = text.split("\n")
    if not any(map(MAGIC.match, lines)):
        return text
    for _ in range(1 + MOST_PARSED // (len(text) + 1)):
        refused = _refused_line("\n".join(lines))
        if refused is None:
            return "\n".join(lines)
        if not (refused < len(lines) and _replace(lines, refused)):
            break
    for at in range(len(lines)):  # so that what is left to report is the student's own error
        _replace(lines, at)
    return "\n".join(lines)


def _refused_line(text: str) -> int | None:
    """From 0."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except SyntaxError as error:
        return (error.lineno or 1) - 1
    except (ValueError, RecursionError, MemoryError):
        return 0
    return None


def _replace(lines: list[str], at: int) -> bool:
    if not (magic := MAGIC.match(lines[at])):
        return False
    end = at
    while lines[end].endswith("\\") and end + 1 < len(lines):
        end += 1
    if magic["target"]:
        python = f"{magic['target']} get_ipython().getoutput('')"
    else:
        python = "pass" if magic["indent"] else ""
    lines[at : end + 1] = [magic["indent"] + python, *[""] * (end - at)]
    return True
