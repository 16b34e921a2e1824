"""Puts the course's names into prose: messages, titles, guides, comments and docstrings.

"The bias is left out" names no attribute. So a plain word is changed only where it is written as
code: between backticks, after its class and a dot, or before a bracket. A name that can be no word,
such as `last_z` or `LinkedList`, is changed wherever it stands.
"""

import re
from collections.abc import Iterator, Sequence

from grader.assignment.names.name_table import NameTable
from grader.assignment.names.trees import Edit, edited

AS_CODE = re.compile(r"```.*?```|``.+?``|`[^`\n]+`", re.DOTALL)
CHAIN = re.compile(r"(?<![\w{\\])[^\W\d]\w*(?:\.[^\W\d]\w*)*")
"""Not a message's {placeholder}, nor a command of LaTeX."""
NO_WORD = re.compile(r"[^\W_]_+[^\W_]|[a-z][A-Z]|^[A-Z]{2,}$")


def in_words(text: str, table: NameTable, classes: Sequence[str] = ()) -> str:
    return edited(text, word_edits(text, table, classes))


def in_code(text: str, table: NameTable) -> str:
    """For a scrap of code that cannot be parsed."""
    return edited(text, word_edits(text, table, all_code=True))


def word_edits(
    text: str, table: NameTable, classes: Sequence[str] = (), all_code: bool = False
) -> Iterator[Edit]:
    """`classes` are those that the text is about, for a member that they name differently."""
    code = [match.span() for match in AS_CODE.finditer(text)]
    for chain in CHAIN.finditer(text):
        start, end = chain.span()
        parts = chain[0].split(".")
        if chain[0] in table.files:
            yield Edit(start, end, table.files[chain[0]])
        if chain[0] in table.files or parts[0] in table.libraries:
            continue
        is_code = all_code or any(a < start < b for a, b in code)
        is_code |= text[end : end + 1] == "(" and not text.startswith("(s)", end)
        is_code |= len(parts) > 1 and (parts[0] == "self" or parts[0] in table.classes)
        for before, part in zip([None, *parts], parts, strict=False):
            if is_code or NO_WORD.search(part):
                new = _renamed(part, before, table, classes)
                if new != part:
                    yield Edit(start, start + len(part), new)
            start += len(part) + 1


def _renamed(name: str, before: str | None, table: NameTable, classes: Sequence[str]) -> str:
    """Where classes disagree and nothing tells which is meant, each of their names is given."""
    if before and before in table.classes:
        return table.members[before].get(name, name)
    if name in table.classes:
        return table.classes[name]
    if before is None and name in table.functions:
        return table.functions[name]
    if members := table.member_names(name, classes) or table.member_names(name):
        return "/".join(members)
    if before is None and f"{name}.py" in table.files and NO_WORD.search(name):
        return table.files[f"{name}.py"].removesuffix(".py")
    owners = [owner for owner, arguments in table.arguments.items() if name in arguments]
    near = [owner for owner in owners if owner.partition(".")[0] in classes] or owners
    spellings = {table.arguments[owner][name] for owner in near}
    return spellings.pop() if before is None and len(spellings) == 1 else name
