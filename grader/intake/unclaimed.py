"""The one submission that an LMS shares among all the students who have no group.

Any of them may have written it, and the LMS shows all of them as having handed it in. So it is
nobody's until staff name its authors, as a team in the groups file. That team's name comes from the
files: if another student replaces them, they are nobody's again.
"""

from msgspec.structs import replace

from grader.errors import GraderFault
from grader.intake.entry import Entry
from grader.results import digest_of, msg

UNCLAIMED = "default-group"
"""Its author's id meanwhile."""
DOUBT = "intake.unclaimed"


def team_name(entry: Entry) -> str:
    """What the groups file must call the team that wrote these files."""
    try:
        return f"{UNCLAIMED}-{digest_of(entry.read())[:6]}"
    except GraderFault:  # grading meets the same fault, and tells it
        return f"{UNCLAIMED}-unread"


def doubted_as_unclaimed(entry: Entry) -> Entry:
    return entry.doubted(msg(DOUBT, team=team_name(entry)))


def claimed(entry: Entry) -> Entry:
    """The entry without that doubt."""
    reviews = tuple(review for review in entry.submission.reviews if review.message.id != DOUBT)
    return replace(entry, submission=replace(entry.submission, reviews=reviews))
