"""A stand-in for one assignment of a Moodle site, with the quirks of its web services."""

from dataclasses import dataclass, field
from itertools import count
from urllib.parse import quote

from tests.support.stand_ins import Site, as_json

ROBOT, TEACHER = 2, 3
EDITOR = "plugindata[assignfeedbackcomments_editor][text]"


def failure(code, message=""):
    return as_json({"exception": "moodle_exception", "errorcode": code, "message": message})


@dataclass
class MoodleSite(Site):
    variable, token = "GRADER_MOODLE_TOKEN", "0123abcd0123abcd0123abcd0123abcd"

    maximum: float = 20
    due: object = None
    teams: bool = False
    blind: bool = False
    workflow: bool = False
    rubric: bool = False
    penalties: bool = False
    feedback_types: tuple = ("comments", "file")
    may_grade: bool = True
    forbidden: tuple = ()
    """Functions, `upload` or `download`, that the token's service leaves out."""
    overridden: set = field(default_factory=set)
    extensions: dict = field(default_factory=dict)
    overrides: dict = field(default_factory=dict)
    groups: dict = field(default_factory=dict)
    attempts: int = 1
    """How many are allowed. -1 for no limit."""
    reopening: str = "untilpass"
    pass_mark: float = 0
    may_use_rest: bool = True

    def __post_init__(self):
        self.names = {11: "Ann", 12: "Bob", 13: "Zoé <b>"}
        self.rows, self.records, self.states, self.drafts, self.contents = {}, {}, {}, {}, {}
        self.gradebook, self.earlier_rows = {}, {}
        self._ids = count(100)

    @property
    def page(self):
        return f"{self.url}/moodle/mod/assign/view.php?id=77"

    @staticmethod
    def id_of(user):
        return f"user-{user}"

    # What people do

    def hand_in(self, user, files, text="", status="submitted"):
        """It edits the latest attempt, as in Moodle."""
        time = int(self.tick().timestamp())
        listed = []
        for name, content in files.items():
            path = f"/moodle/webservice/pluginfile.php/5/{next(self._ids)}/{name}"
            self.contents[path] = content.encode()
            about = {"filename": name, "filepath": "/", "filesize": len(content.encode())}
            listed.append({**about, "fileurl": self.url + quote(path), "timemodified": time})
        plugins = [
            {"type": "file", "fileareas": [{"area": "submission_files", "files": listed}]},
            {"type": "onlinetext", "editorfields": [{"name": "onlinetext", "text": text}]},
            {"type": "comments"},
        ]
        for member in self._team(user):  # also all who have no group
            self._row((member, 0)).update(status=status, timemodified=time)
        self._row(self._owner(user)).update(status=status, timemodified=time, plugins=plugins)

    def reopen(self, user):
        row = self._row(self._owner(user))
        self.earlier_rows.setdefault(self._owner(user), []).append(dict(row))
        row.update(id=next(self._ids), attemptnumber=row["attemptnumber"] + 1, status="reopened")
        row.update(timemodified=int(self.tick().timestamp()), plugins=[])
        for member in self._team(user):
            self._row((member, 0)).update(status="reopened", attemptnumber=row["attemptnumber"])

    def release(self, user):
        """In the marking workflow. It saves the latest attempt's grade again."""
        self.states[user] = "released"
        self._update(self._record(user, self._latest(user)), self._latest(user))

    def mark(self, user, points=None, comment=None):
        """-1 clears the grade."""
        record = self._record(user, self._latest(user))
        record.update(grader=TEACHER, timemodified=int(self.tick().timestamp()))
        record["comment"] = record["comment"] if comment is None else comment
        if points is not None:
            record["grade"] = points
            self.gradebook[user] = points if points >= 0 else None
            self._reopen_if_required(user)

    # What a student sees

    def grade_of(self, user):
        return self.gradebook.get(user)

    def feedback_of(self, user):
        """The comment and the page of each attempt that has any."""
        records = (r for (owner, _), r in sorted(self.records.items()) if owner == user)
        return [(r["comment"], b"".join(r["files"].values()).decode()) for r in records]

    @property
    def pushes(self):
        return [request for request in self.requests if self.PUSH in request]

    PUSH, UPLOAD, DOWNLOAD, LIST = "save_grade", "upload.php", "pluginfile.php", "get_submissions"

    # The web services

    def answer(self, request):
        form = request.form
        if form.get("wstoken", form.get("token")) != self.token:
            return failure("invalidtoken", f"Invalid token {form.get('wstoken')}")
        if request.path in self.contents:
            if "download" in self.forbidden:
                return as_json(
                    {"error": "Access control exception", "errorcode": "accessexception"}
                )
            kind = "application/json" if request.path.endswith(".json") else "text/plain"
            return 200, {"Content-Type": kind}, self.contents[request.path]
        if request.path == "/moodle/webservice/upload.php":
            if "upload" in self.forbidden:
                return failure("accessexception", "Access control exception")
            self.drafts[item := next(self._ids)] = dict([form["file"]])
            return as_json([{"itemid": item, "filename": form["file"][0]}])
        if request.path != "/moodle/webservice/rest/server.php":
            return 404, {"Content-Type": "text/html"}, b"<h1>Not found</h1>"
        if form["wsfunction"] in self.forbidden or not self.may_use_rest:
            return failure("accessexception", "Access control exception")
        if form.get("moodlewsrestformat") != "json":
            return 200, {"Content-Type": "application/xml"}, b"<RESPONSE/>"
        try:
            return as_json(getattr(self, form["wsfunction"])(form))
        except KeyError:
            return failure("invalidparameter", "Invalid parameter value detected")

    def mod_assign_get_assignments(self, _):
        configs = [
            {"plugin": kind, "subtype": "assignfeedback", "name": "enabled", "value": "1"}
            for kind in self.feedback_types
        ]
        assignment = {
            "id": 9,
            "cmid": 77,
            "course": 4,
            "name": "Lab 1",
            "grade": self.maximum,
            "duedate": _seconds(self.due),
            "teamsubmission": int(self.teams),
            "blindmarking": int(self.blind),
            "revealidentities": 0,
            "configs": configs,
            "markingworkflow": int(self.workflow),
            "attemptreopenmethod": self.reopening,
            "maxattempts": self.attempts,
        }
        if self.penalties:  # Moodle 4 has no such field
            assignment["gradepenalty"] = 1
        # Another assignment's id is this one's number in addresses.
        other = {**assignment, "id": 77, "cmid": 9, "name": "Lab 2"}
        return {"courses": [{"id": 4, "assignments": [other, assignment]}], "warnings": []}

    def core_grading_get_definitions(self, form):
        method = "rubric" if self.rubric else None
        return {"areas": [{"cmid": int(form["cmids[0]"]), "activemethod": method}]}

    def mod_assign_list_participants(self, form):
        assert (form["assignid"], form["groupid"], form["filter"]) == ("9", "0", "")
        return [
            {
                "id": user,
                "fullname": f"Participant {user + 900}" if self.blind else name,
                "submitted": self.rows.get(self._owner(user), {}).get("status") == "submitted",
                **({"groupid": self.groups[user]} if user in self.groups else {}),
            }
            for user, name in self.names.items()
        ]

    def mod_assign_get_participant(self, form):
        return {"duedate": _seconds(self.overrides.get(int(form["userid"]), self.due))}

    def mod_assign_get_user_flags(self, form):
        flags = [{"userid": u, "extensionduedate": _seconds(t)} for u, t in self.extensions.items()]
        return self._listing(form, "userflags", flags)

    def mod_assign_get_submissions(self, form):
        return self._listing(form, "submissions", list(self.rows.values()))

    def mod_assign_get_grades(self, form):
        """Only of the latest attempt, and only for those who have a submission of their own."""
        grades = [
            _grade(record)
            for (user, number), record in self.records.items()
            if (user, 0) in self.rows
            and number == self.rows[self._owner(user)]["attemptnumber"]
            and record["timemodified"] >= int(form.get("since", 0))
        ]
        return self._listing(form, "grades", grades)

    def mod_assign_get_submission_status(self, form):
        user = int(form["userid"])
        row = self.rows[self._owner(user)]
        last = {"gradingstatus": self.states.get(user, "notmarked") if self.workflow else "graded"}
        if (user, 0) in self.rows:
            last["submission"] = self.rows[user, 0]
        if self.teams:
            last["teamsubmission"] = row
        status = {"lastattempt": last, "previousattempts": []}
        record, shown = self.records.get((user, row["attemptnumber"])), self.gradebook.get(user)
        visible = not self.workflow or self.states.get(user) == "released"
        if shown is not None or (visible and record and (record["comment"] or record["files"])):
            status["feedback"] = {"gradefordisplay": None if shown is None else f"{shown:.2f}"}
            if record:
                status["feedback"] |= {"grade": _grade(record), "plugins": self._plugins(record)}
        for earlier in reversed(self.earlier_rows.get(self._owner(user), [])):
            attempt = {"attemptnumber": earlier["attemptnumber"], "submission": earlier}
            if old := self.records.get((user, earlier["attemptnumber"])):
                attempt |= {"grade": _grade(old), "feedbackplugins": self._plugins(old)}
            status["previousattempts"].append(attempt)
        return status

    def mod_assign_save_grade(self, form):
        """Says nothing of what it drops."""
        user, number = int(form["userid"]), int(form["attemptnumber"])
        assert (form["assignmentid"], form["addattempt"]) == ("9", "0")
        latest = self._latest(user)
        for member in self._team(user) if form["applytoall"] == "1" else [user]:
            record = self._record(member, latest if number < 0 else number)
            if "comments" in self.feedback_types:
                record["comment"] = form.get(EDITOR, "")
            if "file" in self.feedback_types and "plugindata[files_filemanager]" in form:
                record["files"] = self.drafts[int(form["plugindata[files_filemanager]"])]
            record.update(grader=ROBOT, timemodified=int(self.tick().timestamp()))
            if member not in self.overridden and float(form["grade"]) <= self.maximum:
                record["grade"] = 0 if self.rubric else float(form["grade"])
                self.states[member] = form["workflowstate"]
                self._update(record, latest)

    def _update(self, record, latest):
        """`latest` is the number of the latest attempt when the request began."""
        user = record["userid"]
        record["timemodified"] = int(self.tick().timestamp())
        if record["attemptnumber"] != latest:
            return
        if not self.blind:
            released = not self.workflow or self.states[user] == "released"
            self.gradebook[user] = record["grade"] if released and record["grade"] >= 0 else None
        if self._latest(user) == latest:
            self._reopen_if_required(user)

    def _reopen_if_required(self, user):
        grade = self.gradebook.get(user)
        fails = self.reopening == "untilpass" and grade is not None and grade < self.pass_mark
        has_more = self.attempts == -1 or self._latest(user) < self.attempts - 1
        if has_more and (fails or self.reopening == "automatic"):
            self.reopen(user)

    def _listing(self, form, name, rows):
        assert form["assignmentids[0]"] == "9"
        if rows and self.may_grade:
            return {"assignments": [{"assignmentid": 9, name: rows}], "warnings": []}
        return {"assignments": [], "warnings": [{"warningcode": "3" if self.may_grade else "1"}]}

    def _owner(self, user):
        return (0, self.groups.get(user, 0)) if self.teams else (user, 0)

    def _team(self, user):
        return [member for member in self.names if self._owner(member) == self._owner(user)]

    def _latest(self, user):
        return self._row(self._owner(user))["attemptnumber"]

    def _row(self, owner):
        new = {"id": next(self._ids), "userid": owner[0], "groupid": owner[1], "attemptnumber": 0}
        return self.rows.setdefault(owner, {**new, "status": "new", "timemodified": 0})

    def _record(self, user, number):
        blank = {"grade": -1, "grader": -1, "timemodified": 0, "comment": "", "files": {}}
        return self.records.setdefault(
            (user, number), {"userid": user, "attemptnumber": number, **blank}
        )

    def _plugins(self, record):
        about = {"filepath": "/", "filesize": 1, "fileurl": self.url, "timemodified": 1}
        files = [{"filename": name, **about} for name in record["files"]]
        plugins = [
            {"type": "comments", "editorfields": [{"text": record["comment"]}]},
            {"type": "file", "fileareas": [{"files": files}]},
        ]
        return [plugin for plugin in plugins if plugin["type"] in self.feedback_types]


def _seconds(time):
    return int(time.timestamp()) if time else 0


def _grade(record):
    kept = {name: record[name] for name in ("userid", "attemptnumber", "grader", "timemodified")}
    return {**kept, "grade": f"{record['grade']:.5f}"}
