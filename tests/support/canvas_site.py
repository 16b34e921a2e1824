"""A stand-in for one assignment of a Canvas site, whose files are on another host."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from urllib.parse import urlencode

from tests.support.stand_ins import Site, as_json, redirect

ROBOT, TEACHER = 2, 3
BASE = "/api/v1/courses/4/assignments/9"
PAGE_SIZE = 2
"""Whatever `per_page` asks for."""
NOT_FOUND = as_json({"errors": [{"message": "The specified resource does not exist."}]}, 404)


@dataclass
class Storage(Site):
    canvas: object = None

    def answer(self, request):
        canvas = self.canvas
        if request.method == "GET":
            return 200, {}, canvas.files[int(request.path[1:])][1]
        if list(request.form) != ["key", "policy", "file"] or "Authorization" in request.headers:
            return 400, {}, b"<Error>InvalidArgument</Error>"
        number = int(request.form["key"])
        canvas.files[number] = request.form["file"]
        location = f"{canvas.url}/api/v1/files/{number}/create_success"
        return redirect(location, canvas.upload_status)


@dataclass
class CanvasSite(Site):
    variable, token = "GRADER_CANVAS_TOKEN", "7~AbCdEfGh0123456789AbCdEfGh"

    maximum: float = 20
    due: object = None
    teams: bool = False
    settings: dict = field(default_factory=dict)
    late_penalty: float = 0
    upload_status: int = 303
    extensions: dict = field(default_factory=dict)
    groups: dict = field(default_factory=dict)

    def __post_init__(self):
        self.names = {11: "Ann", 12: "Bob", 13: "Zoé <b>"}
        self.rows, self.files = {}, {}
        self._ids = count(100)

    def __enter__(self):
        self.storage = Storage(canvas=self).__enter__()
        return super().__enter__()

    def __exit__(self, *_):
        self.storage.__exit__()
        super().__exit__()

    @property
    def page(self):
        return f"{self.url}/courses/4/assignments/9"

    @staticmethod
    def id_of(user):
        return str(user)

    # What people do

    def hand_in(self, user, files, text=""):
        attachments = []
        for name, content in files.items():
            self.files[number := next(self._ids)] = name, content.encode()
            attachments.append(self._file(number))
        copy = {
            "submitted_at": self.tick().isoformat(),
            "submission_type": "online_text_entry" if text else "online_upload",
            "body": text or None,
            "attachments": attachments,
            "group": {"id": self.groups.get(user)},
        }
        for member in self._team(user):
            row = self.row(member)
            row["history"].append({**copy, "user_id": member, "attempt": len(row["history"]) + 1})
            row["grade_matches_current_submission"] = row["entered_score"] is None

    def mark(self, user, points, grader=TEACHER):
        row = self.row(user)
        row.update(entered_score=points, grader_id=grader, grade_matches_current_submission=True)
        if not self.settings.get("post_manually"):
            row["posted_at"] = self.now.isoformat()

    def row(self, user):
        blank = {"entered_score": None, "grader_id": None, "excused": None, "posted_at": None}
        return self.rows.setdefault(user, {**blank, "history": [], "comments": []})

    # What a student sees

    def grade_of(self, user):
        return self.row(user)["entered_score"]

    def feedback_of(self, user):
        return [
            (c["comment"], b"".join(self.files[f["id"]][1] for f in c["attachments"]).decode())
            for c in self.row(user)["comments"]
        ]

    @property
    def pushes(self):
        return [request for request in self.requests if request.method == "PUT"]

    PUSH, UPLOAD, DOWNLOAD, LIST = "PUT /", "comments/files", "/download", "/submissions?"

    # The API

    def answer(self, request):
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            errors = {"errors": [{"message": "Invalid access token."}]}
            return as_json(errors, 401, WWW_Authenticate='Bearer realm="canvas-lms"')
        path, included = request.path, request.query.get("include[]", [])
        if path == BASE:
            category = 6 if self.teams else None
            about = {"name": "Lab 1", "grading_type": "points", "group_category_id": category}
            return as_json({**about, "points_possible": self.maximum, **self.settings})
        if path == "/api/v1/courses/4/late_policy" and self.late_penalty:
            return as_json({"late_policy": {"late_submission_deduction_enabled": True}})
        if path == f"{BASE}/submissions":
            return self._paged(request, [self._submission(user, included) for user in self.names])
        if path == "/api/v1/group_categories/6/groups":
            return self._paged(request, [{"id": group} for group in set(self.groups.values())])
        if found := re.fullmatch(r"/api/v1/groups/(\d+)/users", path):
            users = [{"id": user} for user, group in self.groups.items() if group == int(found[1])]
            return self._paged(request, users)
        if found := re.fullmatch(r"/files/(\d+)/download", path):
            return redirect(f"{self.storage.url}/{found[1]}")
        if found := re.fullmatch(r"/api/v1/files/(\d+)/create_success", path):
            return as_json(self._file(int(found[1])))
        if re.fullmatch(rf"{BASE}/submissions/\d+/comments/files", path):
            parameters = {"key": next(self._ids), "policy": "signed"}
            return as_json({"upload_url": self.storage.url, "upload_params": parameters})
        if found := re.fullmatch(rf"{BASE}/submissions/(\d+)", path):
            if request.method == "PUT":
                self._update(int(found[1]), request.form)
            return as_json(self._submission(int(found[1]), included))
        return NOT_FOUND

    def _update(self, user, form):
        if "submission[posted_grade]" in form:
            alone = self.settings.get("grade_group_students_individually")
            for member in [user] if alone else self._team(user):
                if member == user or not self.row(member)["excused"]:
                    self.mark(member, float(form["submission[posted_grade]"]), ROBOT)
        if "comment[text_comment]" in form:
            comment = {
                "comment": form["comment[text_comment]"],
                "attempt": int(form["comment[attempt]"]),
                "attachments": [self._file(int(form["comment[file_ids][]"]))],
            }
            self.row(user)["comments"].append(comment)

    def _team(self, user):
        group = self.groups.get(user) if self.teams else None
        return [member for member, own in self.groups.items() if own == group] or [user]

    def _file(self, number):
        name, content = self.files[number]
        url = f"{self.url}/files/{number}/download?verifier=v"
        return {"id": number, "display_name": name, "size": len(content), "url": url}

    def _submission(self, user, included):
        row = dict(self.row(user))
        history, comments = row.pop("history"), row.pop("comments")
        due = self.extensions.get(user, self.due)
        row |= history[-1] if history else {"attempt": None, "submitted_at": None}
        row["score"] = row["entered_score"] and row["entered_score"] - self.late_penalty
        time = row["submitted_at"] and datetime.fromisoformat(row["submitted_at"])
        status, override = row.get("late_policy_status"), row.pop("seconds_late_override", 0)
        past_due = max(0, int((time - due).total_seconds())) if time and due else 0
        row["seconds_late"] = override if status == "late" else past_due
        is_late = status == "late" if status else past_due > 0
        row["late"] = is_late and not (row["excused"] or row.get("custom_grade_status_id"))
        extras = {
            "user": {"id": user, "name": self.names[user]},
            "submission_history": history,
            "submission_comments": comments,
        }
        row |= {name: value for name, value in extras.items() if name in included}
        return {**row, "user_id": user, "cached_due_date": due and due.isoformat()}

    def _paged(self, request, items):
        page = int(request.query.get("page", ["1"])[0])

        def link(number, relation):
            query = urlencode({**request.query, "page": number}, doseq=True)
            return f'<{self.url}{request.path}?{query}>; rel="{relation}"'

        links = [link(page, "current"), link(1, "first")]
        if page * PAGE_SIZE < len(items):
            links.insert(1, link(page + 1, "next"))
        return as_json(items[(page - 1) * PAGE_SIZE : page * PAGE_SIZE], link=",".join(links))
