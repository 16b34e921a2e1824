"""Lists the student's unit tests. The self-check also runs them, as the hidden checks will."""

from assignment.lab.own_tests import FAULTS, testable, trial_of

from grader.judge import Note, check, fail, msg, show
from grader.loading import find_tests, unread_comparison


def show_trial(hand_in):
    trial = trial_of(hand_in)
    passed, failed = len(trial.passed), len(trial.failed)
    show(Note(msg("at-home.tests-pass", passed=passed, failed=failed), ok=not failed))
    for remark in trial.remarks[:5]:
        show(Note(remark, ok=False if failed else None))
    for fault in FAULTS:
        what = msg(f"at-home.fault.{fault}")
        if test := trial.caught.get(fault):
            show(Note(msg("at-home.caught", fault=what, test=test.label), ok=True))
        else:
            show(Note(msg("at-home.missed", fault=what), ok=False))
    missed = [fault for fault in testable(hand_in) if fault not in trial.caught]
    if missed and not failed:  # a test that fails comes before one that is lacking
        show(Note(msg(f"own-tests.{missed[0]}")))


@check(part="tests", points=0, fr="Le rendu contient des tests unitaires.")
def test_own_tests_found(hand_in):
    """The hand-in has unit tests."""
    labels = [test.label for test in find_tests(hand_in.program)]
    if not labels:
        place = unread_comparison(hand_in.program)
        fail(msg("loading.test-unheard", test=place) if place else msg("own-tests.none"))
    if hand_in.self_check:
        show_trial(hand_in)
    else:
        show(Note(msg("own-tests.found", count=len(labels), tests=labels[:20])))
