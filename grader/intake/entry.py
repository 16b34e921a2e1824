"""One hand-in of a class: who it is from, and files that are read only when asked for."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from grader.intake import limits
from grader.intake.listing import Listing
from grader.intake.names import ARCHIVE_SUFFIX
from grader.intake.slimming import slimmed
from grader.results import Files, Message, Review, Submission, msg

MAX_NAMED = 5


class Entry(Struct, frozen=True):
    submission: Submission
    files: Listing
    finish: Callable[[Files], Files] | None = None
    """What is still to do once the files are read, such as undoing an LMS's renaming."""

    def read(self) -> Files:
        """The upload as it came, less its junk. Raises `GraderFault` if the disk fails."""
        files = {name: stored.read() for name, stored in self.files.items()}
        return self.finish(files) if self.finish else files

    def doubted(self, *doubts: Message) -> "Entry":
        reviews = (*self.submission.reviews, *map(Review, doubts))
        return replace(self, submission=replace(self.submission, reviews=reviews))


def entry_of(
    submission: Submission, listing: Listing, finish: Callable[[Files], Files] | None = None
) -> Entry:
    """What leads outside or does not fit is left out, and the hand-in goes to review."""
    listing = {name: slimmed(name, stored) for name, stored in listing.items()}
    links, excess = outside(listing), over_the_limits(listing)
    dropped = {*links, *excess}
    files = {name: s for name, s in listing.items() if s.open and name not in dropped}
    entry = Entry(submission, files, finish)
    if links:
        entry = entry.doubted(msg("intake.links", files=links[:MAX_NAMED]))
    if excess:
        size, count = limits.MAX_SIZE // limits.MB, limits.MAX_FILES
        entry = entry.doubted(
            msg("intake.excess", files=excess[:MAX_NAMED], n=len(excess), size=size, count=count)
        )
    return entry


def outside(listing: Listing) -> list[str]:
    return [name for name, s in listing.items() if not s.open and name and name[-1] != "/"]


def over_the_limits(listing: Listing) -> list[str]:
    """The files to leave out, largest first. Those of the most crowded folders go before others."""
    sizes = {name: stored.size for name, stored in listing.items() if stored.open}
    excess = []
    if len(sizes) > limits.MAX_FILES:
        crowd: dict[str, list[str]] = {}
        for name in sizes:
            crowd.setdefault(name.rpartition("/")[0] + name.rpartition(".")[2], []).append(name)
        ranked = [name for names in sorted(crowd.values(), key=len) for name in names]
        excess = ranked[limits.MAX_FILES :]
    room = {False: limits.MAX_SIZE, True: limits.MAX_ARCHIVE}
    for name in sorted(sizes.keys() - set(excess), key=lambda name: (sizes[name], name)):
        packed = ARCHIVE_SUFFIX.search(name) is not None
        room[packed] -= sizes[name]
        if room[packed] < 0:
            excess.append(name)
    return sorted(excess, key=lambda name: -sizes[name])
