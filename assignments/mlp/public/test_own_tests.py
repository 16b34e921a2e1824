"""Lists the student's unit tests. Whether they catch anything is for the hidden checks."""

from grader.judge import Note, check, fail, msg, show
from grader.loading import find_tests


@check(part="tests", points=0, fr="Le rendu contient des tests unitaires.")
def test_own_tests_found(hand_in):
    """The hand-in has unit tests."""
    labels = [test.label for test in find_tests(hand_in.program)]
    if not labels:
        fail(msg("own-tests.none"))
    show(Note(msg("own-tests.found", count=len(labels), tests=labels[:20])))
