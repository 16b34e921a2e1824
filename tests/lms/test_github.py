"""A folder of GitHub Classroom's repositories, made by Git itself."""

import os
import shutil
import subprocess
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from grader.cli import main
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.intake import Entry, enrol, read_input
from grader.intake.roster import read_roster
from grader.lms.github.roster import give_to_owners
from grader.results import Author, Submission
from tests.support.assignments import SQUARES, write_tiny

HEADER = '"identifier","github_username","github_id","name"\n'
ROSTER = (
    HEADER + '"ann@u.example","Ann-R","1","Darth Vader"\n"2024","bob","2",""\n"Cy Li","","",""\n'
)
ROBOT = "github-classroom[bot]"


def git(folder, *words, who="student", when="2024-03-01T10:00:00+00:00"):
    identity = {"NAME": who, "EMAIL": "someone@example.org", "DATE": when}
    variables = {f"GIT_{r}_{k}": v for r in ("AUTHOR", "COMMITTER") for k, v in identity.items()}
    variables |= {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(["git", *words], cwd=folder, env=variables, check=True, capture_output=True)


class Classroom:
    def __init__(self, folder):
        self.folder, self.clones = folder, folder / "clones"
        self.clones.mkdir()

    def commit(self, name, text=SQUARES, file="work.py", branch="main", **about):
        remote = self.folder / "remote" / name
        if not remote.exists():
            remote.mkdir(parents=True)
            git(remote, "init", "--initial-branch=main")
        if branch != "main":
            git(remote, "checkout", "-b", branch)
        (remote / file).write_text(text)
        git(remote, "add", ".")
        git(remote, "commit", "--allow-empty", "-m", "Work", **about)
        git(remote, "checkout", "main")

    def clone(self):
        for remote in (self.folder / "remote").iterdir():
            shutil.rmtree(self.clones / remote.name, ignore_errors=True)
            git(self.clones, "clone", remote.as_uri())
        return self.clones

    def enrol(self, roster=ROSTER, source=None):
        (self.folder / "roster.csv").write_text(roster)
        return enrol(read_input(source or self.clone()), self.folder / "roster.csv", None)


@pytest.fixture
def classroom(tmp_path):
    made = Classroom(tmp_path)
    made.commit("lab-1-Ann-R", when="2024-03-01T23:30:00-05:00")
    made.commit("lab-1-bob", text=f"{SQUARES}\n# Bob")
    return made


def by_id(people):
    return {entry.submission.authors[0].id: entry.submission for entry in people.entries}


def doubts(submission):
    return [review.message.id for review in submission.reviews]


def test_each_repository_is_its_owners_and_dated_by_its_last_commit(classroom):
    classroom.commit("lab-1-Ann-R", file="badge.md", who=ROBOT, when="2024-04-01T00:00:00+00:00")
    people = classroom.enrol()
    ann = by_id(people)["ann@u.example"]
    assert (ann.time, ann.reviews) == (datetime(2024, 3, 2, 4, 30, tzinfo=UTC), ())
    assert ann.authors == (Author("ann@u.example"),)
    assert sorted(people.entries[0].read()) == ["badge.md", "work.py"]
    assert people.ids == {"ann@u.example", "2024"} and people.missing == [Author("Cy Li")]


def test_a_login_that_is_somebody_elses_identifier_gives_them_nothing(classroom):
    classroom.commit("lab-1-2024")
    classroom.commit("lab-1-cy-li")
    people = classroom.enrol()
    assert by_id(people)["2024"].origin.number == "lab-1-bob"
    assert people.missing == [Author("Cy Li")]
    assert doubts(by_id(people)["lab-1-cy-li"]) == ["intake.not-on-roster"]


def test_newer_work_on_another_branch_is_a_doubt_and_older_work_or_feedback_is_none(classroom):
    classroom.commit("lab-1-bob", branch="final", when="2024-03-05T00:00:00+00:00")
    classroom.commit("lab-1-Ann-R", branch="try", when="2024-02-01T00:00:00+00:00")
    classroom.commit("lab-1-Ann-R", branch="feedback", when="2024-05-01T00:00:00+00:00")
    handed = by_id(classroom.enrol())
    assert doubts(handed["2024"]) == ["intake.other-branch"]
    assert doubts(handed["ann@u.example"]) == []


def test_a_second_repository_a_future_date_and_a_damaged_history_are_doubts(classroom):
    classroom.commit("lab-1-bob-1")
    classroom.commit("lab-1-dee")
    classroom.commit("lab-1-Ann-R", when="2099-01-01T00:00:00+00:00")
    shutil.rmtree(classroom.clone() / "lab-1-dee/.git/objects")
    handed = by_id(classroom.enrol(source=classroom.clones))
    assert doubts(handed["2024"]) == ["intake.second-repository"]
    assert doubts(handed["ann@u.example"]) == ["intake.future-commit"]
    assert handed["ann@u.example"].time is None
    assert "intake.unreadable-history" in doubts(handed["lab-1-dee"])


def test_a_repository_without_a_remote_costs_nobody_their_date(classroom):
    git(classroom.clone() / "lab-1-bob", "remote", "remove", "origin")
    assert all(each.time for each in by_id(classroom.enrol(source=classroom.clones)).values())
    git(classroom.clones / "lab-1-Ann-R", "remote", "remove", "origin")
    named = classroom.clones.rename(classroom.folder / "lab-1-submissions")
    assert all(each.time for each in by_id(classroom.enrol(source=named)).values())


def test_an_untouched_repository_says_so(classroom):
    classroom.commit("lab-1-dee", who=ROBOT)
    handed = by_id(classroom.enrol(ROSTER + "9,dee,3,\n"))["9"]
    assert handed.time and doubts(handed) == ["intake.no-commit"]


def test_a_teams_repository_is_every_members(tmp_path):
    classroom = Classroom(tmp_path)
    classroom.commit("lab-les-etoiles")
    rows = "a,ann,1,,Les Étoiles\nb,bob,2,,Les Étoiles\nc,cy,3,,Owls\n"
    people = classroom.enrol(f'{HEADER.strip()},"group_name"\n{rows}')
    [entry] = people.entries
    assert entry.submission.authors == (Author("a"), Author("b")) and not entry.submission.reviews
    assert people.missing == [Author("c")]


def test_zipped_repositories_find_their_owners_and_have_no_date(classroom):
    zipped = shutil.make_archive(classroom.folder / "all", "zip", classroom.clone())
    handed = by_id(classroom.enrol(source=classroom.folder / zipped))
    assert {id: s.time for id, s in handed.items()} == {"ann@u.example": None, "2024": None}


def test_a_typed_list_with_a_column_of_accounts_keeps_its_names(classroom):
    typed = "Nom;Prénom;Matricule;GitHub\nRoux;Ann;7;https://github.com/ann-r\nLi;Bob;8;@bob\n"
    authors = [submission.authors for submission in by_id(classroom.enrol(typed)).values()]
    assert authors == [(Author("7", "Ann Roux"),), (Author("8", "Bob Li"),)]


def test_students_own_repositories_are_no_classroom(classroom):
    for name, student in (("lab-1-Ann-R", "jean-roux"), ("lab-1-bob", "jean-li")):
        git(classroom.clones, "clone", (classroom.folder / "remote" / name).as_uri(), student)
    handed = [entry.submission for entry in read_input(classroom.clones)]
    assert handed == [Submission((Author("jean-li"),)), Submission((Author("jean-roux"),))]


def test_two_assignments_or_one_account_for_two_people_stop_the_run(classroom):
    with pytest.raises(UserError, match="account bob to both 2024 and 9"):
        classroom.enrol(ROSTER + "9,bob,2,\n")
    classroom.commit("lab-2-Ann-R")
    classroom.commit("lab-2-bob")
    with pytest.raises(UserError, match="lab-1 or of lab-2"):
        classroom.enrol()


WORDS = st.lists(st.sampled_from(["a", "b", "lab", "1"]), min_size=1, max_size=3).map("-".join)


@given(WORDS, st.sets(WORDS, min_size=1, max_size=6))
def test_hyphens_never_give_a_repository_to_another_student(assignment, logins):
    rows = "".join(f"id {login},{login},1,\n" for login in logins)
    entries = [Entry(Submission((Author(f"{assignment}-{login}"),)), {}) for login in logins]
    try:
        owned = give_to_owners(entries, read_roster((HEADER + rows).encode(), "roster"))
    except UserError as error:
        assert error.message.id == "github.two-assignments"
    else:
        assert [e.submission.authors[0].id for e in owned] == [f"id {login}" for login in logins]


@pytest.mark.slow
def test_a_late_commit_costs_and_the_grades_go_to_an_lms(classroom):
    lab, out = write_tiny(classroom.folder / "tiny"), classroom.folder / "out"
    with (lab / "assignment.toml").open("a") as file:
        file.write("\n[lateness]\ndue = 2024-03-01T23:59:00\npercent_per_day = 50\n")
        file.write('timezone = "UTC"\n')
    (roster := classroom.folder / "roster.csv").write_text(ROSTER)

    def run(*words):
        done = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert done.exit_code == 0, done.output

    grade = ("grade", lab, classroom.clone(), "--out", out, "--sandbox", "none", "--jobs", 1)
    run(*grade)
    run(*grade, "--roster", roster)
    with Gradebook.open(out) as book:
        grades = {grade.student.id: grade for grade in book.grades()}
    assert sorted(grades) == ["2024", "Cy Li", "ann@u.example"]
    assert (grades["ann@u.example"].late_days, grades["2024"].late_days) == (1, 0)
    assert grades["2024"].final and grades["ann@u.example"].final

    (canvas := classroom.folder / "canvas.csv").write_text(
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab (5)\n    Points Possible,,,,,10\n"
        '"Roux, Ann",71,2023,ann@u.example,A,\n"Li, Bob",72,2024,bob@u.example,A,\n'
    )
    upload = classroom.folder / "upload"
    run("export", out, "--to", "canvas", "--roster", canvas, "--column", "Lab", "--out", upload)
    [filled] = upload.glob("*-grades.csv")
    ann, bob = (float(row.split(",")[-1]) for row in filled.read_text().splitlines()[-2:])
    assert 0 < ann < bob
