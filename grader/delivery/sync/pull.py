"""Takes the hand-ins that are new into the gradebook, as far as the policy allows."""

import tempfile
from datetime import datetime
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.delivery.sync.api import Attachment, Lms, LmsClass, LmsWork
from grader.delivery.sync.report import RoundReport
from grader.errors import GraderFault
from grader.gradebook import Attempt, Gradebook
from grader.gradebook.receipts import lms_number, note_pulled, pulled_attempt
from grader.intake.entry import entry_of
from grader.intake.limits import MB
from grader.intake.listing import Listing, Stored
from grader.intake.names import free_name, leads_outside, normalised, without_junk
from grader.messages import msg, tell
from grader.results import Author, Files, Message, Origin, Review, Submission, digest_of
from grader.scoring import in_zone, refuse_attempt
from grader.support.http import HostDown

MAX_DOWNLOAD = 2_000 * MB
"""For a zip over the limits, which may fit once its junk is out."""


class Latest(Struct, frozen=True):
    """A student's latest hand-in in the LMS, once it is dealt with."""

    work: LmsWork
    refusal: Message | None = None
    """Why it does not count."""


class Puller:
    def __init__(self, lms: Lms, book: Gradebook) -> None:
        self._lms, self._book = lms, book

    def pull(self, roll: LmsClass, now: datetime, report: RoundReport) -> dict[str, Latest]:
        """Leaves out those who have a hand-in that must wait: nothing may be pushed for them."""
        last = {student: work for work in roll.works for student in work.versions}
        latest: dict[str, Latest] = {}
        waiting: set[str] = set()
        for work in roll.works:
            team = [roll.people[student] for student in work.versions]
            is_last = all(last[student] is work for student in work.versions)
            try:
                dealt = waiting.isdisjoint(work.versions) and self._deal(
                    work, team, is_last, now, report
                )
            except HostDown:
                raise
            except GraderFault as fault:
                report.fault(tell("syncing.not-pulled", fault=str(fault)), *team)
                dealt = None
            if dealt:
                latest |= dict.fromkeys(work.versions, dealt)
            else:
                waiting.update(work.versions)
        return {student: found for student, found in latest.items() if student not in waiting}

    def update_dates(self, work: LmsWork) -> None:
        """Extensions are often granted after the hand-in."""
        due = self._lms.due(work)
        attempts = {a.id: a for student in work.versions for a in self._book.attempts_of(student)}
        own = {pulled_attempt(self._book, id, seen.stamp) for id, seen in work.versions.items()}
        for attempt in attempts.values():
            dates = work if attempt.id in own else replace(work, seconds_late=None)
            self._book.describe_again(attempt, self._dated(attempt.submission, dates, due))

    def _deal(
        self, work: LmsWork, team: list[Author], is_last: bool, now: datetime, report: RoundReport
    ) -> Latest | None:
        taken = {pulled_attempt(self._book, id, own.stamp) for id, own in work.versions.items()}
        if None not in taken and not is_last:
            return Latest(work)
        earlier = [self._book.attempts_of(person.id) for person in team]
        newest = earlier[0][-1] if earlier[0] else None
        in_place = newest and all(own and own[-1].id == newest.id for own in earlier)
        if newest and in_place and taken == {newest.id}:
            if newest.submission.origin.listed != _listed(work):
                self.update_dates(work)
            return Latest(work)

        if taken == {None}:  # otherwise only its team has changed
            if not is_last and any(
                version.number < (lms_number(self._book, student) or 0)
                for student, version in work.versions.items()
            ):
                return Latest(work)  # added now, it would pass for the latest
            settings = self._book.rubric.settings
            refusals = (refuse_attempt(settings, _times(own), now) for own in earlier)
            if refusal := next(filter(None, refusals), None):
                if refusal.retry_after:
                    report.mention(tell("syncing.hourly-limit"), *team)
                    return None
                report.mention(tell("syncing.no-attempt-left"), *team)
                return Latest(work, refusal.message)
        self._take(work, team, newest)
        report.pulled += 1
        return Latest(work)

    def _take(self, work: LmsWork, team: list[Author], newest: Attempt | None) -> None:
        submission = Submission(tuple(team), work.time, reviews=tuple(map(Review, work.doubts)))
        submission, files = self._read(work, submission)
        if newest and newest.digest == digest_of(files):  # the same files again are no later
            submission = replace(submission, time=newest.submission.time)
        submission = self._dated(submission, work, self._lms.due(work))
        with self._book.transaction():
            versions = ((id, own.stamp, own.number) for id, own in work.versions.items())
            note_pulled(self._book, self._book.add(submission, files).id, versions)

    def _read(self, work: LmsWork, submission: Submission) -> tuple[Submission, Files]:
        """Under the limits of any other hand-in. What they leave out is not downloaded."""
        with tempfile.TemporaryDirectory(prefix="grader-") as scratch:
            listing: Listing = {}
            for number, attachment in enumerate(work.attachments):
                name = normalised(attachment.name)
                stored = self._stored(attachment, Path(scratch, str(number)))
                if leads_outside(name):
                    stored = replace(stored, open=None)
                listing[free_name(name, listing)] = stored
            listing = {name: listing[name] for name in without_junk(listing)}
            entry = entry_of(submission, listing, self._lms.restore_names)
            files = dict(entry.read())
        for name, text in work.texts.items():
            files[free_name(name, files)] = text
        return entry.submission, files

    def _stored(self, attachment: Attachment, path: Path) -> Stored:
        @cache
        def downloaded() -> Path:
            if attachment.size > MAX_DOWNLOAD:
                raise GraderFault(msg("syncing.too-large", name=attachment.name))
            with path.open("w+b") as file:
                self._lms.download(attachment, file)
            if (size := path.stat().st_size) != attachment.size:
                raise GraderFault(
                    msg(
                        "syncing.wrong-size",
                        name=attachment.name,
                        size=size,
                        expected=attachment.size,
                    )
                )
            return path

        return Stored(attachment.size, lambda: downloaded().open("rb"), attachment.name)

    def _dated(self, submission: Submission, work: LmsWork, due: datetime | None) -> Submission:
        """The later of the LMS's due date and the assignment's own holds."""
        lateness = self._book.rubric.settings.lateness
        is_later = due and lateness.due and due > in_zone(lateness, lateness.due)
        origin = Origin(
            self._lms.name,
            due=due if is_later else None,
            lms_due=due,
            on_time=work.forgiven,
            seconds_late=work.seconds_late,
            listed=_listed(work),
        )
        late = bool(due and submission.time and submission.time > due and not work.forgiven)
        return replace(submission, origin=origin, late=late or work.seconds_late is not None)


def _listed(work: LmsWork) -> str:
    return f"{work.due} {work.forgiven} {work.seconds_late or ''}".strip()


def _times(attempts: list[Attempt]) -> list[datetime]:
    """The same files under another team are not another attempt."""
    return list({a.digest: a.submission.time or a.received for a in attempts}.values())
