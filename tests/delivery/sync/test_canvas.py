from datetime import timedelta

import pytest

from grader.errors import GraderFault, UserError
from grader.marking import decide
from grader.scoring import SetPoints
from tests.support.assignments import RIGHT, SQUARES
from tests.support.stand_ins import HANG_UP, START, as_json

GOOD, POOR = {"work.py": RIGHT}, {"work.py": SQUARES}
LATENESS = '[lateness]\ndue = 2030-02-28T00:00:00Z\ntimezone = "UTC"\npercent_per_day = 10\n'


@pytest.mark.parametrize("status", [201, 303])
def test_the_file_host_gets_the_page_but_never_the_token(canvas, status):
    site = canvas.site
    site.upload_status = status
    site.hand_in(11, GOOD)
    canvas.sync()
    assert [request.method for request in site.storage.requests] == ["GET", "POST"]
    assert not any(site.token in request for request in site.storage.requests)
    assert "Ann" in site.feedback_of(11)[0][1]


def test_a_next_page_on_another_host_is_refused_rather_than_skipped(canvas):
    site = canvas.site
    site.on(site.LIST, as_json([], Link=f'<{site.storage.url}/more>; rel="next"'))
    with pytest.raises(GraderFault, match="token must not go"):
        canvas.sync()
    assert site.storage.requests == []


def test_pages_that_go_round_in_a_circle_end(canvas):
    site = canvas.site
    circle = f'<{site.url}/api/v1/courses/4/assignments/9/submissions?page=2>; rel="next"'
    site.on(site.LIST, as_json([], Link=circle), times=9)
    with pytest.raises(GraderFault, match="no last page"):
        canvas.sync()


def test_both_kinds_of_throttling_are_waited_out(canvas):
    site = canvas.site
    site.hand_in(11, GOOD)
    site.on(site.LIST, (403, {}, b"403 Forbidden (Rate Limit Exceeded)"), times=2)
    site.on(site.PUSH, (429, {"Retry-After": "7"}, b""))
    assert canvas.sync().faults == 0
    assert canvas.pauses == [1, 2, 7] and len(site.feedback_of(11)) == 1


def test_a_low_allowance_slows_us_down_and_another_403_is_not_tried_again(canvas):
    site = canvas.site
    site.hand_in(11, GOOD)
    site.on(site.PUSH, as_json({"status": "unauthorized"}, 403, X_Rate_Limit_Remaining="12.5"))
    assert canvas.sync().faults == 1
    assert canvas.pauses == [1] and len(site.pushes) == 1


@pytest.mark.parametrize("silence", [HANG_UP, (504, {}, b"")], ids=["hang-up", "504"])
def test_a_push_that_lands_late_is_not_doubled(canvas, silence):
    site = canvas.site
    site.hand_in(11, GOOD)
    site.on(site.PUSH, silence)
    assert canvas.sync().faults == 1
    canvas.sync()
    assert "may still arrive" in canvas.said
    site.answer(site.pushes[0])
    site.tick(minutes=6)
    assert len(canvas.sync().sent) == 1
    assert len(site.pushes) == len(site.feedback_of(11)) == 1


def test_a_push_that_never_landed_is_made_again_in_time(canvas):
    site = canvas.site
    site.hand_in(11, GOOD)
    site.on(site.PUSH, HANG_UP)
    canvas.sync()
    site.tick(minutes=6)
    canvas.sync()
    assert (site.grade_of(11), len(site.feedback_of(11))) == (20, 1)


def test_attempts_made_between_two_runs_count_for_the_best_and_the_limit(canvas):
    site = canvas.site
    canvas.set('[policy]\nkeep = "best"\nattempts = 2')
    for files in (GOOD, POOR):
        site.hand_in(11, files)
    for files in (POOR, {"other.py": SQUARES}, GOOD):
        site.hand_in(12, files)
    canvas.sync(rounds=2)
    assert (site.grade_of(11), site.grade_of(12)) == (20, 12)
    assert [[c["attempt"] for c in site.row(user)["comments"]] for user in (11, 12)] == [[1], [2]]


def test_the_zero_for_missing_work_is_no_persons_grade(canvas):
    canvas.site.mark(11, 0, grader=None)
    canvas.site.hand_in(11, GOOD)
    canvas.sync()
    assert canvas.site.grade_of(11) == 20


def test_an_excused_student_stays_so(canvas):
    site = canvas.site
    site.teams, site.groups = True, {11: 5, 12: 5}
    site.hand_in(11, GOOD)
    site.row(12)["excused"] = True
    canvas.sync()
    assert (site.grade_of(11), site.grade_of(12)) == (20, None) and "excused" in canvas.said


@pytest.mark.parametrize("cause", ["own points", "marked by a person", "moved"])
def test_a_shared_grade_does_not_spill_onto_a_member_whose_grade_is_another(canvas, cause):
    site = canvas.site
    site.teams, site.groups = True, {11: 5, 12: 5}
    site.hand_in(11, GOOD)
    canvas.sync(dry_run=True)
    if cause == "own points":
        with canvas.book() as book:
            decide(book, "12", [SetPoints(5)], by="t", reason="absent", team=False)
    elif cause == "marked by a person":
        site.mark(12, 3)
    else:
        site.groups[13] = 5
    canvas.sync()
    assert site.pushes == [] and "grade each student individually" in canvas.said
    site.settings["grade_group_students_individually"] = True
    canvas.sync()
    assert (site.grade_of(11), site.grade_of(13)) == (20, None)


def test_lateness_is_charged_once(canvas):
    site = canvas.site
    site.due, site.late_penalty = START, 2
    for files in (POOR, GOOD):
        site.hand_in(11, files)
        assert canvas.sync().faults == 0
    assert site.grade_of(11) == 20
    canvas.set(LATENESS)
    with pytest.raises(UserError, match="charge for lateness"):
        canvas.sync()


@pytest.mark.parametrize(
    ("status", "points"),
    [({}, 16), ({"late_policy_status": "none"}, 20), ({"custom_grade_status_id": 4}, 20)],
)
def test_lateness_that_staff_waived_in_canvas_costs_nothing(canvas, status, points):
    canvas.set(LATENESS)
    canvas.site.due = START - timedelta(days=1.5)
    canvas.site.hand_in(11, GOOD)
    canvas.sync(dry_run=True)
    canvas.site.row(11).update(status)
    canvas.sync()
    assert canvas.site.grade_of(11) == points


def test_lateness_that_staff_set_in_canvas_counts_unless_an_extension_is_granted_here(canvas):
    canvas.set(LATENESS.replace("02-28", "03-02") + '[policy]\nrelease = "at-once"')
    for user in (11, 12):
        canvas.site.hand_in(user, GOOD)
    canvas.sync(dry_run=True)
    for user in (11, 12):
        canvas.site.row(user).update(late_policy_status="late", seconds_late_override=3 * 86_400)
    canvas.adjust("Bob", "--extend", "2030-03-05 12:00", "--reason", "ill")
    canvas.sync()
    assert (canvas.site.grade_of(11), canvas.site.grade_of(12)) == (14, 20)


def test_the_work_of_an_excused_student_is_not_even_pulled(canvas):
    canvas.site.hand_in(11, GOOD)
    canvas.site.row(11)["excused"] = True
    assert (canvas.sync().pulled, canvas.said) == (
        0,
        "Left alone, excused in Canvas (1): Ann [11].",
    )


def test_manual_posting_is_reported(canvas):
    canvas.site.settings["post_manually"] = True
    canvas.site.hand_in(11, GOOD)
    canvas.sync()
    assert "until you post the grades (1): Ann" in canvas.said


def test_a_module_that_canvas_renamed_gets_its_name_back(canvas):
    canvas.site.hand_in(11, {"work-1.py": RIGHT})
    canvas.sync()
    with canvas.book() as book:
        assert list(book.files(book.attempts_of("11")[0])) == ["work.py"]


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"grading_type": "pass_fail"}, "not graded in points"),
        ({"points_possible": None}, "not graded in points"),
        ({"moderated_grading": True}, "moderated"),
    ],
)
def test_an_assignment_that_takes_no_points_is_refused(canvas, settings, advice):
    canvas.site.settings |= settings
    with pytest.raises(UserError, match=advice):
        canvas.sync()
