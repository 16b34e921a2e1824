"""What a student's grade makes of decisions that were made for a partner, and not for them.

Those never count for the student, except for an extension that a person got before any hand-in.
Where one could change the grade, it raises a doubt.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from datetime import datetime
from typing import NamedTuple

from grader.results import Review, msg
from grader.scoring.decisions import AddPoints, Decision, Extend, MarkCheck
from grader.scoring.grade import CheckScore
from grader.scoring.marks import Items, part_marked, standing_marks
from grader.scoring.reviews import marks_of

PARTNER_MARKED = "scoring.partner-marked"
PARTNER_EXTENDED = "scoring.partner-extended"
OTHER_TEAM = "scoring.other-team"


class Partners(NamedTuple):
    """The other authors of a student's attempt."""

    decisions: Sequence[Sequence[Decision]] = ()
    """Those that stand for each partner, oldest first."""
    shared: Set[int] = frozenset()
    """The numbers of the decisions that were made for the student too."""

    def extensions(self, *, personal: bool) -> list[datetime]:
        """Each partner's latest that is not the student's: their own, or else another team's."""
        dues = []
        for own in self.decisions:
            for last in [made for made in own if isinstance(made.action, Extend)][-1:]:
                is_personal = not last.digest and not last.for_team
                if last.number not in self.shared and is_personal == personal:
                    assert isinstance(last.action, Extend)
                    dues.append(last.action.due)
        return dues

    def doubts(
        self, digest: str, checks: Mapping[str, CheckScore], items: Items
    ) -> Iterator[Review]:
        """Points that staff gave this very work for a whole team, before the student was in it."""
        for theirs in self.decisions:
            for part, made in marks_before_team(theirs, self.shared, digest, checks, items):
                if not (isinstance(made.action, MarkCheck) and made.action.agrees):
                    yield Review(msg(PARTNER_MARKED), (part,) if part else ())


def marks_before_team(
    theirs: Sequence[Decision],
    shared: Set[int],
    digest: str,
    checks: Mapping[str, CheckScore],
    items: Items,
) -> list[tuple[str, Decision]]:
    """A partner's standing marks on this work that a student missed, each with its part."""
    given = [*marks_of(theirs).items()]
    given += [("", made) for made in theirs if isinstance(made.action, AddPoints)]
    for made in standing_marks(theirs, digest):
        if part := part_marked(made.action, checks, items):
            given.append((part, made))
    return [
        (part, made)
        for part, made in given
        if made.for_team and made.digest == digest and made.number not in shared
    ]
