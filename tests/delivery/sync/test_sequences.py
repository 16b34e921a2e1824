"""Random sequences of hand-ins, changes, teachers' grades and lost answers, on both systems."""

import random
from contextlib import suppress

import pytest

from grader.errors import GraderFault
from grader.gradebook import outgoing
from tests.support.assignments import RIGHT, SQUARES
from tests.support.moodle_site import MoodleSite
from tests.support.stand_ins import HANG_UP, as_json

TEACHERS = 3.33
"""No grade of ours has these points."""


@pytest.mark.parametrize("seed", range(2))
def test_the_lms_ends_with_the_teachers_grade_or_else_with_ours(course, seed):
    site, dice, marked = course.site, random.Random(seed), False
    student = site.id_of(11)

    def sync():
        with suppress(GraderFault):
            course.sync()
        site.mishaps.clear()
        assert not marked or site.grade_of(11) == TEACHERS

    def outage():
        site.on("", as_json({}, 503), times=6)

    site.hand_in(11, {"work.py": SQUARES})
    sync()
    for _ in range(12):
        action = dice.choice(["hand in", "change", "change", "mark", "wait"])
        if action == "hand in":
            site.hand_in(11, {"work.py": dice.choice([RIGHT, SQUARES])})
        elif action == "change":
            course.adjust(student, "--points", dice.choice("456"), "--reason", "appeal")
            course.adjust("--accept-changes")
        elif action == "mark":
            marked, cleared = not marked, -1 if isinstance(site, MoodleSite) else None
            site.mark(11, TEACHERS if marked else cleared)
            if not marked:  # a cleared grade is filled by the next thing that we send
                course.adjust(student, "--comment", f"Note {dice.random()}")
                course.adjust("--accept-changes")
        else:
            site.tick(minutes=10)
        if mishap := dice.choice([None, HANG_UP, outage, as_json({}, 400), as_json({}, 500)]):
            site.on(site.PUSH, mishap, after=mishap != as_json({}, 400) and dice.random() < 0.5)
        sync()

    sync()
    if "in review" in course.said:
        course.adjust(student, "--close", "all")
    course.adjust("--accept-changes")
    site.tick(hours=2)
    sync()
    pushes = len(site.pushes)
    with course.book() as book:
        [owed] = outgoing(book, "moodle" if isinstance(site, MoodleSite) else "canvas", [student])
    assert site.grade_of(11) == (TEACHERS if marked else owed.grade.score * 2), course.said
    sync()
    assert len(site.pushes) == pushes
