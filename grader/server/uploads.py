"""Taking an upload in, under the server's limits and the assignment's policy."""

import unicodedata
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from grader.gradebook import Attempt
from grader.intake.enrolment import NOT_ON_ROSTER
from grader.intake.limits import MAX_PATH, MB
from grader.intake.names import leads_outside, normalised
from grader.results import Author, Files, Review, digest_of, msg
from grader.scoring import Grade, is_released, public_view, refuse_attempt
from grader.server.config import Config
from grader.server.logs import log
from grader.server.refusals import Refused
from grader.server.site import Site


def too_large(config: Config) -> Refused:
    return Refused(413, msg("server.too-large", limit=config.max_upload // MB))


def too_many(config: Config) -> Refused:
    return Refused(413, msg("server.too-many-files", limit=config.max_files))


def has_controls(text: str) -> bool:
    return any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text)


def files_of(named: Iterable[tuple[str, bytes]]) -> Files:
    """A name is only ever a key in the gradebook, but one that cannot be a file's is a mistake."""
    files: dict[str, bytes] = {}
    for name, content in named:
        path = normalised(name)
        if has_controls(name) or len(name) > MAX_PATH or path == "." or leads_outside(path):
            raise Refused(422, msg("server.bad-name", name=ascii(name[:100])))
        if files.setdefault(name, content) != content:
            raise Refused(422, msg("server.same-name", name=name))
    return files


def policy_refusal(site: Site, earlier: Sequence[Attempt]) -> Refused | None:
    if site.opens and datetime.now(UTC) < site.opens:
        return Refused(403, msg("course.not-open", time=site.words().time(site.local(site.opens))))
    times = [attempt.received for attempt in earlier]
    found = refuse_attempt(site.rubric.settings, times, datetime.now(UTC))
    if found is None:
        return None
    return Refused(429 if found.retry_after else 403, found.message, found.retry_after)


def accept(
    site: Site, author: Author, files: Files, arrived: datetime, *, signed_in: bool = True
) -> Attempt:
    """The attempt is on disk on return, or when a transaction that the caller opened ends.

    It dates from when its last byte `arrived`, however long it then waited for its turn.
    The same files as last time are the same attempt: they cost none, and keep their time.
    Unless the student is `signed_in`, an id that the roster lacks may be mistyped, and is a doubt.
    """
    if not files:
        raise Refused(422, msg("server.no-file"))
    if len(files) > site.config.max_files:
        raise too_many(site.config)
    if sum(map(len, files.values())) > site.config.max_upload:
        raise too_large(site.config)
    digest = digest_of(files)
    with site.book.transaction():
        if site.book.forgotten([author.id]) or site.home.forgotten([site.course_id(author.id)]):
            raise Refused(403, msg("server.forgotten"))
        author = site.welcome(author)
        earlier = site.book.attempts_of(author.id)
        if earlier and earlier[-1].digest == digest:
            return earlier[-1]
        if refused := policy_refusal(site, earlier):
            raise refused
        doubts = (Review(NOT_ON_ROSTER),) * (not signed_in and site.is_stranger(author))
        attempt = site.book.upload(author, files, site.local(arrived), doubts)
    log("upload.stored", attempt=attempt.id, files=len(files))
    site.changes.notify()
    return attempt


def is_set_aside(site: Site, grade: Grade) -> bool:
    """Whether another attempt counts, if its student may know: the best tells of hidden results."""
    settings = site.rubric.settings
    may_know = settings.policy.keep == "last" or is_released(settings, grade, datetime.now(UTC))
    return may_know and site.book.grade(grade.student.id).attempt != grade.attempt


def as_shown_alone(site: Site, grade: Grade) -> Grade:
    """As `as_shown`, for a page that does not list the student's other attempts."""
    return replace(as_shown(site, grade), set_aside=is_set_aside(site, grade))


def as_shown(site: Site, grade: Grade) -> Grade:
    """What its student may see now: public checks until release, and then the whole grade.

    The page calls it provisional for as long as it is not final.
    """
    released = is_released(site.rubric.settings, grade, datetime.now(UTC))
    return grade if released else public_view(site.rubric, grade)
