"""Moodle's REST web services. Errors come with status 200, and a refused grade with none at all.

An assignment may grant attempts automatically, always or until the student passes. Saving a grade
then opens the next attempt, and only the latest attempt's grade reaches Moodle's gradebook. So:

- public results that would open the next attempt wait for the release;
- a group gets its points all at once, and then each member their page;
- a grade for an attempt that was reopened is saved on the submitted one, which opens no other.
  Staff are told to enter it by hand, as they are when the marking workflow holds such a grade,
  since Moodle would release the new, empty attempt.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import IO, Any, TypeVar

import httpx
import msgspec

from grader.delivery.sync.api import (
    Api,
    Attachment,
    LmsClass,
    LmsVersion,
    LmsWork,
    Page,
    Posting,
    Standing,
    Terms,
)
from grader.delivery.sync.site import LmsSite
from grader.errors import GraderFault, UserError
from grader.lms.moodle import replies
from grader.messages import tell
from grader.results import Author, Files, msg
from grader.support.http import MAX_ERROR, HostDown, HttpReply, RequestRefused
from grader.support.stamps import stamp_of

T = TypeVar("T")

PREFIX = "user-"
"""A download numbers the same students otherwise, and the two must never be confused."""
BEING_MARKED = ("inmarking", "inreview", "readyforrelease")


class Moodle:
    name, title = "moodle", "Moodle"
    adds_comments, grades_each_attempt = False, True
    uneven_group = msg("moodle.uneven-group")

    def __init__(self, site: LmsSite, module: int) -> None:
        self.address = f"{site.address}mod/assign/view.php?id={module}"
        self._site, self._module = site, module
        self._course: dict[str, int] = {}
        self._grades: dict[int, replies.MoodleGrade] = {}
        self._earlier: dict[int, replies.MoodleSubmission | None] = {}
        """By the id of a reopened attempt, the one that was submitted before. That is settled."""
        self._graded_together: dict[str, list[str]] = {}

    def terms(self) -> Terms:
        courses = self._call("mod_assign_get_assignments", replies.Courses, self._course).courses
        found = [a for course in courses for a in course.assignments if a.cmid == self._module]
        if not found:
            raise UserError(msg("lms.no-assignment", address=self.address))
        assignment = self._assignment = found[0]
        self._course = {"courseids[0]": assignment.course}
        self._grades = {}
        if assignment.grade <= 0:
            raise UserError(msg("moodle.not-in-points", name=assignment.name))
        where = {"cmids[0]": self._module, "areaname": "submissions"}
        areas = self._call("core_grading_get_definitions", replies.Areas, where).areas
        if any(area.activemethod for area in areas):
            # Moodle would ignore our points, and work out the grade of an empty rubric: zero.
            raise UserError(msg("moodle.advanced-grading", name=assignment.name))
        maximum, charges = Decimal(repr(assignment.grade)), bool(assignment.gradepenalty)
        return Terms(assignment.name, maximum, assignment.gives("file"), charges)

    def roll(self, history: bool) -> LmsClass:
        assignment = self._assignment
        everyone = {"groupid": 0, "filter": "", "onlyids": 1, "includeenrolments": 0}
        participants = self._call(
            "mod_assign_list_participants",
            list[replies.Participant],
            {"assignid": assignment.id, **everyone},
        )
        flags = self._rows("mod_assign_get_user_flags").userflags
        extensions = {flag.userid: flag.extensionduedate for flag in flags}
        authors = defaultdict(list)
        for person in participants:
            owner = (0, person.groupid) if assignment.teamsubmission else (person.id, 0)
            authors[owner].append(person.id)

        works: list[LmsWork] = []
        drafts: list[str] = []
        self._graded_together = {}
        for latest in self._rows("mod_assign_get_submissions").submissions:
            team = authors[latest.userid, latest.groupid]
            if latest.status == "draft":
                drafts += map(_student, team)
            if team and (row := self._last_submitted(latest, team[0])):
                dues = {user: max(assignment.duedate, extensions.get(user, 0)) for user in team}
                works += _works(row, dues)
                if row is latest and assignment.reopening(row.attemptnumber):
                    members = list(map(_student, team))
                    self._graded_together |= dict.fromkeys(members, members)
        people = {_student(p.id): Author(_student(p.id), p.fullname) for p in participants}
        return LmsClass(people, works, drafts)

    def due(self, work: LmsWork) -> datetime | None:
        """Only this function, one user at a time, tells of overrides."""
        dates = [work.due]
        for student in work.versions:
            who = {"assignid": self._assignment.id, "userid": _user(student)}
            seconds = self._call("mod_assign_get_participant", replies.Dates, who).duedate
            dates.append(_time(seconds) if seconds else None)
        return max(filter(None, dates), default=None)

    def download(self, attachment: Attachment, into: IO[bytes]) -> None:
        limit = attachment.size + MAX_ERROR
        reply = self._site.request(
            "POST", attachment.url, token_field="token", follow=True, into=into, limit=limit
        )
        reply.check()
        is_json = "json" in reply.response.headers.get("Content-Type", "")
        # A student's own JSON file must not pass for a refusal, which would stop the class.
        if is_json and into.tell() != attachment.size:
            into.seek(0)
            self._raise_failure(into.read(MAX_ERROR), tell("moodle.file-downloads"))

    def restore_names(self, files: Files) -> Files:
        return files

    def standing(self, student: str, number: int) -> Standing:
        assignment, user = self._assignment, _user(student)
        status = self._status(user)
        last = status.lastattempt or replies.LastAttempt("")
        row = last.teamsubmission if assignment.teamsubmission else last.submission
        workflow = last.gradingstatus if assignment.markingworkflow else ""
        withheld = workflow not in ("", "released")

        shown = status.feedback or replies.MoodleFeedback()
        earlier = [(attempt.grade, attempt.feedbackplugins) for attempt in status.previousattempts]
        fitting = (
            (grade, plugins)
            for grade, plugins in ((shown.grade, shown.plugins), *earlier)
            if grade and grade.attemptnumber == number
        )
        grade, plugins = next(fitting, None) or (self._unshown_grade(user, number), [])
        points = grade.points if grade else None
        comment = " ".join(_plain(p.text) for p in plugins if p.type == "comments").strip()
        files = tuple(file.filename for p in plugins for file in p.files)
        is_shown = bool(plugins) or not withheld
        saved = bool(grade and (grade.grader or 0) > 0)
        gives_feedback = assignment.gives("file") or assignment.gives("comments")

        locked = ""
        if workflow in BEING_MARKED:
            locked = tell("moodle.being-marked")
        elif shown.gradefordisplay and points is None and number == 0:
            locked = tell("moodle.overridden")
        elif (withheld or assignment.blind) and not last.submission and not grade:
            locked = tell("moodle.never-opened")
        hidden = tell("moodle.until-released") if withheld else ""
        if assignment.blind:
            hidden = tell("moodle.until-revealed")
        reopened = bool(row and row.attemptnumber > number)
        reopening = None if reopened else assignment.reopening(number)
        submitted = row if row and row.status == "submitted" else status.submitted_earlier
        return Standing(
            current=_version(submitted) if submitted else None,
            points=points,
            blank=points is None and (is_shown or not saved),
            # Releasing a grade saves it again, so from then on only its content tells whose it is.
            signature=f"{number} {grade.timemodified}" if grade and workflow != "released" else "",
            feedback=" ".join((comment, *files)).strip() if is_shown and gives_feedback else None,
            comment=comment,
            files=tuple(f.filename for p in plugins if p.type == "file" for f in p.files),
            locked=locked,
            hidden=hidden,
            workflow=workflow,
            reopened=reopened,
            # "Until pass" goes by the gradebook's grade, and does nothing while there is none.
            feedback_reopens=reopening == "automatic" or bool(reopening and points is not None),
        )

    def graded_with(self, student: str) -> Sequence[str]:
        """Where a grade reopens the attempt, one member's would close it for the others."""
        return [member for member in self._graded_together.get(student, ()) if member != student]

    def grade_group(self, posting: Posting) -> None:
        self._save(posting, for_all=True)
        for member in self._graded_together[posting.student]:
            del self._graded_together[member]

    def upload(self, student: str, page: Page) -> int:
        file = page.name, page.content, "text/html"
        reply = self._site.request("POST", "webservice/upload.php", token_field="token", file=file)
        stored = self._parse(reply, list[replies.Uploaded], tell("moodle.file-uploads"))
        if not stored or not stored[0].itemid:
            cause = (
                self._site.client.quote(stored[0].error)
                if stored
                else tell("moodle.no-file-arrived")
            )
            raise RequestRefused(msg("moodle.page-refused", cause=cause))
        return stored[0].itemid

    def post(self, posting: Posting) -> None:
        self._save(posting, for_all=False)

    def _save(self, posting: Posting, *, for_all: bool) -> None:
        standing, points = posting.standing, posting.points
        # Any other state would take a released grade out of the gradebook.
        moves_on = points is not None and standing.workflow not in ("", "released")
        kept = -1 if standing.points is None else standing.points
        fields: dict[str, Any] = {
            "assignmentid": self._assignment.id,
            "userid": _user(posting.student),
            "grade": kept if points is None else points,
            "attemptnumber": posting.number,
            "addattempt": 0,
            "workflowstate": "readyforreview" if moves_on else standing.workflow,
            "applytoall": int(for_all),
        }
        if self._assignment.gives("comments"):
            editor = "plugindata[assignfeedbackcomments_editor]"
            fields[f"{editor}[text]"] = posting.comment and f"<p>{html.escape(posting.comment)}</p>"
            fields[f"{editor}[format]"] = 1
        if posting.page is not None:
            fields["plugindata[files_filemanager]"] = posting.page
        self._call("mod_assign_save_grade", object, fields, repeatable=False)

    def _status(self, user: int) -> replies.MoodleStatus:
        who = {"assignid": self._assignment.id, "userid": user}
        return self._call("mod_assign_get_submission_status", replies.MoodleStatus, who)

    def _last_submitted(
        self, latest: replies.MoodleSubmission, user: int
    ) -> replies.MoodleSubmission | None:
        """The listing has only the latest attempt, which is empty once Moodle has reopened it."""
        if latest.status == "submitted":
            return latest
        if latest.attemptnumber and latest.id not in self._earlier:
            self._earlier[latest.id] = self._status(user).submitted_earlier
        return self._earlier.get(latest.id)

    def _unshown_grade(self, user: int, number: int) -> replies.MoodleGrade | None:
        """One that the student cannot see. Only what changed since the last call is asked for."""
        since = max((grade.timemodified for grade in self._grades.values()), default=0)
        changed = self._rows("mod_assign_get_grades", since=since).grades
        self._grades |= {grade.userid: grade for grade in changed}
        grade = self._grades.get(user)
        return grade if grade and grade.attemptnumber == number else None

    def _rows(self, function: str, **fields: int) -> replies.Rows:
        listing = self._call(
            function, replies.MoodleListing, {"assignmentids[0]": self._assignment.id, **fields}
        )
        if any(warning.warningcode == "1" for warning in listing.warnings):
            raise UserError(msg("moodle.may-not-grade", name=self._assignment.name))
        return listing.assignments[0] if listing.assignments else replies.Rows()

    def _call(
        self, function: str, shape: type[T], fields: dict[str, Any], repeatable: bool = True
    ) -> T:
        reply = self._site.request(
            "POST",
            "webservice/rest/server.php",
            form={"wsfunction": function, "moodlewsrestformat": "json", **fields},
            token_field="wstoken",
            repeatable=repeatable,
        )
        return self._parse(reply, shape, function)

    def _parse(self, reply: HttpReply, shape: type[T], what: str) -> T:
        if reply.status == 403 and not reply.body:
            raise UserError(msg("moodle.services-off"))
        self._raise_failure(reply.body, what)
        return reply.parse(shape)

    def _raise_failure(self, body: bytes, what: str) -> None:
        try:
            failure = msgspec.json.decode(body, type=replies.MoodleFailure)
        except (msgspec.DecodeError, RecursionError, UnicodeError):
            return
        said = self._site.client.quote(f"{failure.message or failure.error} [{failure.errorcode}]")
        if failure.errorcode == "invalidtoken":
            raise UserError(msg("moodle.unknown-token"))
        if failure.errorcode == "accessexception":
            raise UserError(msg("moodle.refuses", what=what, said=said))
        if failure.errorcode == "userisfilteredout":
            raise UserError(msg("moodle.filtered"))
        kind: type[GraderFault] = (
            HostDown if failure.errorcode == "sitemaintenance" else RequestRefused
        )
        raise kind(msg("moodle.answered", said=said))


def _student(user: int) -> str:
    return f"{PREFIX}{user}"


def _user(student: str) -> int:
    return int(student.removeprefix(PREFIX))


def _time(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _version(row: replies.MoodleSubmission) -> LmsVersion:
    """Times are in seconds, so the files count too."""
    files = [(f.filename, f.filesize, f.timemodified) for p in row.plugins for f in p.files]
    return LmsVersion(row.attemptnumber, stamp_of(row.id, row.timemodified, sorted(files)))


def _plain(comment: str) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", " ", comment))


def _works(row: replies.MoodleSubmission, dues: dict[int, int]) -> Iterator[LmsWork]:
    """The work of these users, each given with their due date.

    All who have no group share one submission, and Moodle does not say whose it is. Each then has
    a copy of their own, in doubt, so that staff credit it to one student at a time.
    """
    plugins = [plugin for plugin in row.plugins if plugin.type in ("file", "onlinetext")]
    files = [file for plugin in plugins for file in plugin.files]
    text = "".join(plugin.text for plugin in plugins)
    is_nobodys = not (row.userid or row.groupid)
    for team in [[user] for user in dues] if is_nobodys else [list(dues)]:
        due = max(dues[user] for user in team)
        yield LmsWork(
            versions={_student(user): _version(row) for user in team},
            time=_time(row.timemodified),
            attachments=tuple(
                Attachment((f.filepath + f.filename).lstrip("/"), f.filesize, f.fileurl)
                for f in files
            ),
            texts={"onlinetext.html": text.encode()} if text else {},
            due=_time(due) if due else None,
            doubts=(msg("sync.default-group"),) if is_nobodys else (),
        )


def _locate(url: httpx.URL) -> tuple[str, tuple[str, ...]] | None:
    page = re.fullmatch(r"(.*)/mod/assign/view\.php", url.path)
    return (page[1], (url.params.get("id", ""),)) if page else None


API = Api("https://SITE/mod/assign/view.php?id=N", _locate, Moodle, bearer=False)
