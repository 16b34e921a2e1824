"""Puts into plain words what a stored result notes in shorthand.

The shorthand is part of a review's key, so it stays as it is stored.
"""

import re

from msgspec.structs import replace

from grader.results import Findings, Message, msg

OTHER_INTERFACE = "loading.other-interface"
CHANGES = {
    "transposed": r"(?P<name>\S+) → ᵀ",
    "flat": r"(?P<name>\S+) → \(n,\)",
    "in-place": r"(?P<name>\S+)\[\.\.\.\] = \w+",
    "renamed": r"(?P<ours>.+) → (?P<theirs>.+)",
    "arguments": r"(?P<name>[\w.]+)\((?P<arguments>.*)\)",
}
"""The ways in which code departs from the names and conventions that were asked for."""


def in_plain_words(message: Message) -> Message:
    if message.id != OTHER_INTERFACE or "changes" not in message.args:
        return message
    return msg(message.id, changes=[_change(text) for text in message.args["changes"]])


def with_plain_notes(findings: Findings) -> Findings:
    return replace(findings, notes=tuple(map(in_plain_words, findings.notes)))


def _change(text: str) -> Message | str:
    for name, pattern in CHANGES.items():
        if isinstance(text, str) and (found := re.fullmatch(pattern, text)):
            return msg(f"scoring.change.{name}", **found.groupdict())
    return text
