"""Which attempt counts, and whose it is, however often and in whatever order work is read."""

from datetime import UTC, datetime

import pytest

from grader.gradebook import Forgotten, merge, note_renamed
from grader.gradebook.erasure import erase
from grader.marking import attempt_from, decide, undo
from grader.results import Author, Origin
from grader.scoring import AddPoints, Comment, Extend, SetPoints
from tests.support.gradebooks import change_rubric, result, scores, submission

WHO = {"by": "ada", "reason": "read by hand"}
FAILS = {b"old": ("sorts",), b"new": (), b"other": ("adds",)}
"""They score 40, 100 and 80."""
LATENESS = {"due": "2020-01-01T12:00:00", "timezone": "UTC", "percent_per_day": 10}


def judged(book, attempt, content):
    book.finish(attempt, attempt.digest, result(*FAILS[content]))
    return attempt


def read(book, team, content, day=None, **more):
    """As `grade` does. Each letter of `team` is a student."""
    work = submission(*team, time=day and datetime(2020, 1, day), **more)
    return judged(book, book.read_in(work, {"a.py": content}), content)


def upload(book, student, content):
    return judged(book, book.upload(Author(student), {"a.py": content}, datetime.now(UTC)), content)


def state(book, student):
    grade = book.grade(student)
    return grade.score, *(review.kind.removeprefix("scoring.") for review in grade.reviews)


@pytest.mark.parametrize("day", [None, 1])
def test_grading_a_folder_again_does_not_undo_an_upload(book, day):
    read(book, "a", b"old", day)
    upload(book, "a", b"new")
    read(book, "a", b"old", day)
    assert (state(book, "a"), len(book.attempts_of("a"))) == ((100,), 2)


def test_an_undated_folder_that_replaces_an_upload_is_a_doubt(book):
    upload(book, "a", b"new")
    read(book, "a", b"old")
    assert state(book, "a") == (40, "older")


@pytest.mark.parametrize(
    ("reads", "expected"),
    [
        ([(b"old", None), (b"new", None)], (100,)),
        ([(b"old", None), (b"new", None), (b"old", None), (b"old", None)], (100, "read-again")),
        ([(b"old", None), (b"new", None), (b"old", None), (b"new", None)], (100,)),
        ([(b"old", 1), (b"new", 2), (b"old", 1)], (100,)),
        ([(b"old", 1), (b"new", 2), (b"old", 2)], (100, "read-again")),  # the later worksheet's
        ([(b"old", 1), (b"new", 2), (b"old", 3)], (40,)),  # the student went back
        ([(b"new", 2), (b"old", 1), (b"old", 1)], (40, "older")),
        ([(b"new", 2), (b"old", 1), (b"new", 2)], (100,)),
    ],
)
def test_an_older_input_never_replaces_newer_work_in_silence(book, reads, expected):
    for content, day in reads:
        read(book, "a", content, day)
    assert state(book, "a") == expected


@pytest.mark.parametrize(
    ("reads", "expected"),
    [
        ([(b"old", 1), (b"new", 1), (b"new", 1)], (100, "old-roster")),
        ([(b"old", 1), (b"new", 1), (b"new", 3)], (80,)),
        ([(b"old", 1), (b"old", 3), (b"old", 3)], (40, "old-download")),
        ([(b"old", 1), (b"old", 3), (b"new", 3)], (80,)),
        ([(b"old", 1), (b"new", 2), (b"old", 3)], (90, "read-again")),
    ],
)
def test_a_roster_and_a_download_of_different_days_are_a_doubt(book, reads, expected):
    change_rubric(book, lateness=LATENESS)
    for content, day in reads:
        read(book, "a", content, day, origin=Origin(time_is_listed=True))
    assert state(book, "a") == expected


def test_the_best_attempt_is_in_doubt_while_a_download_holds_ungraded_ones(book):
    change_rubric(book, policy={"keep": "best"})
    read(book, "a", b"new", 1)
    for student in "ab":
        read(book, student, b"old", 2, origin=Origin(earlier_attempts=1))
    assert (state(book, "a"), state(book, "b")) == ((100,), (40, "not-all-graded"))


def test_the_attempt_that_staff_choose_counts_until_something_new_comes(book):
    for content in (b"old", b"new", b"old"):
        first = read(book, "ab", content)
    decide(book, "a", [attempt_from(book, "a", 1)], **WHO)
    assert [attempt.id for attempt in book.pending()] == [first.id]
    read(book, "ab", b"old")
    assert (state(book, "a"), state(book, "b")) == ((40,), (40,))
    upload(book, "b", b"other")
    assert scores(book) == {"a": 80, "b": 80}


def test_one_members_upload_is_the_teams(book):
    read(book, "ab", b"old")
    book.enrol([Author("c"), Author("d")])
    book.set_team(["c", "d"])
    upload(book, "b", b"new")
    upload(book, "c", b"other")
    read(book, "ab", b"old")
    assert [state(book, student) for student in "abcd"] == [(100,), (100,), (80,), (80,)]


def test_an_upload_keeps_the_extension_that_the_lms_gave(book):
    change_rubric(book, lateness=LATENESS)
    read(book, "a", b"old", 1, origin=Origin(due=datetime(2100, 1, 1)))
    upload(book, "a", b"new")
    assert state(book, "a") == (100,)


@pytest.mark.parametrize("order", [1, -1])
def test_an_upload_follows_its_sender_into_the_corrected_team(book, order):
    read(book, "ab", b"old")
    read(book, "cd", b"other")
    upload(book, "b", b"new")
    for team, content in [("ad", b"old"), ("cb", b"other")][::order]:
        read(book, team, content)
    assert [state(book, student) for student in "adcb"] == [(40,), (40,), (100,), (100,)]


def test_replaced_work_is_given_with_its_corrected_team(book):
    read(book, "ab", b"old")
    upload(book, "c", b"new")
    assert read(book, "cb", b"old").students == ["c", "b"]
    assert scores(book) == {"a": None, "b": 100, "c": 100}


def test_decisions_stay_with_their_people_when_teams_are_corrected(book):
    change_rubric(book, lateness=LATENESS)
    read(book, "ab", b"new", 2)
    read(book, "cd", b"other", 2)
    decide(book, "a", [AddPoints(-20), Comment("Copied")], **WHO)
    decide(book, "c", [Extend(datetime(2020, 2, 1))], **WHO)
    read(book, "ad", b"new", 2)
    read(book, "cb", b"other", 2)
    assert state(book, "a") == (70, "partner-extended")
    assert state(book, "d") == (100, "partner-marked")
    assert state(book, "b") == (50, "partner-extended", "total-outdated")
    assert state(book, "c") == (80,)
    assert [grade.comment for grade in book.grades("abcd")] == ["Copied", "", "", ""]
    undo(book, "a", by="ada")
    assert (state(book, "d"), book.grade("b").score) == ((100,), 50)


def test_who_joins_a_team_is_asked_about_its_marks_unless_they_have_their_own(book):
    for student, points in (("a", 5), ("b", 10)):
        read(book, student, b"new")
        decide(book, student, [SetPoints(points, "essay")], **WHO)
    read(book, "abc", b"new")
    assert [state(book, s) for s in "abc"] == [(85,), (90,), (100, "partner-marked")]


def test_who_is_taken_out_of_a_team_loses_its_earlier_attempts_too(book):
    read(book, "ab", b"old")
    read(book, "ab", b"new")
    read(book, "a", b"new")
    assert scores(book) == {"a": 100, "b": None}


def test_a_grade_from_a_former_teams_work_is_a_doubt(book):
    read(book, "ab", b"old")
    read(book, "a", b"new")
    assert (state(book, "a"), state(book, "b")) == ((100,), (40, "other-team"))


def test_an_lms_folder_belongs_only_to_those_who_were_last_named_for_it(book):
    origin = Origin("an-lms", number="9", prefix="Group_9")
    read(book, "ab", b"new", origin=origin)
    read(book, "cd", b"new", origin=origin)
    assert scores(book) == {"a": None, "b": None, "c": 100, "d": 100}


def test_a_comment_is_shown_as_that_of_the_attempt_that_it_was_about(book):
    first = read(book, "a", b"old")
    decide(book, "a", [Comment("Sort it")], **WHO)
    read(book, "a", b"new")
    grade = book.grade("a")
    earlier = grade.earlier_comment
    assert (grade.comment, earlier.text, earlier.attempt, grade.final) == ("", "Sort it", 1, True)
    decide(book, "a", [Comment("Better")], **WHO)
    assert (book.grade("a").comment, book.grade("a").earlier_comment) == ("Better", None)
    assert book.grade("a", first.id).comment == "Sort it"


@pytest.mark.parametrize(("lms", "doubted"), [(None, True), ("an-lms", False)])
def test_a_folder_that_is_renamed_and_changed_is_a_doubt(book, lms, doubted):
    read(book, "a", b"old", origin=Origin(lms))
    read(book, "b", b"other", origin=Origin(lms))
    decide(book, "a", [AddPoints(-10)], **WHO)
    read(book, "z", b"new", origin=Origin(lms))
    for newcomers in ({"z"}, set()):
        note_renamed(book, {"b", "z"}, newcomers)
        assert (book.grade("z").final, book.grade("b").final) == (not doubted, True)


def test_an_upload_under_an_id_in_another_case_is_a_doubt_until_the_two_are_joined(book):
    read(book, "a", b"old")
    upload(book, "A", b"new")
    assert state(book, "A") == (100, "similar-id")
    merge(book, "a", "A")
    assert state(book, "A") == (100,)


def test_someone_who_was_erased_is_kept_out_until_staff_ask(book):
    book.enrol([ann := Author("a", "Ann Lee")])
    erase(book, ann)
    with pytest.raises(Forgotten):
        upload(book, "a", b"new")
    assert book.allow_again("lee, ANN")
    upload(book, "a", b"new")
    assert scores(book) == {"a": 100}
