from datetime import timedelta

import pytest

from grader.errors import GraderFault, UserError
from tests.support.assignments import RIGHT, SQUARES
from tests.support.moodle_site import failure
from tests.support.stand_ins import HANG_UP, START, Site, as_json, redirect

GOOD, POOR = {"work.py": RIGHT}, {"work.py": SQUARES}


def test_a_draft_is_left_alone(moodle):
    moodle.site.hand_in(11, GOOD, status="draft")
    assert moodle.sync().pulled == 0
    assert "Drafts, left alone (1): Ann" in moodle.said


def test_someone_whose_submission_was_removed_is_listed(moodle):
    moodle.site.hand_in(11, GOOD)
    moodle.sync(dry_run=True)
    moodle.site.hand_in(11, {}, status="new")
    assert moodle.sync().sent == []
    assert "no longer has their hand-in (1): Ann" in moodle.said


def test_a_reopened_attempt_gets_its_own_grade(moodle):
    site = moodle.site
    site.hand_in(11, POOR)
    site.attempts, site.pass_mark = 3, 15
    assert moodle.sync(rounds=2).faults == 0
    assert (site.grade_of(11), site.rows[11, 0]["status"], moodle.said) == (12, "reopened", "")
    site.hand_in(11, GOOD)
    moodle.sync()
    assert [push.form["attemptnumber"] for push in site.pushes] == ["0", "1"]
    assert site.grade_of(11) == 20


@pytest.mark.parametrize("next_attempt", ["empty", "a draft"])
def test_work_that_was_reopened_before_its_grade_came_is_graded_and_listed(moodle, next_attempt):
    site = moodle.site
    site.hand_in(11, POOR)
    site.reopen(11)
    if next_attempt == "a draft":
        site.hand_in(11, GOOD, status="draft")
    for _ in range(2):
        moodle.sync()
        assert "enter the grade there by hand (1): Ann" in moodle.said
    assert (site.records[11, 0]["grade"], len(site.pushes)) == (12, 1)
    site.hand_in(11, GOOD)
    moodle.sync()
    assert (site.grade_of(11), moodle.said) == (20, "")


def test_a_change_to_a_grade_that_reopened_its_attempt_opens_no_other(moodle):
    site = moodle.site
    site.attempts, site.reopening = -1, "automatic"
    site.hand_in(11, POOR)
    moodle.sync()
    moodle.adjust("Ann", "--points", "5", "--reason", "copied")
    moodle.adjust("--accept-changes")
    moodle.sync()
    assert (site.records[11, 0]["grade"], site.rows[11, 0]["attemptnumber"]) == (10, 1)
    assert "by hand (1): Ann" in moodle.said


@pytest.mark.parametrize(
    ("reopening", "attempts", "sent"),
    [("automatic", 3, 0), ("automatic", 1, 1), ("untilpass", 3, 1)],
)
def test_public_results_never_use_up_an_attempt(moodle, reopening, attempts, sent):
    site = moodle.site
    site.attempts, site.reopening, site.pass_mark = attempts, reopening, 15
    site.due = START + timedelta(days=1)
    site.hand_in(11, POOR)
    assert len(moodle.sync().sent) == sent
    assert site.rows[11, 0]["status"] == "submitted"
    assert sent or "open the next (1): Ann" in moodle.said
    site.tick(days=2)
    moodle.sync()
    assert site.grade_of(11) == 12


@pytest.mark.parametrize("mishap", [None, HANG_UP])
@pytest.mark.parametrize("reopening", ["automatic", "untilpass"])
def test_a_grade_that_reopens_a_group_reaches_every_member(moodle, reopening, mishap):
    site = moodle.site
    site.attempts, site.reopening, site.pass_mark = 3, reopening, 15
    site.teams, site.groups = True, {11: 5, 12: 5, 13: 5}
    site.hand_in(11, POOR)
    site.on(site.PUSH, mishap, after=True, times=bool(mishap))
    moodle.sync()
    assert (moodle.sync().faults, moodle.said) == (0, "")
    assert [site.grade_of(user) for user in site.names] == [12, 12, 12]
    assert site.rows[0, 5]["attemptnumber"] == 1
    references = {site.feedback_of(user)[0][0] for user in site.names}
    assert len(references) == 3 and all(site.feedback_of(user)[0][1] for user in site.names)


@pytest.mark.parametrize("cause", ["own points", "a person's comment"])
def test_a_group_that_one_grade_would_reopen_waits_while_its_members_differ(moodle, cause):
    site = moodle.site
    site.attempts, site.reopening, site.teams, site.groups = 3, "automatic", True, {11: 5, 12: 5}
    site.hand_in(11, POOR)
    moodle.sync(dry_run=True)
    if cause == "own points":
        moodle.adjust("Bob", "--points", "5", "--reason", "absent", "--alone")
    else:
        site.mark(12, comment="See me.")
    moodle.sync()
    assert site.pushes == [] and "grant attempts manually" in moodle.said
    site.reopening = "manual"
    moodle.sync()
    assert site.grade_of(11) == 12


def test_an_earlier_attempts_grade_is_not_put_on_a_later_one(moodle):
    site = moodle.site
    moodle.set('[policy]\nkeep = "best"')
    site.hand_in(11, GOOD)
    moodle.sync(dry_run=True)
    site.reopen(11)
    site.hand_in(11, POOR)
    moodle.sync()
    assert site.pushes == [] and "enter it by hand" in moodle.said


def test_lateness_is_not_charged_on_top_of_moodles_grade_penalties(moodle):
    site = moodle.site
    site.due, site.penalties = START, True
    site.hand_in(11, GOOD)
    moodle.set('[lateness]\ndue = 2030-02-28T00:00:00Z\ntimezone = "UTC"\npercent_per_day = 10\n')
    with pytest.raises(UserError, match="charge for lateness"):
        moodle.sync()
    assert site.pushes == []


def test_a_grade_dropped_in_silence_is_found_out_and_tried_once_a_run(moodle):
    site = moodle.site
    site.hand_in(11, GOOD)
    site.overridden.add(11)
    report = moodle.sync(rounds=3)
    assert (report.sent, report.faults, len(site.pushes)) == ([], 1, 1)
    assert "locked or overridden" in moodle.said
    site.overridden.clear()
    moodle.sync()
    assert site.grade_of(11) == 20


def test_a_grade_typed_in_moodles_gradebook_is_left_alone(moodle):
    moodle.site.hand_in(11, GOOD)
    moodle.site.gradebook[11] = 15
    moodle.sync()
    assert moodle.site.pushes == [] and "Moodle's gradebook" in moodle.said


@pytest.mark.parametrize("workflow", [False, True])
def test_a_persons_comment_is_not_erased(moodle, workflow):
    site = moodle.site
    site.workflow = workflow
    site.hand_in(11, GOOD)
    site.mark(11, comment="See me.")
    moodle.sync()
    assert site.feedback_of(11) == [("See me.", "")]


def test_clearing_grade_and_comment_hands_a_student_back(moodle):
    site = moodle.site
    site.hand_in(11, GOOD)
    site.mark(11, 3, "Hm.")
    site.mark(11, -1, "")
    moodle.sync()
    assert site.grade_of(11) == 20


def test_our_grade_that_a_teacher_cleared_is_blank_though_our_feedback_remains(moodle):
    site = moodle.site
    site.hand_in(11, POOR)
    moodle.sync()
    site.mark(11, -1)
    site.hand_in(11, GOOD)
    moodle.sync()
    assert site.grade_of(11) == 20


@pytest.mark.parametrize("touched", [None, "points", "before", "after", "file"])
def test_a_released_grade_is_ours_while_its_points_and_feedback_are(moodle, touched):
    site = moodle.site
    site.workflow = True
    site.hand_in(11, POOR)
    moodle.sync()
    site.release(11)
    ours = site.records[11, 0]["comment"]
    if touched == "points":
        site.mark(11, 13)
    elif touched == "file":
        site.records[11, 0]["files"]["notes.pdf"] = b""
    elif touched:
        site.mark(11, comment=f"<p>Good.</p>{ours}" if touched == "before" else f"{ours}Good.")
    site.hand_in(11, GOOD)
    moodle.sync()
    assert (site.grade_of(11) == 20, "a person graded" in moodle.said) == (
        not touched,
        bool(touched),
    )


def test_a_workflow_is_left_for_staff_to_release(moodle):
    site = moodle.site
    site.workflow = True
    site.states |= {12: "released", 13: "inmarking"}
    for user in site.names:
        site.hand_in(user, POOR)
    assert moodle.sync().faults == 0
    assert site.states == {11: "readyforreview", 12: "released", 13: "inmarking"}
    assert [site.grade_of(user) for user in site.names] == [None, 12, None]
    assert "marking workflow (1): Ann" in moodle.said and "is marking it" in moodle.said
    site.hand_in(11, GOOD)
    moodle.sync()
    assert site.records[11, 0]["grade"] == 20


def test_a_partner_whose_grade_moodle_will_not_show_is_left_alone(moodle):
    site = moodle.site
    site.workflow, site.teams, site.groups = True, True, {11: 5, 12: 5}
    site.hand_in(11, GOOD)
    site.mark(12, 3)
    site.gradebook.clear()
    moodle.sync()
    assert (site.records[11, 0]["grade"], site.records[12, 0]["grade"]) == (20, 3)


def test_blind_marking_is_reported(moodle):
    site = moodle.site
    site.blind = True
    site.hand_in(11, GOOD)
    assert moodle.sync().sent == ["Participant 911 [user-11]: 20/20"]
    assert "until identities are revealed" in moodle.said


def test_work_without_a_group_is_credited_only_to_those_whom_staff_name(moodle):
    site = moodle.site
    site.teams = True
    site.hand_in(11, GOOD)
    moodle.sync()
    assert site.pushes == [] and "in review (3): Ann" in moodle.said
    moodle.adjust("--close", "all")
    moodle.adjust("Ann", "--close", "all")
    moodle.sync()
    assert [site.grade_of(user) for user in site.names] == [20, None, None]


def test_someone_who_joins_a_group_shares_its_grade(moodle):
    site = moodle.site
    moodle.set("[policy]\nattempts = 1")
    site.teams, site.groups = True, {11: 5}
    site.hand_in(11, GOOD)
    moodle.sync()
    site.groups[12] = 5
    moodle.sync()
    assert (site.grade_of(11), site.grade_of(12)) == (20, 20)


def test_an_override_of_the_due_date_holds_the_grade_back(moodle):
    site = moodle.site
    site.due = START - timedelta(days=1)
    site.hand_in(11, GOOD)
    moodle.sync(dry_run=True)
    site.overrides[11] = START + timedelta(days=1)
    assert moodle.sync().sent == ["Ann [user-11]: public results"]


@pytest.mark.parametrize("types", [(), ("comments",), ("file",)])
def test_the_grade_goes_whatever_feedback_is_turned_on(moodle, types):
    site = moodle.site
    site.feedback_types = types
    for files in (POOR, GOOD):
        site.hand_in(11, files)
        assert moodle.sync().faults == 0
    assert site.grade_of(11) == 20
    assert ("turn on feedback files" in moodle.said) == ("file" not in types)


@pytest.mark.parametrize(
    ("setting", "value", "advice"),
    [
        ("rubric", True, "simple direct grading"),
        ("maximum", -3, "not graded in points"),
        ("may_grade", False, "teacher's role"),
        ("forbidden", ("mod_assign_get_submissions",), "refuses mod_assign_get_submissions"),
        ("may_use_rest", False, "webservice/rest:use"),
        ("forbidden", ("download",), "refuses file downloads"),
        ("forbidden", ("upload",), "refuses file uploads"),
    ],
)
def test_what_cannot_work_is_refused_with_its_remedy(moodle, setting, value, advice):
    setattr(moodle.site, setting, value)
    moodle.site.hand_in(11, GOOD)
    with pytest.raises(UserError, match=advice):
        moodle.sync()
    assert moodle.site.pushes == []


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (failure("sitemaintenance", "Back soon"), "Back soon"),
        ((200, {"Content-Type": "text/html"}, b"<html>Log in"), "login page"),
    ],
)
def test_an_error_with_status_200_is_not_an_empty_class(moodle, answer, cause):
    moodle.site.on(moodle.site.LIST, answer)
    with pytest.raises(GraderFault, match=cause):
        moodle.sync()


def test_a_filter_on_the_teachers_grading_table_is_named(moodle):
    moodle.site.hand_in(11, GOOD)
    moodle.site.on("get_participant", failure("userisfilteredout"))
    with pytest.raises(UserError, match="grading table"):
        moodle.sync()


def test_a_page_that_moodle_refuses_keeps_the_grade_back(moodle):
    site = moodle.site
    site.hand_in(11, GOOD)
    site.on(site.UPLOAD, as_json([{"error": "Too large", "errortype": "fileoversized"}]))
    assert moodle.sync().faults == 1
    assert site.pushes == [] and "Too large" in moodle.said


def test_the_token_follows_no_link_or_redirection_to_another_host(moodle):
    site = moodle.site
    with Site() as other:
        site.hand_in(11, GOOD)
        site.hand_in(12, GOOD)
        site.rows[11, 0]["plugins"][0]["fileareas"][0]["files"][0]["fileurl"] = other.url
        site.on(site.DOWNLOAD, redirect(f"{other.url}/stored", 307))
        other.on("/stored", (200, {}, RIGHT.encode()))
        moodle.sync()
        assert (site.grade_of(11), site.grade_of(12)) == (None, 20)
        site.on("server.php", redirect(other.url, 307))
        with pytest.raises(GraderFault, match="redirects to"):
            moodle.sync()
    [request] = other.requests
    assert site.token not in request
    assert not any(site.token in str(request.query) for request in site.requests)
