"""Finds the answers to a sheet's questions: under the question, or under its number."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from grader.documents.filler import has_blank, is_filler, is_question
from grader.documents.model import Sentence
from grader.documents.sentences import SEPARATOR
from grader.documents.topics import Passage, Topic, Words

LABEL = re.compile(
    r"\W{0,3}(?P<word>(?:reponses?|answers?|questions?|exercices?|exercises?|exo?|[qr])"
    r"\.? ?(?:no ?)?)?"
    r"(?P<number>\d{1,2}(?:[.-]\d{1,2}){0,2})"
    r"(?:\W{0,3}(?:q|question|(?=\d\))) ?(?P<item>\d{1,2})|\W{1,2}(?P<letter>[a-h])(?=[).]))?"
    r"(?(word)(?!\d)|(?:[.):/](?!\d)| [-–—:]|(?<=\.\d)(?!\d| ?%)))"
)
ABOUT_QUESTIONS = re.compile(r"\b(?:questions?|reponses?|answers?|exercices?|exercises?|exo?)\b")
EXERCISE = re.compile(rf"{ABOUT_QUESTIONS.pattern}\D{{0,25}}(\d\.\d)(?!\.?\d)")
SECTION_NUMBER = re.compile(r"(\d+(?:\.\d+)+)\.? \w")
RELATION = re.compile(r"[=<≈≤]|\\(?:approx|leq?)\b")
FEW_WORDS = 9
REACH = 8
"""An answer comes to its point within this many sentences."""


@dataclass(frozen=True)
class Question:
    number: str
    """As on the sheet: the exercise's, then the question's if the exercise has several."""
    asks: Words
    """Recognises the question itself, copied or reworded."""
    answer: Words
    """One of these makes an answer of what follows the question or its number."""
    unprompted: Topic | None = None
    """Finds the closest passage in prose that stands under neither, for a person to read."""
    loosely: Words = field(default_factory=lambda: Words(""))
    """Enough for an answer where there is no doubt which question it stands under."""


@dataclass
class _Prompt:
    """A place where a question is put, and the sentences that follow."""

    question: Question | None
    item: int = 0
    """Its number in a list whose exercise is not named. The question is then unknown."""
    following: list[Sentence] = field(default_factory=list)

    @property
    def replies(self) -> list[Sentence]:
        return [s for rank, s in enumerate(self.following[:REACH]) if _may_answer(s, rank)]


def answers_in(sentences: Sequence[Sentence], questions: Sequence[Question]) -> dict[str, Passage]:
    """The answers that stand under their question or its number, by number."""
    found: dict[str, Passage] = {}
    for question, replies in _replies(sentences, questions):
        usual = [i for i, reply in enumerate(replies) if question.answer.occur_in(reply.plain)]
        loose = [i for i, reply in enumerate(replies[:2]) if _is_about(reply, question)]
        for index in (usual or loose)[:1]:
            end = index + 1 + (len(replies[index].text) < 30)
            passage = Passage.of(replies[max(0, index - 1) : end], after=replies[end:])
            found.setdefault(question.number, passage)
    return found


def replies_in(sentences: Sequence[Sentence], questions: Sequence[Question]) -> dict[str, Passage]:
    """Whatever the student wrote first under each question, be it an answer or not."""
    replies = reversed([*_replies(sentences, questions)])
    return {question.number: Passage.of(own[:2], after=own[2:]) for question, own in replies if own}


def _is_about(reply: Sentence, question: Question) -> bool:
    """A whole sentence on the subject. One in the question's words must be more than its title."""
    whole = reply.prose or reply.text.endswith(".") or len(reply.plain.split()) > 5
    is_title = question.asks.occur_in(reply.plain) and len(reply.plain.split()) <= FEW_WORDS
    return whole and question.loosely.occur_in(reply.plain) and not is_title


def _may_answer(sentence: Sentence, rank: int) -> bool:
    """Just under its question, a few words or a formula are enough. A list of keywords is not."""
    if sentence.prose or sentence.copied or sentence.title:
        return sentence.prose
    few = len(sentence.plain.split()) <= FEW_WORDS and len(SEPARATOR.split(sentence.plain)) <= 3
    empty = is_filler(sentence.plain) or has_blank(sentence.text)
    brief = few or RELATION.search(sentence.plain) is not None
    return brief and (rank < 2 or sentence.item) and not empty


def _replies(
    sentences: Sequence[Sentence], questions: Sequence[Question]
) -> Iterator[tuple[Question, list[Sentence]]]:
    lists: list[list[_Prompt]] = []
    for prompt in _prompts(sentences, questions):
        if prompt.question:
            yield prompt.question, prompt.replies
        elif lists and lists[-1][-1].item < prompt.item:
            lists[-1].append(prompt)
        else:
            lists.append([prompt])
    for items in lists:
        yield from _of_one_exercise(items, questions)


def _of_one_exercise(
    items: list[_Prompt], questions: Sequence[Question]
) -> list[tuple[Question, list[Sentence]]]:
    """A numbered list goes whole to one exercise, or to none.

    Most of its numbers, skipped ones too, must answer that exercise in the usual words, or else it
    must be as long as the exercise, and on the subject.
    Its numbers may also run through the whole sheet.
    """

    def fit(numbered: Sequence[Question]) -> list[tuple[Question, list[Sentence]]]:
        return [(numbered[i.item - 1], i.replies) for i in items if i.item <= len(numbered)]

    def merit(numbered: Sequence[Question]) -> tuple[bool, int, int]:
        usual = sum(any(q.answer.occur_in(s.plain) for s in own) for q, own in fit(numbered))
        loose = sum(any(_is_about(s, q) for s in own) for q, own in fit(numbered))
        whole = usual > 0 and len(numbered) == len(items) <= loose + 1
        return (
            whole or usual > max(1, (items[-1].item - items[0].item + 1) / 2),
            len(fit(numbered)),
            usual,
        )

    exercises: dict[str, list[Question]] = {}
    for question in questions:
        if question.number.count(".") == 2:
            exercises.setdefault(question.number.rpartition(".")[0], []).append(question)
    best = max([*exercises.values(), questions], key=merit)
    return fit(best) if merit(best)[0] else []


def _prompts(sentences: Sequence[Sentence], questions: Sequence[Question]) -> list[_Prompt]:
    prompts: list[_Prompt] = []
    current: _Prompt | None = None
    exercise: str | None = None  # "" among questions whose exercise is not named
    sections: set[str] = set()
    for sentence in sentences:
        text = sentence.plain
        named = EXERCISE.search(text) if not sentence.prose or len(text) < 60 else None
        heads_questions = not sentence.prose and len(text) < 60 and ABOUT_QUESTIONS.search(text)
        exercise = named[1] if named else (exercise or "") if heads_questions else exercise
        asked = _asked(sentence, questions, exercise)
        number = SECTION_NUMBER.match(text) if exercise is None else None
        if number:
            sections.add(number[1])
        # Under a "3.1 Results", the line "3.1.2 Batch size" is no answer to question 3.1.2.
        is_section = number and number[1].rpartition(".")[0] in sections
        is_section = is_section and (sentence.title or not text.endswith("."))
        put = asked or (None if is_section else _numbered(text, questions, exercise))
        if put and put.item and sentence.title and not heads_questions:
            put = None  # "2. Learning rate" heads a section
        put = put or next((_Prompt(q) for q in questions if named and q.number == named[1]), None)
        if put:
            prompts.append(current := put)
        elif named or sentence.title:
            stays = current and not current.following and not named and len(text) < 15  # "Answer:"
            if not (stays or named or heads_questions):
                exercise = exercise and ""
            current = current if stays else None
        # The line that puts a question may hold its answer too, if it is more than a title.
        only_asks = put and (asked or named or (put.question and put.question.asks.occur_in(text)))
        if current and (not only_asks or sentence.prose or text.endswith(".")):
            current.following.append(sentence)
    return prompts


def _asked(
    sentence: Sentence, questions: Sequence[Question], exercise: str | None
) -> _Prompt | None:
    if is_question(sentence.plain) or sentence.copied or (sentence.title and exercise is not None):
        return next((_Prompt(q) for q in questions if q.asks.occur_in(sentence.plain)), None)
    return None


def _numbered(text: str, questions: Sequence[Question], exercise: str | None) -> _Prompt | None:
    label = LABEL.match(text)
    if not label:
        return None
    item = " abcdefgh".index(label["letter"]) if label["letter"] else label["item"]
    number = label["number"].replace("-", ".") + (f".{item}" if item else "")
    by_number = {question.number: question for question in questions}
    if "." in number:
        sure = label["word"] or exercise is not None or number.count(".") == 2
        return _Prompt(by_number[number]) if sure and number in by_number else None
    if exercise:  # its own numbers, or else numbers that run through the whole sheet
        own = (q for rank, q in enumerate(questions, 1) if str(rank) == number)
        running = next((q for q in own if f"{q.number}.".startswith(f"{exercise}.")), None)
        question = by_number.get(f"{exercise}.{number}", running)
        return _Prompt(question) if question else None
    is_question_number = int(number) and (exercise is not None or label["word"])
    return _Prompt(None, int(number)) if is_question_number else None
