"""Stores what is handed in, and decides whether it is a new attempt.

A submission comes in one of three ways. `upload` is a student's own act on the server, and `add`
one that an LMS reports: both are new. `read_in` is for a folder or a download, which can be read
any number of times and in any order: reading it again makes nothing new.
"""

import json
import sqlite3
from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.attempts import Attempt, describe
from grader.gradebook.people import touch
from grader.gradebook.statements import AMONG, now
from grader.gradebook.teams import Teams, add_authors
from grader.results import Author, Files, Origin, Review, Submission, digest_of, msg
from grader.scoring import (
    OLD_DOWNLOAD,
    OLD_ROSTER,
    OLDER,
    READ_AGAIN,
    SIMILAR_ID,
    JoinTeam,
    in_zone,
)

TWINS = "SELECT id FROM people WHERE id = ?1 COLLATE NOCASE AND id != ?1"
"""The other ids that differ from this one only by their case."""


class Arrivals(Teams):
    def upload(
        self, author: Author, files: Files, time: datetime, doubts: tuple[Review, ...] = ()
    ) -> Attempt:
        """Store and queue what a student sends to the server, for their whole team."""
        with self.transaction() as db:
            self.enrol([author])
            partners = [s for s in self.teams([author.id]).get(author.id, ()) if s != author.id]
            # An extension that the LMS gave holds for this attempt too.
            dues = [a.submission.origin.due for a in self.attempts_of(author.id)[-1:]]
            origin = Origin(due=dues[0] if dues else None)
            authors = (author, *map(Author, partners))
            submission = Submission(authors, time, origin=origin, reviews=doubts)
            for (other,) in self.query(TWINS, author.id):
                submission = _doubted(submission, Review(msg(SIMILAR_ID, other=other)))
            self._take_team(db, submission)
            return self._insert(db, submission, files, author.id)

    def add(self, submission: Submission, files: Files) -> Attempt:
        """Store and queue what was just handed in. If it is the latest already, that is given."""
        with self.transaction() as db:
            if joined := self._joined(db, submission, files):
                return joined
            team = self._take_team(db, submission)
            latest, digest = self._latest(team), digest_of(files)
            if same := next((a for a in reversed(latest) if a.digest == digest), None):
                if latest != [same] or set(same.students) != set(team):
                    self._correct_team(db, same, team)
                return self._describe_again(db, same, submission)
            return self._insert(db, self._doubted_if_older(submission, latest), files)

    def read_in(self, submission: Submission, files: Files, is_old_run: bool = False) -> Attempt:
        """Store and queue what a folder or a download holds, and give its attempt.

        Files that were seen before keep their attempt, which later work may have replaced. That is
        no doubt in a run that is known to repeat an old one.
        """
        with self.transaction() as db:
            if joined := self._joined(db, submission, files):
                return joined
            team = self._take_team(db, submission)
            digest, before = digest_of(files), self._latest(team)
            seen = self._seen(submission, digest)
            submission = self._with_listed_time_checked(submission, seen)
            if seen is None:
                return self._insert(db, self._doubted_if_older(submission, before), files)
            if set(seen.students) != set(team) and not seen.uploader:
                self._correct_team(db, seen, team)
                if any(a.id > seen.id and a.students == seen.students for a in before):
                    submission = _doubted(submission, Review(msg(OLDER)))
                [seen] = self._load([seen.id])
            later = [attempt for attempt in self._latest(team) if attempt.digest != digest]
            if not later:
                return self._describe_again(db, seen, submission)
            if self._was_handed_in_again(submission, seen, later[-1]):
                return self._insert(db, submission, files)
            for attempt in () if is_old_run else later:
                self._keep_later(db, attempt, seen, submission)
            return seen

    def describe_again(self, attempt: Attempt, submission: Submission) -> None:
        """Take in what an LMS now says of an attempt, such as an extension."""
        with self.transaction(durable=False) as db:
            self._describe_again(db, attempt, submission)

    def drop_placeholders(self, students: Sequence[str], file: str) -> None:
        """Remove the attempts that hold this file, if these students are all of their authors."""
        team = json.dumps(students)
        with self.transaction(durable=False) as db:
            db.execute(
                "DELETE FROM attempts WHERE id IN (SELECT attempt FROM authors "
                "JOIN attempts ON id = attempt JOIN files USING (digest) "
                f"WHERE student IN {AMONG} AND name = ?) AND NOT EXISTS "
                f"(SELECT 1 FROM authors WHERE attempt = id AND student NOT IN {AMONG})",
                (team, file.encode(), team),
            )

    def _joined(
        self, db: sqlite3.Connection, submission: Submission, files: Files
    ) -> Attempt | None:
        """The attempt with these files, if staff gave it more authors than the input names."""
        named = set(_ids(submission))
        for attempt in self._latest(list(named)):
            if not named < set(attempt.students) or attempt.digest != digest_of(files):
                continue
            decisions = self.decisions(attempt.students).items()
            joined = {s for s, own in decisions if JoinTeam(attempt.id) in (d.action for d in own)}
            if named <= joined:
                return attempt
            if named | joined == set(attempt.students):
                self.set_team(attempt.students)
                return self._describe_again(db, attempt, submission)
        return None

    def _take_team(self, db: sqlite3.Connection, submission: Submission) -> list[str]:
        """Enrol the authors as one team, and give their ids."""
        team = _ids(submission)
        if not team or not all(team):
            raise UserError(msg("gradebook.needs-author"))
        self.enrol(submission.authors)
        self._replace_group(db, submission)
        self.set_team(team)
        return team

    def _latest(self, team: Sequence[str]) -> list[Attempt]:
        """The latest attempt of each member who has one, oldest first."""
        return self._load(sorted({own[-1] for own in self.attempt_ids(team).values()}))

    def _seen(self, submission: Submission, digest: str) -> Attempt | None:
        """The last attempt with these files, from one of these authors or the same LMS folder."""
        team, origin = _ids(submission), submission.origin
        found = self.query(
            "SELECT id FROM attempts WHERE digest = ? AND ("
            f"id IN (SELECT attempt FROM authors WHERE student IN {AMONG}) OR "
            "json_extract(CAST(submission AS TEXT), '$.origin.number') = ?) ORDER BY id DESC",
            *(digest, json.dumps(team), origin.number),
        )
        for attempt in self._load([number for (number,) in found]):
            held = attempt.submission.origin
            same_folder = (held.lms, held.prefix) == (origin.lms, origin.prefix)
            if set(team) & set(attempt.students) or same_folder:
                return attempt
        return None

    def _insert(
        self,
        db: sqlite3.Connection,
        submission: Submission,
        files: Files,
        uploader: str | None = None,
    ) -> Attempt:
        digest = self.store_files(files)
        [(number,)] = db.execute(
            "INSERT INTO attempts (digest, submission, received, uploader) "
            "VALUES (?, ?, ?, ?) RETURNING id",
            (digest, describe(submission), now().isoformat(), uploader),
        ).fetchall()
        add_authors(db, number, _ids(submission))
        return self._load([number])[0]

    def _time_of(self, submission: Submission) -> datetime | None:
        return submission.time and in_zone(self.rubric.settings.lateness, submission.time)

    def _doubted_if_older(self, submission: Submission, latest: Sequence[Attempt]) -> Submission:
        """Doubt new files that are dated before the work that they replace.

        With no date, they are doubted if they replace an upload: a folder may be weeks old.
        """
        time = self._time_of(submission)
        for held in latest:
            known = self._time_of(held.submission)
            if known and (time < known if time else held.uploader):
                return _doubted(submission, Review(msg(OLDER)))
        return submission

    def _with_listed_time_checked(self, submission: Submission, seen: Attempt | None) -> Submission:
        """Doubt a roster's time that is not that of these files: one of the two is out of date."""
        time, team = self._time_of(submission), _ids(submission)
        if not (time and submission.origin.time_is_listed):
            return submission
        own = [a for a in self.attempts_of(team[0]) if set(a.students) == set(team)]
        of_others = {self._time_of(a.submission) for a in own if not seen or a.id < seen.id}
        if time in of_others:
            can_cost = self.rubric.settings.lateness.percent_per_day
            return _doubted(submission, Review(msg(OLD_ROSTER))) if can_cost else submission
        if seen and own[-1:] == [seen] and seen.submission.origin.time_is_listed:
            known = self._time_of(seen.submission)
            if known and time > known and known not in of_others and not seen.submission.draft:
                kept = replace(submission, time=seen.submission.time, late=seen.submission.late)
                return _doubted(kept, Review(msg(OLD_DOWNLOAD)))
        return submission

    def _was_handed_in_again(self, submission: Submission, seen: Attempt, later: Attempt) -> bool:
        """Whether the dates show that the files of `seen` came after those of `later`."""
        time, first, last = map(self._time_of, (submission, seen.submission, later.submission))
        if not (time and first and last and time > last):
            return False
        # Either the student went back to them, or `later` came from an older download.
        went_back = time > first and not submission.origin.time_is_listed
        return went_back or Review(msg(OLDER)) in later.submission.reviews

    def _keep_later(
        self, db: sqlite3.Connection, later: Attempt, seen: Attempt, submission: Submission
    ) -> None:
        """Leave `later` in place, with a doubt unless it is plainly newer than the input."""
        kept, time, last = later.submission, *map(self._time_of, (submission, later.submission))
        if later.uploader:
            kept = replace(kept, origin=replace(kept.origin, due=submission.origin.due))
            is_newer = not (
                time and last and time > last and time != self._time_of(seen.submission)
            )
        else:
            is_newer = bool(time and last and time < last)
        if not is_newer:
            own = self.attempt_ids(seen.students[:1])[seen.students[0]]
            kept = _doubted(kept, Review(msg(READ_AGAIN, attempt=own.index(seen.id) + 1)))
        self._describe_again(db, later, kept)

    def _describe_again(
        self, db: sqlite3.Connection, attempt: Attempt, submission: Submission
    ) -> Attempt:
        """A newer roster may correct the time, but never makes late what we already held."""
        known, time = attempt.submission.time, self._time_of(submission)
        if known and (not time or time > attempt.received):
            submission = replace(submission, time=known)
        if Review(msg(OLDER)) in attempt.submission.reviews:
            submission = _doubted(submission, Review(msg(OLDER)))
        if describe(submission) != describe(attempt.submission):
            sql = "UPDATE attempts SET submission = ? WHERE id = ?"
            db.execute(sql, (describe(submission), attempt.id))
            touch(db, attempt.students)
        return self._load([attempt.id])[0]


def _ids(submission: Submission) -> list[str]:
    return list(dict.fromkeys(author.id for author in submission.authors))


def _doubted(submission: Submission, doubt: Review) -> Submission:
    if doubt in submission.reviews:
        return submission
    return replace(submission, reviews=(*submission.reviews, doubt))
