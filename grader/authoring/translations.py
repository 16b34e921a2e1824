"""Finds texts that a student could not read, or would read in another language than the rest."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from grader.assignment import Assignment
from grader.messages import PLACEHOLDER, engine_messages, tell
from grader.results import Result, Rubric
from grader.settings import Text

WRITTEN_ID = re.compile(r"""\bmsg\(\s*["']([\w.-]+)["']""")


def untranslated(rubric: Rubric) -> Iterator[str]:
    """One language is enough. But a title in two shows that the author means to give both."""
    title = rubric.settings.title
    if title.fr not in ("", title.en):
        lacking = (label for label, text in _texts(rubric) if text.en and not text.fr.strip())
        yield from (tell("validate.no-french", what=label) for label in lacking)


def unlike_in_arguments(rubric: Rubric) -> Iterator[str]:
    for label, text in _texts(rubric):
        if text.fr and set(PLACEHOLDER.findall(text.en)) != set(PLACEHOLDER.findall(text.fr)):
            yield tell("validate.other-arguments", what=label, arguments="{arguments}")


def _texts(rubric: Rubric) -> Iterator[tuple[str, Text]]:
    settings = rubric.settings
    texts: dict[str, Text | None] = {tell("validate.text.title"): settings.title}
    for name, part in settings.parts.items():
        texts |= {
            tell("validate.text.part-title", name=name): part.title,
            tell("validate.text.about", name=name): part.about,
        }
        if part.requires:
            texts[tell("validate.text.advice", name=name)] = part.requires.advice
    texts |= {tell("validate.text.check", name=check.id): check.title for check in rubric.checks}
    for name, mistake in rubric.mistakes.items():
        for field in ("title", "explanation", "experiment"):
            texts[tell("validate.text.mistake", field=field, name=name)] = getattr(mistake, field)
    texts |= {
        tell("validate.text.message", name=name): text for name, text in rubric.messages.items()
    }
    return ((label, text) for label, text in texts.items() if text is not None)


def unknown_in_code(assignment: Assignment) -> Iterator[str]:
    for file in sorted(assignment.folder.rglob("*.py")):
        source = file.read_text("utf-8", errors="replace")
        for found in WRITTEN_ID.finditer(source):
            if found[1] not in assignment.messages and found[1] not in engine_messages():
                line = source.count("\n", 0, found.start()) + 1
                yield f"{file}, line {line}: there is no message {found[1]} in messages/."


def unknown_in_result(rubric: Rubric, result: Result) -> Iterator[str]:
    """For ids that are put together at run time, and arguments that are not given."""

    def walk(item: Any) -> Iterator[str]:
        if isinstance(item, dict) and "id" in item and item.keys() <= {"id", "args"}:
            text = rubric.messages.get(item["id"]) or engine_messages().get(item["id"])
            if text is None:
                yield (
                    f"There is no message {item['id']} in messages/. "
                    'Add it, or give plain text with no `msg`, as in fail("…").'
                )
            elif absent := set(PLACEHOLDER.findall(text.en)) - item.get("args", {}).keys():
                yield f"The message {item['id']} was given no {{{min(absent)}}}."
        if isinstance(item, dict | list | tuple):
            for inner in item.values() if isinstance(item, dict) else item:
                yield from walk(inner)

    return walk(msgspec.to_builtins(result))
