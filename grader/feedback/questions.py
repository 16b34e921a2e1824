"""Puts each doubt to a marker as a plain question, with the actions that can answer it."""

from collections.abc import Iterable
from typing import NamedTuple

from grader.messages import Wording, engine_messages
from grader.results import Message, Rubric
from grader.scoring import OpenReview
from grader.scoring.topics import TOPICS, Remedy, question_on, topic_of


class DoubtQuestion(NamedTuple):
    doubt: OpenReview
    text: Message
    evidence: Message
    remedies: tuple[Remedy, ...]
    alike: tuple[OpenReview, ...] = ()
    """Other doubts that the same answer settles."""


def question_of(rubric: Rubric, doubt: OpenReview, say: Wording) -> DoubtQuestion:
    evidence, (remedies, _) = doubt.message, TOPICS[topic_of(doubt.kind)]
    # Some doubts name options of the commands, which the desk has buttons for.
    if (own := f"review.evidence.{doubt.kind}") in engine_messages():
        evidence = Message(own, evidence.args)
    evidence = with_part_title(rubric, evidence, say)
    return DoubtQuestion(doubt, question_on(doubt.kind), doubt.with_changes(evidence), remedies)


def with_part_title(rubric: Rubric, message: Message, say: Wording) -> Message:
    """A review's message, with the title of its part in place of the id."""
    part = rubric.settings.parts.get(str(message.args.get("part")))
    return Message(message.id, message.args | {"part": say(part.title)}) if part else message


def questions_of(rubric: Rubric, doubts: Iterable[OpenReview], say: Wording) -> list[DoubtQuestion]:
    """A student's questions. Rival files make one, however many names they both define."""
    groups: dict[str, list[OpenReview]] = {}
    for doubt in doubts:
        rivals = repr([doubt.message.args.get(name) for name in ("file", "others")])
        groups.setdefault(rivals if doubt.kind == "loading.tie" else doubt.key, []).append(doubt)
    questions = []
    for first, *alike in groups.values():
        question = question_of(rubric, first, say)
        if alike:
            names = " / ".join(str(doubt.message.args["name"]) for doubt in (first, *alike))
            evidence = Message(question.evidence.id, question.evidence.args | {"name": names})
            question = question._replace(evidence=evidence, alike=tuple(alike))
        questions.append(question)
    return questions
