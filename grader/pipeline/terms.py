"""The dates and the policy that a course sets for one of its labs.

The lab's gradebook keeps them. They then hold for every command on that folder, so that none can
drop a late penalty, or release hidden results, by reading the assignment alone.
"""

from typing import Any

import msgspec
from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.messages import msg
from grader.results import Record
from grader.settings import Settings
from grader.settings.lateness import Lateness
from grader.settings.policy import Policy

TERMS, OWN_TERMS = "course terms", "own terms"


class Terms(Record, frozen=True):
    course: str
    """The whole path of the course file."""
    lab: str
    lateness: dict[str, Any] = {}
    """The keys that go on top of the assignment's table of this name, as JSON has them."""
    policy: dict[str, Any] = {}


def terms_of(book: Gradebook) -> Terms | None:
    """None unless the lab is part of a course."""
    stored = book.blob(TERMS)
    return msgspec.json.decode(stored, type=Terms) if stored else None


def with_terms(settings: Settings, terms: Terms | None) -> Settings:
    """An assignment's settings, as they are in its course."""
    if terms is None:
        return settings
    lateness, policy = map(msgspec.to_builtins, (settings.lateness, settings.policy))
    try:
        return replace(
            settings,
            lateness=msgspec.convert(lateness | terms.lateness, Lateness),
            policy=msgspec.convert(policy | terms.policy, Policy),
        )
    except msgspec.ValidationError as error:
        said = msg("course-file.bad-terms", file=terms.course, lab=terms.lab, cause=str(error))
        raise UserError(said) from None


def note_own_terms(book: Gradebook, settings: Settings) -> None:
    """Keep what the assignment itself says, to which the lab returns if a course says no more."""
    own = msgspec.json.encode((settings.lateness, settings.policy))
    book.put_blob(OWN_TERMS, own, personal=False)


def set_terms(book: Gradebook, terms: Terms | None) -> None:
    """Put a course's terms in force, or with None take the lab out of its course.

    Raises UserError if they change a setting while a grader is at work in the folder.
    """
    if terms == terms_of(book):
        return
    rubric = book.rubric
    if not book.blob(OWN_TERMS):
        note_own_terms(book, rubric.settings)
    lateness, policy = msgspec.json.decode(
        book.blob(OWN_TERMS) or b"", type=tuple[Lateness, Policy]
    )
    settings = with_terms(replace(rubric.settings, lateness=lateness, policy=policy), terms)
    if settings != rubric.settings:
        Gradebook.for_grading(book.folder, replace(rubric, settings=settings)).close()
    book.put_blob(TERMS, msgspec.json.encode(terms) if terms else None, personal=False)
