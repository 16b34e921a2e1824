"""The promises that hold on both systems. A right hand-in is worth 20, and squares 12."""

from datetime import timedelta

import pytest

from grader.errors import GraderFault, UserError
from grader.gradebook import accept_changes
from grader.intake import limits
from grader.marking import decide, release_class
from grader.outputs import forget
from grader.scoring import SetPoints
from tests.support.assignments import RIGHT, SQUARES
from tests.support.stand_ins import HANG_UP, START, as_json

GOOD, POOR = {"work.py": RIGHT}, {"work.py": SQUARES}
HIDDEN_CHECK = "Any number is doubled"
DAY = timedelta(days=1)
LATENESS = '[lateness]\ndue = 2030-02-28T00:00:00Z\ntimezone = "UTC"\npercent_per_day = 10\n'


def test_each_student_gets_their_own_grade_and_page_once(course):
    site = course.site
    site.hand_in(11, GOOD)
    site.hand_in(13, POOR)
    report = course.sync()
    assert [site.grade_of(user) for user in (11, 12, 13)] == [20, None, 12]
    [(comment, page)] = site.feedback_of(13)
    assert "12/20" in comment and "Zoé &lt;b&gt;" in page and HIDDEN_CHECK in page
    assert (report.pulled, report.faults, course.said) == (2, 0, "")
    assert "Bob" in (course.out / "grades.csv").read_text("utf-8-sig")

    asked = len(site.requests)
    assert course.sync().sent == []
    assert not any(site.DOWNLOAD in r or site.PUSH in r for r in site.requests[asked:])


def test_the_grade_is_scaled_and_rounded_as_in_an_export(course):
    course.site.maximum = 7
    toml = course.folder / "assignment.toml"
    toml.write_text(f"round_to = 0.25\n{toml.read_text('utf-8')}", "utf-8")
    course.site.hand_in(11, POOR)
    course.sync()
    assert course.site.grade_of(11) == 4.25


def test_a_dry_run_sends_and_freezes_nothing(course):
    site = course.site
    site.hand_in(11, GOOD)
    assert course.sync(dry_run=True).sent == [f"Ann [{site.id_of(11)}]: 20/20"]
    assert not any(site.UPLOAD in r or site.PUSH in r for r in site.requests)
    with course.book() as book:
        decide(book, site.id_of(11), [SetPoints(5)], by="t", reason="copied")
    course.sync()
    assert site.grade_of(11) == 10


def test_a_new_attempt_replaces_our_own_grade(course):
    for files, points in ((POOR, 12), (GOOD, 20), (POOR, 12)):
        course.site.hand_in(11, files)
        course.sync()
        assert course.site.grade_of(11) == points


@pytest.mark.parametrize("after_ours", [False, True])
@pytest.mark.parametrize("points", [0, 12])
def test_a_grade_that_a_person_set_is_never_overwritten(course, after_ours, points):
    site = course.site
    site.hand_in(11, POOR)
    if after_ours:
        course.sync()
    site.mark(11, points)
    site.hand_in(11, GOOD)
    report = course.sync()
    assert (site.grade_of(11), len(site.pushes), report.faults) == (points, after_ours, 0)
    assert "a person graded it" in course.said


def test_a_person_who_grades_during_the_upload_wins(course):
    site = course.site
    site.hand_in(11, GOOD)
    site.on(site.UPLOAD, lambda: site.mark(11, 3))
    course.sync()
    assert (site.grade_of(11), site.pushes) == (3, [])


@pytest.mark.parametrize("moment", ["DOWNLOAD", "UPLOAD"])
def test_a_grade_never_lands_on_a_hand_in_that_came_meanwhile(course, moment):
    site = course.site
    site.hand_in(11, GOOD)
    site.on(getattr(site, moment), lambda: site.hand_in(11, POOR))
    course.sync()
    assert site.pushes == []
    course.sync()
    assert site.grade_of(11) == 12


def test_a_grade_that_has_gone_changes_only_once_staff_accept_it(course):
    site = course.site
    site.hand_in(11, GOOD)
    course.sync()
    with course.book() as book:
        decide(book, site.id_of(11), [SetPoints(5)], by="t", reason="copied")
        course.sync()
        assert site.grade_of(11) == 20 and "--accept-changes" in course.said
        accept_changes(book, "moodle", by="t")
        accept_changes(book, "canvas", by="t")
    course.sync()
    assert site.grade_of(11) == 10 and "10/20" in site.feedback_of(11)[-1][0]


def test_a_grade_that_staff_gave_without_a_hand_in_is_listed_as_not_sent(course):
    course.sync()
    with course.book() as book:
        decide(book, course.site.id_of(12), [SetPoints(5)], by="Ada", reason="Oral")
    assert course.sync().sent == []
    assert "by hand (1): Bob" in course.said


def test_online_text_is_kept_and_work_in_review_stays_back(course):
    course.site.hand_in(11, {}, text="<p>See you <script>x</script></p>")
    course.sync()
    assert course.site.pushes == [] and "in review" in course.said
    with course.book() as book:
        [attempt] = book.attempts_of(course.site.id_of(11))
        assert list(book.files(attempt).values()) == [b"<p>See you <script>x</script></p>"]


@pytest.mark.parametrize("known_to", ["the LMS", "the assignment", "staff"])
def test_only_public_results_go_before_the_release(course, known_to):
    site = course.site
    site.due = START + DAY if known_to == "the LMS" else None
    course.set(
        {
            "the assignment": "[lateness]\ndue = 2030-03-02T12:00:00Z",
            "staff": '[policy]\nrelease = "staff"',
        }.get(known_to, "")
    )
    site.hand_in(11, POOR)
    course.sync(rounds=2)
    [(comment, page)] = site.feedback_of(11)
    assert site.grade_of(11) is None and len(site.pushes) == 1
    assert "Twice 2 is 4" in page and HIDDEN_CHECK not in page and "/20" not in comment

    site.tick(days=2)
    if known_to == "staff":
        assert course.sync().sent == []
        with course.book() as book:
            release_class(book, by="t")
    course.sync()
    assert site.grade_of(11) == 12 and HIDDEN_CHECK in site.feedback_of(11)[-1][1]


def test_an_extension_granted_afterwards_spares_the_penalty_and_delays_the_release(course):
    site = course.site
    course.set(LATENESS)
    site.due = START - 1.5 * DAY
    site.hand_in(11, GOOD)
    site.hand_in(12, GOOD)
    course.sync(dry_run=True)
    site.extensions[12] = START + DAY
    course.sync()
    assert (site.grade_of(11), site.grade_of(12)) == (16, None)
    site.tick(days=2)
    course.sync()
    assert site.grade_of(12) == 20


def test_the_same_files_again_are_not_late(course):
    course.set(LATENESS.replace("02-28", "03-02"))
    for _ in range(2):
        course.site.hand_in(11, GOOD)
        course.sync()
        course.site.tick(days=3)
    assert course.site.grade_of(11) == 20


def test_an_attempt_too_many_is_not_graded_and_the_student_is_told(course):
    site = course.site
    course.set("[policy]\nattempts = 1")
    site.hand_in(11, POOR)
    course.sync()
    site.hand_in(11, GOOD)
    course.sync(rounds=2)
    assert site.grade_of(11) == 12 and len(site.pushes) == 2
    assert "used all your attempts" in site.feedback_of(11)[-1][0]
    course.set("[policy]\nattempts = 2")
    course.sync()
    assert site.grade_of(11) == 20


def test_an_attempt_over_the_rate_waits_its_turn(course):
    site = course.site
    course.set("[policy]\nattempts_per_hour = 1")
    for files in (POOR, GOOD):
        site.hand_in(11, files)
        course.sync()
    assert site.grade_of(11) == 12 and "Waiting" in course.said
    site.tick(hours=1)
    course.sync()
    assert site.grade_of(11) == 20


def test_the_best_attempt_counts_but_the_public_results_are_the_latest(course):
    site = course.site
    site.due = START + DAY
    course.set('[policy]\nkeep = "best"')
    for files in (GOOD, {"second.py": SQUARES}):
        site.hand_in(11, files)
        course.sync()
    assert "second.py" in site.feedback_of(11)[-1][1]
    site.tick(days=2)
    course.sync()
    assert site.grade_of(11) == 20 and "best attempt counts" in site.feedback_of(11)[-1][0]


def test_each_member_of_a_group_gets_the_grade_of_its_one_hand_in(course):
    site = course.site
    site.teams, site.groups = True, {11: 12, 12: 5, 13: 12}
    site.hand_in(11, GOOD)
    site.hand_in(12, POOR)
    report = course.sync()
    assert [site.grade_of(user) for user in (11, 12, 13)] == [20, 12, 20]
    assert [len(site.feedback_of(user)) for user in (11, 12, 13)] == [1, 1, 1]
    assert (report.pulled, course.said) == (2, "")
    site.hand_in(13, POOR)
    course.sync()
    assert [site.grade_of(user) for user in (11, 13)] == [12, 12]


def test_a_file_cut_short_is_not_graded_and_holds_nobody_else_back(course):
    site = course.site
    site.hand_in(11, GOOD)
    site.hand_in(12, GOOD)
    site.on(site.DOWNLOAD, (200, {}, RIGHT[:20].encode()))
    assert course.sync().faults == 1 and "20 bytes instead of" in course.said
    assert (site.grade_of(11), site.grade_of(12)) == (None, 20)
    course.sync()
    assert site.grade_of(11) == 20


def test_a_file_over_the_limits_is_not_downloaded_and_goes_to_review(course, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SIZE", 1000)
    site = course.site
    site.hand_in(11, {**GOOD, "film.mp4": "x" * 2000})
    course.sync()
    assert sum(site.DOWNLOAD in request for request in site.requests) == 1
    assert site.pushes == [] and "in review" in course.said


def test_odd_file_names_and_a_json_file_that_looks_like_an_error_are_just_files(course):
    files = {"é #1?.py": RIGHT, "log.json": '{"errorcode": "invalidtoken"}', "empty.txt": ""}
    course.site.hand_in(11, files)
    course.sync()
    assert course.site.grade_of(11) == 20


def test_a_push_whose_answer_is_lost_is_read_back_and_not_repeated(course):
    site = course.site
    site.hand_in(11, GOOD)
    site.on(site.PUSH, HANG_UP, after=True)
    assert course.sync(rounds=2).faults == 0
    assert (site.grade_of(11), len(site.pushes)) == (20, 1)


def test_a_push_that_landed_unseen_is_still_known_as_ours(course):
    site = course.site
    site.hand_in(11, POOR)
    site.on(site.PUSH, lambda: site.on("", as_json({}, 503), times=6), after=True)
    with pytest.raises(GraderFault, match="answered 503"):
        course.sync()
    site.hand_in(11, GOOD)
    course.sync()
    assert site.grade_of(11) == 20


def test_a_change_that_landed_unseen_is_taken_back_when_staff_undo_it(course):
    site = course.site
    site.hand_in(11, GOOD)
    course.sync()
    course.adjust("Ann", "--points", "5", "--reason", "copied")
    course.adjust("--accept-changes")
    site.on(site.PUSH, lambda: site.on("", as_json({}, 503), times=6), after=True)
    with pytest.raises(GraderFault, match="answered 503"):
        course.sync()
    assert site.grade_of(11) == 10
    course.adjust("Ann", "--undo")
    course.sync()
    assert site.grade_of(11) == 20


def test_a_push_that_is_refused_is_reported_and_tried_on_the_next_run(course):
    site = course.site
    site.hand_in(11, GOOD)
    site.hand_in(12, GOOD)
    site.on(site.PUSH, as_json({"error": f"Closed period, for {site.token}"}, 400))
    assert course.sync().faults == 1
    assert "Closed period" in course.said and site.token not in course.said
    assert (site.grade_of(11), site.grade_of(12)) == (None, 20)
    course.sync()
    assert site.grade_of(11) == 20


def test_someone_forgotten_in_mid_round_is_passed_over(course):
    site = course.site
    site.hand_in(11, GOOD)
    site.hand_in(12, GOOD)

    def erase():
        with course.book() as book:
            forget(book, book.find("Bob"))

    site.on(site.PUSH, erase)
    course.sync()
    assert (site.grade_of(11), site.grade_of(12)) == (20, None)


def test_someone_who_was_forgotten_stays_out_and_their_partner_is_graded(course):
    site = course.site
    site.teams, site.groups = True, {11: 5, 12: 5}
    site.settings = {"grade_group_students_individually": True}
    site.hand_in(11, POOR)
    course.sync()
    with course.book() as book:
        forget(book, book.find("Bob"))
    site.hand_in(12, GOOD)
    course.sync()
    assert (site.grade_of(11), site.grade_of(12)) == (20, 12)
    assert "Bob" not in course.said + (course.out / "grades.csv").read_text("utf-8-sig")


def test_a_wrong_token_is_named_but_not_shown(course):
    with pytest.raises(UserError, match=course.site.variable) as error:
        course.sync(token="wrong12345")
    assert "wrong12345" not in str(error.value)


def test_a_folder_that_holds_another_class_is_refused(course, course_on):
    course.sync()
    with pytest.raises(UserError, match="another --out"):
        course_on(type(course.site)()).sync()
