"""Random sequences of everything that people do, against a small model of what must stay true.

SEQUENCES=200 plays more of them, and SEQUENCE_SEED other ones.
"""

import csv
import io
import os
import re
import shutil
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support import lms_files
from tests.support.desks import desk, send
from tests.support.moodle_site import MoodleSite
from tests.support.packaging import zipped
from tests.support.servers import RIGHT, WRONG, until, upload
from tests.support.terms import Term

NAMES = {"101": "Zoé Lefèvre", "102": "Omar Benali", "103": "Wei Nguyen", "104": "Hugo Roux"}
DUE = datetime(2024, 3, 1, 20, tzinfo=UTC)
MAXIMUM, LATE_PENALTY = 120, 12
TEACHERS_GRADE = 7.25
"""No sequence gives this, so it can only be a teacher's."""

who = st.integers(0, 3)
ways = st.sampled_from(["command", "desk", "spreadsheet"])
teams = st.sampled_from(["0 1 2 3", "01 23", "03 12", "02 1 3", "012 3"])


@dataclass(frozen=True)
class Work:
    serial: int
    sender: str
    is_right: bool
    time: datetime

    @property
    def files(self):
        code = (RIGHT if self.is_right else WRONG)["sums.py"]
        return {"sums.py": code + b"# work %d\n" % self.serial}


@dataclass
class Person:
    """What staff have decided for one student."""

    signs: float | None = None
    added: float = 0
    comments: set = field(default_factory=set)
    has_extension: bool = False
    has_own_extension: bool = False
    """Given before any hand-in or team, so it covers partners."""
    released: bool = False
    marked_on: set = field(default_factory=set)
    """The work that each standing mark was about."""
    confirmed: set = field(default_factory=set)
    """The work whose suggested points a person has accepted."""
    vouched: set = field(default_factory=set)
    """The work on which a person has closed a doubt."""
    may_change: bool = False
    """Staff have accepted a change since the grade last went out."""
    requests: dict = field(default_factory=dict)
    """The message of each regrade request that they share, and its answer."""


class Staff(RuleBasedStateMachine):
    """What staff can do on any folder, and what must then hold."""

    def __init__(self, lab):
        super().__init__()
        self.stack, self.folder = ExitStack(), Path(tempfile.mkdtemp())
        self.stack.callback(shutil.rmtree, self.folder)
        self.term = Term(self.folder, *lab)
        self.stack.callback(self.term.close)
        self.clock = DUE - timedelta(hours=4)
        self.works, self.seen, self.people = {}, set(), {}
        self.team_of, self.forgotten, self.grades = {}, {}, {}
        self.in_lms, self.by_teacher, self.askers = {}, set(), {}

    def teardown(self):
        self.stack.close()

    def new_work(self, sender, is_right):
        self.clock += timedelta(hours=1)
        work = Work(len(self.works) + 1, sender, is_right, self.clock)
        return self.works.setdefault(work.serial, work)

    def work_of(self, grade):
        if not grade.attempt:
            return None
        code = self.term.files_of(grade)["sums.py"]
        return self.works[int(re.search(rb"# work (\d+)", code)[1])]

    def pick(self, number):
        ids = sorted(self.grades)
        return ids[number % len(ids)]

    def addressed(self, student, alone=False):
        """For whom a marker means a decision: those whom the page shows beside the student."""
        grade = self.grades[student]
        partners = [p.id for p in grade.partners if self.grades[p.id].attempt == grade.attempt]
        return [self.people[s] for s in ([student] if alone else [student, *partners])]

    def on_desk(self, student, fields):
        staff = self.term.server.staff
        self.term.grades()
        assert send(staff, desk(staff, student), fields).is_redirect

    @rule(number=who, way=ways, alone=st.booleans())
    def mark(self, number, way, alone):
        student = self.pick(number)
        grade = self.grades[student]
        if not grade.attempt:
            return
        points = 1 + (self.people[student].signs or 0) % 50
        # Only the command lets a mark that partners do not share be set for them all.
        is_own = len({self.people[p.id].signs for p in (grade.student, *grade.partners)}) > 1
        if way == "command":
            options = ["--part", "signs", "--points", points, "--reason", "read"]
            self.term.run("adjust", student, *options, *["--alone"] * alone)
        elif way == "desk":
            fields = {"points:signs": str(points), "reason": "read", "do": "save"}
            self.on_desk(student, fields | ({"alone": "on"} if alone else {}))
            alone = alone or is_own
        else:
            self.term.type(student, manual_signs=points)
            alone = is_own
        for person in self.addressed(student, alone):
            person.signs = points
            person.marked_on = {m for m in person.marked_on if m[0] != "signs"}
            person.marked_on.add(("signs", self.work_of(grade)))

    @rule(number=who, alone=st.booleans())
    def take_off_and_comment(self, number, alone):
        student, text = self.pick(number), f"Comment {len(self.works)} for {number}"
        options = ["--add", -5, "--reason", "copied", "--comment", text]
        self.term.run("adjust", student, *options, *["--alone"] * alone)
        for person in self.addressed(student, alone):
            person.added -= 5
            person.comments.add(text)
            person.marked_on.add(("added", self.work_of(self.grades[student])))

    @rule(number=who, on_desk=st.booleans())
    def extend(self, number, on_desk):
        student = self.pick(number)
        if on_desk and not self.people[student].has_extension:
            if self.grades[student].due.year == 2200:
                return
            self.on_desk(student, {"due": "2200-01-01T12:00", "do": "save"})
        else:
            self.term.run("adjust", student, "--extend", "2200-01-01 12:00")
        if self.grades[student].attempt:
            team = self.addressed(student)
        else:
            members = self.team_of.get(student, [student])
            team = [self.people[s] for s in members if not self.grades[s].attempt]
        for person in team:
            person.has_extension = True
            person.has_own_extension = len(team) == 1 and not self.grades[student].attempt

    @rule(number=who, on_desk=st.booleans())
    def accept_one(self, number, on_desk):
        student = self.pick(number)
        if on_desk:
            self.on_desk(student, {"do": "accept"})
        else:
            self.term.run("adjust", student, "--close", "all")
        work = self.work_of(self.grades[student])
        for person in self.addressed(student):
            person.confirmed.add(work)
            if self.grades[student].doubts:
                person.vouched.add(work)

    @rule()
    def confirm_all(self):
        self.term.run("adjust", "--confirm", "all")
        for student, grade in self.grades.items():
            self.people[student].confirmed.add(self.work_of(grade))

    @rule(on_desk=st.booleans())
    def release(self, on_desk):
        if on_desk:
            assert self.term.server.staff.submit("/review/publish", do="release").is_redirect
        else:
            self.term.run("adjust", "--release")
        for student, grade in self.grades.items():
            team = (grade.student, *grade.partners)
            if grade.attempt and all(self.grades[p.id].due.year < 2200 for p in team):
                self.people[student].released = True

    @rule(number=who, prepared=st.booleans())
    def question(self, number, prepared):
        """From the address of their feedback. Single steps would seldom open the window."""
        if prepared:
            self.confirm_all()
            self.release(on_desk=False)
            self.grades = self.term.grades()
        student, server = self.pick(number), self.term.server
        grade, person = self.grades[student], self.people[student]
        if not grade.attempt:
            return
        message = f"Request {len(self.askers)}"
        address = server.site.feedback_url(grade) + "/request"
        taken = server.client.post(address, data={"item": "part:signs", "message": message})
        waits = any(not r.answer and r.attempt == grade.attempt for r in grade.requests)
        may_ask = grade.final and person.released and len(person.requests) < 3 and not waits
        assert taken.is_redirect == may_ask
        if may_ask:
            self.askers[message] = student
            team = [self.grades[member.id] for member in (grade.student, *grade.partners)]
            alike = {(g.attempt, g.released, g.parts["signs"].score) for g in team}
            for member in team if len(alike) == 1 else [grade]:
                self.people[member.student.id].requests[message] = None

    @precondition(lambda self: self.has_open_request())
    @rule(number=who, with_points=st.booleans())
    def answer(self, number, with_points):
        waiting = [(g, r) for g in self.grades.values() for r in g.requests if not r.answer]
        grade, request = waiting[number % len(waiting)]
        n, text, points = request.number, f"Answer {request.number}", 51 + number
        gives = with_points and request.attempt == grade.attempt and grade.score is not None
        fields = {"answer": str(n), f"answer:{n}": text}
        self.on_desk(
            grade.student.id, fields | ({f"answer-points:{n}": str(points)} if gives else {})
        )
        for student, other in self.grades.items():
            person = self.people[student]
            if request.message not in person.requests:
                continue
            person.requests[request.message] = text
            signs = {g.parts["signs"].score for g in (grade, other)}
            if gives and other.attempt == grade.attempt and len(signs) == 1:
                person.signs = points
                person.marked_on = {m for m in person.marked_on if m[0] != "signs"}
                person.marked_on.add(("signs", self.work_of(grade)))

    @rule(number=who, with_points=st.booleans())
    def question_and_answer(self, number, with_points):
        """Within one step, since few sequences would line the two up."""
        self.question(number, prepared=True)
        self.grades_follow_the_model()
        if self.has_open_request():
            self.answer(number, with_points)

    def has_open_request(self):
        return any(None in person.requests.values() for person in self.people.values())

    @rule()
    def accept_changes(self):
        self.term.run("adjust", "--accept-changes")
        for person in self.people.values():
            person.may_change = True

    @rule(accept=st.booleans())
    def finish_and_deliver(self, accept):
        """The usual end of an evening, which single steps would seldom line up."""
        self.confirm_all()
        self.release(on_desk=False)
        if accept:
            self.accept_changes()
        self.deliver()

    @precondition(lambda self: not self.forgotten and len(self.works) > 2)
    @rule(number=who)
    def forget(self, number):
        student = self.pick(number)
        self.term.stop()
        self.term.run("forget", student)
        self.forgotten[student] = self.grades[student].student.name
        self.people[student].requests.clear()
        for person in self.people.values():
            person.requests = {
                m: a for m, a in person.requests.items() if self.askers[m] != student
            }
        for partner in self.grades[student].partners:  # they keep the joint work's due date
            if self.grades[partner.id].due.year == 2200:
                self.people[partner.id].has_extension = True
        self.team_of = {s: [m for m in team if m != student] for s, team in self.team_of.items()}

    @precondition(lambda self: self.term.is_serving)
    @rule()
    def restart(self):
        self.term.stop()
        assert self.term.server.client.get("/healthz").is_success

    def note_sent(self, student, points, may_follow=False):
        """A grade has reached the LMS."""
        grade, person = self.term.grades()[student], self.people[student]
        assert grade.final, "it went out unread"
        assert points == grade.score, "the LMS has another number"
        assert student not in self.by_teacher, "it went over a teacher's grade"
        if (before := self.in_lms.get(student)) and not (may_follow and before[1] != grade.attempt):
            assert person.may_change, "it went twice, or changed without anyone accepting that"
        self.in_lms[student], person.may_change = (points, grade.attempt), False

    @invariant()
    def grades_follow_the_model(self):
        self.grades = self.term.grades()
        for student in self.grades:
            self.people.setdefault(student, Person())
        for student, grade in self.grades.items():
            person, work = self.people[student], self.work_of(grade)
            shown = {grade.comment, grade.earlier_comment and grade.earlier_comment.text}
            assert shown - {"", None} <= person.comments, "a comment reached someone else"
            assert grade.released == person.released
            requests = {r.message: r.answer and r.answer.text for r in grade.requests}
            assert requests == person.requests, "a request was lost, or reached someone else"
            assert grade.score == (work and self.expected_score(grade, work))
            if grade.final:
                assert work in person.confirmed, "suggested points became final unread"
            if grade.final and work not in person.vouched:
                assert {on for _, on in person.marked_on} <= {work}, "a mark travelled in silence"
                self.check_is_newest(student, work)

    def expected_score(self, grade, work):
        person = self.people[grade.student.id]
        covered = any(self.people[partner.id].has_own_extension for partner in grade.partners)
        is_late = work.time > DUE and not person.has_extension and not covered
        signs = 60 * work.is_right if person.signs is None else person.signs
        return max(0, 60 + signs + person.added - LATE_PENALTY * is_late)

    def check_is_newest(self, student, work):
        team = [*self.team_of.get(student, [student]), *self.forgotten]
        assert work.sender in team, "the work of another team counts"
        own = [w.serial for w in self.seen if w.sender in team and w.sender not in self.forgotten]
        assert work.serial >= max(own, default=0), "newer work does not count"

    @invariant()
    def one_number_is_shown(self):
        for student, grade in self.term.grades().items():
            if self.term.is_serving:
                until(lambda s=student, g=grade: self.term.numbers_shown(s) == {g.score}, 20)
            else:
                assert self.term.numbers_shown(student) == {grade.score}

    @invariant()
    def the_forgotten_stay_gone(self):
        for student, name in self.forgotten.items():
            assert student not in self.term.grades()
            if not self.term.is_serving:
                kept = [path for path in self.term.out.rglob("*") if path.is_file()]
                assert not [path for path in kept if name.encode() in path.read_bytes()]


class Downloads(Staff):
    """Work comes in Moodle's downloads and through the hook. Grades go by file and by webhook."""

    @initialize(first=st.lists(st.tuples(who, st.booleans()), min_size=1, max_size=3), groups=teams)
    def start(self, first, groups):
        self.handed, self.downloads, self.posted = {}, [], {}
        for number, is_right in first:
            self.hand_in(number, is_right)
        self.grade(0, groups)

    def students(self, handed):
        found = []
        for student, name in NAMES.items():
            row = lms_files.Student(int(student), *name.split())
            if work := handed.get(student):
                row.files, row.time = work.files, work.time.replace(tzinfo=None)
                row.late = work.time > DUE
            found.append(row)
        return found

    def file(self, name, content):
        (self.folder / name).write_bytes(content)
        return self.folder / name

    @rule(number=who, is_right=st.booleans())
    def hand_in(self, number, is_right):
        student = list(NAMES)[number]
        self.handed = {**self.handed, student: self.new_work(student, is_right)}

    @rule(number=who, is_right=st.booleans())
    def upload(self, number, is_right):
        student, server = self.pick(number), self.term.server
        work, store = self.new_work(student, is_right), server.book.upload
        with mock.patch.object(server.book, "upload", lambda *a: store(*a[:2], work.time)):
            upload(server.client, student, work.files)
        self.seen.add(work)
        grades = self.term.grades()
        assert all(self.work_of(grades[member]) == work for member in self.team_of[student])

    @rule(back=st.sampled_from([0, 0, 1, 2]), groups=st.none() | teams)
    def grade(self, back, groups):
        """The latest download or an earlier one, with the same teams or with others."""
        self.downloads.append(self.handed)
        handed, self.groups = self.downloads[-1 - back :][0], groups or self.groups
        members = [[list(NAMES)[int(n)] for n in team] for team in self.groups.split()]
        rows = [
            (f"T{n}", student) for n, team in enumerate(members) if team[1:] for student in team
        ]
        students = self.students(handed)
        self.term.run(
            "grade",
            self.file("download.zip", zipped(lms_files.moodle_download(students))),
            *("--roster", self.file("roster.csv", lms_files.moodle_worksheet(students, "en", 120))),
            *("--groups", self.file("groups.csv", lms_files.as_csv([("team", "student"), *rows]))),
        )
        self.seen.update(handed.values())
        left = [[student for student in team if student not in self.forgotten] for team in members]
        self.team_of = {student: team for team in left for student in team}

    @rule(number=who)
    def teacher_grades_in_the_lms(self, number):
        self.by_teacher.add(self.pick(number))

    def deliver(self):
        self.export(fresh=len(self.works) % 2)

    @rule(fresh=st.booleans())
    def export(self, fresh):
        """With the worksheet as Moodle now gives it, or the one that `grade` was given."""
        students = self.students(self.handed)
        for row in students:
            student = str(row.number)
            points = TEACHERS_GRADE if student in self.by_teacher else None
            points = points or self.in_lms.get(student, [None])[0]
            row.grade = "" if points is None else f"{points:.2f}"
        options = ["--to", "moodle", "--out", self.folder / "upload"]
        # Only a fresh worksheet can show what a teacher has typed.
        if fresh := fresh or self.by_teacher or self.forgotten:
            worksheet = lms_files.moodle_worksheet(students, "en", MAXIMUM)
            options += ["--roster", self.file("fresh.csv", worksheet)]
        self.term.run("export", *options)
        path = self.folder / "upload/moodle-grades.csv"
        text = path.read_text("utf-8-sig") if path.exists() else ""
        path.unlink(missing_ok=True)
        for row in csv.DictReader(io.StringIO(text)):
            student = row["Identifier"].split()[-1]
            if row["Grade"]:
                self.note_sent(student, float(row["Grade"]))
                newest, sent = self.handed.get(student), self.work_of(self.term.grades()[student])
                if fresh and newest and newest not in self.seen:
                    assert newest.serial < sent.serial, "newer work was not graded"

    @invariant()
    def the_webhook_posts_each_final_grade_once(self):
        if not self.term.is_serving:
            return
        for student, grade in self.term.grades().items():
            uploaded = grade.attempt and not grade.submission.origin.lms
            if uploaded and grade.final and grade.released and student not in self.posted:
                until(lambda s=student: any(p["student"] == s for p in self.term.receiver.posts))
        posts, self.term.receiver.posts = self.term.receiver.posts, []
        for post in posts:
            content = post["score"], post["comment"], post["feedback_url"].rpartition("/")[2]
            earlier = self.posted.get(post["student"])
            assert self.people[post["student"]].released, "it was posted before the release"
            assert not earlier or earlier[0] == post["id"] or earlier[1] != content, "posted twice"
            self.posted[post["student"]] = post["id"], content


class Synced(Staff):
    """Work comes from Moodle's web services, and grades go back there."""

    @initialize(in_teams=st.booleans(), attempts=st.sampled_from([1, -1]), is_right=st.booleans())
    def start(self, in_teams, attempts, is_right):
        self.site = self.stack.enter_context(MoodleSite(now=self.clock, maximum=MAXIMUM))
        self.site.names = {int(student): name for student, name in NAMES.items()}
        self.site.attempts, self.site.pass_mark = attempts, 100
        if in_teams:
            self.site.teams, self.site.groups = True, {101: 1, 102: 1, 103: 2, 104: 2}
        self.handed = {}
        self.hand_in(0, is_right)
        self.sync()

    def team(self, user):
        groups = self.site.groups
        return [f"user-{u}" for u in self.site.names if groups.get(u, u) == groups.get(user, user)]

    @rule(number=who, is_right=st.booleans())
    def hand_in(self, number, is_right):
        user = 101 + number
        work = self.new_work(f"user-{user}", is_right)
        self.site.now = work.time - timedelta(seconds=1)
        self.site.hand_in(user, {name: code.decode() for name, code in work.files.items()})
        self.handed |= dict.fromkeys(self.team(user), work)

    @rule(number=who)
    def teacher_grades_in_the_lms(self, number):
        student = self.pick(number)
        if student in self.handed:
            self.site.mark(int(student.removeprefix("user-")), TEACHERS_GRADE)
            self.by_teacher.add(student)

    def deliver(self):
        self.sync()

    @rule()
    def sync(self):
        self.term.stop()
        self.site.requests.clear()
        self.site.tick(minutes=2)
        with mock.patch.dict(os.environ, {self.site.variable: self.site.token}):
            self.term.run("sync", self.site.page)
        self.seen.update(self.handed.values())
        grades = self.term.grades()
        for student, work in self.handed.items():
            if student not in self.forgotten:
                assert self.work_of(grades[student]) == work, "a hand-in was not pulled"
                team = self.team(int(student.removeprefix("user-")))
                self.team_of[student] = [member for member in team if member not in self.forgotten]
        # A group's grade is saved for all at once, and then again with each member's own page.
        sent = {
            (student, float(form["grade"]))
            for form in (push.form for push in self.site.pushes)
            for student in self.team(int(form["userid"]))
            if form["applytoall"] == "1" or student == f"user-{form['userid']}"
        }
        for student, points in sorted(sent):
            if points >= 0:
                assert self.people[student].released, "it was sent before the release"
                if self.site.attempts != 1:  # a teacher's grade is then that of one attempt
                    self.by_teacher.discard(student)
                self.note_sent(student, points, may_follow=True)


@pytest.mark.slow
@pytest.mark.parametrize("machine", [Downloads, Synced])
def test_no_sequence_ends_in_a_wrong_grade(machine, lab):
    run_state_machine_as_test(
        seed(int(os.environ.get("SEQUENCE_SEED", "1")))(lambda: machine(lab)),
        settings=settings(
            max_examples=int(os.environ.get("SEQUENCES", "3")),
            stateful_step_count=30,
            deadline=None,
            database=None,
            phases=[Phase.generate],  # shrinking would replay each step many times
            suppress_health_check=list(HealthCheck),
        ),
    )
