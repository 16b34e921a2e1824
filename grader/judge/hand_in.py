"""The submission that is being judged, and what checks add to its page."""

import functools
import hashlib
from collections.abc import Callable, Hashable, Sequence
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import numpy as np

from grader.judge.verdicts import FAILURES, worded
from grader.results import Exhibit, Files, Message, Note, Outcome, Review

if TYPE_CHECKING:
    from grader.documents import Documents
    from grader.loading import Program
    from grader.sandbox import Session

P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class HandIn:
    files: Files
    program: "Program"
    session: "Session"
    seed: int
    handouts: Files = field(default_factory=dict)
    self_check: bool = False
    """The student is checking their own work, and no hidden check will run."""
    _: KW_ONLY
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    reviews: list[Review] = field(default_factory=list)
    unless_explained: list[Review] = field(default_factory=list)
    """Doubts that a named mistake or a typing slip would settle."""
    exhibits: list[Exhibit] = field(default_factory=list)
    """Those of the check that is running."""
    remembered: dict[Hashable, Any] = field(default_factory=dict)

    @functools.cached_property
    def documents(self) -> "Documents":
        from grader.documents import read_documents

        return read_documents(self.files, self.handouts)

    @property
    def documents_were_read(self) -> bool:
        return "documents" in self.__dict__

    def rng(self, purpose: str) -> np.random.Generator:
        """A stream for each check, so that its inputs do not depend on which others ran."""
        digest = hashlib.sha256(f"{self.seed} {purpose}".encode()).digest()
        return np.random.default_rng(int.from_bytes(digest[:16]))


CURRENT: ContextVar[HandIn] = ContextVar("hand_in")


def show(exhibit: Exhibit | str) -> None:
    """Put a note, quote, table or plot under this check on the page, pass or fail."""
    if isinstance(exhibit, str):
        exhibit = Note(worded(exhibit))
    elif isinstance(exhibit, Note):
        exhibit = Note(worded(exhibit.message), exhibit.ok)
    CURRENT.get().exhibits.append(exhibit)


def review(
    message: Message | str, parts: Sequence[str] = (), *, unless_explained: bool = False
) -> None:
    """Ask staff to look at this hand-in. The points of `parts` are at stake.

    With `unless_explained`, a named mistake or typing slips alone settle it.
    """
    hand_in = CURRENT.get()
    doubts = hand_in.unless_explained if unless_explained else hand_in.reviews
    doubts.append(Review(worded(message), tuple(parts)))


def once(function: Callable[P, T]) -> Callable[P, T]:
    """Share a helper's result, or its failure, among the checks of one submission.

    Calls are told apart by their text, number and tuple arguments. Return data only: an object
    of the student's does not outlive a crash of their code.
    """

    @functools.wraps(function)
    def shared(*args: P.args, **kwargs: P.kwargs) -> T:
        remembered = CURRENT.get().remembered
        arguments = (*enumerate(args), *kwargs.items())
        key = (function, *(a for a in arguments if isinstance(a[1], str | int | float | tuple)))
        if key not in remembered:
            try:
                remembered[key] = function(*args, **kwargs)
            except FAILURES as failure:
                remembered[key] = failure
        if isinstance(remembered[key], FAILURES):
            raise remembered[key].with_traceback(None)
        result: T = remembered[key]
        return result

    return shared
