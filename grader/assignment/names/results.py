"""Puts the course's names into what checks and the adapter wrote in a result's messages."""

from collections.abc import Mapping
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from grader.assignment.names.name_table import NameTable
from grader.assignment.names.words import AS_CODE, in_code, in_words
from grader.messages import Message, Text

T = TypeVar("T")

FROM_THE_ADAPTER = ("loading.other-interface", "loading.not-found")
FROM_CHECKS = "judge."
STUDENTS_OWN = ("file", "error", "test", "tests")
"""Arguments that quote the student, whatever names they use."""
ARROW = " → "
"""What follows it, in an adapter's change, is the student's."""


def with_course_names(result: T, table: NameTable, messages: Mapping[str, Text]) -> T:
    """`messages` are the assignment's. An argument that one shows as code is read as code."""

    def renamed(value: Any) -> Any:
        if isinstance(value, Message):
            return Message(value.id, {k: argument(value.id, k, v) for k, v in value.args.items()})
        if isinstance(value, Struct):
            return replace(value, **{key: renamed(each) for key, each in asdict(value).items()})
        if isinstance(value, tuple) and value and isinstance(value[0], Struct):
            return tuple(map(renamed, value))
        return value

    def argument(message: str, key: str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(argument(message, key, each) for each in value)
        if not isinstance(value, str) or key in STUDENTS_OWN:
            return renamed(value)
        if message in FROM_THE_ADAPTER:
            ours, arrow, theirs = value.partition(ARROW)
            is_member = ours.partition(".")[0].partition("(")[0] in table.classes
            return in_code(ours, table) + arrow + theirs if is_member else value
        if text := messages.get(message):
            is_code = any(f"{{{key}}}" in code for code in AS_CODE.findall(text.say("en")))
            return in_code(value, table) if is_code else in_words(value, table)
        if not message.startswith(FROM_CHECKS):
            return value
        return in_code(value, table) if key == "code" else in_words(value, table)

    changed: T = renamed(result)
    return changed
