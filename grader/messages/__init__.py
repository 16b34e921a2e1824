"""Turns message ids into words. Each TOML file here holds one stage's messages.

A table with `en` and `fr` is a message, and its dotted name is its id. `{name}` stands for an
argument. A message that counts has two forms, `ID.one` and `ID.other`: its argument `n` chooses.

staff/ holds the notes and errors of commands. `tell` words them in the staff's language.
"""

from grader.messages.language import (
    digits,
    os_cause,
    set_staff_language,
    speaking,
    staff_language,
    tell,
)
from grader.messages.wording import (
    LANGUAGES,
    PLACEHOLDER,
    Language,
    Message,
    Named,
    Text,
    Wording,
    engine_messages,
    flatten,
    label,
    msg,
    staff_messages,
)

__all__ = [
    "LANGUAGES",
    "PLACEHOLDER",
    "Language",
    "Message",
    "Named",
    "Text",
    "Wording",
    "digits",
    "engine_messages",
    "flatten",
    "label",
    "msg",
    "os_cause",
    "set_staff_language",
    "speaking",
    "staff_language",
    "staff_messages",
    "tell",
]
