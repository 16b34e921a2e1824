from contextlib import nullcontext

import pytest

from grader.delivery.sending import Target
from grader.gradebook import accept_changes
from grader.gradebook.erasure import erase
from grader.marking import close_for_many, decide, undo
from grader.results import Author, Review, msg
from grader.scoring import SetPoints
from grader.server.background import Changes
from grader.server.outbox import Outbox
from grader.server.roll import Roll
from grader.support.http import HostDown, RequestRefused
from tests.support.gradebooks import book, hand_in, result  # noqa: F401


class Lms(Target):
    """Gets every send, even one whose answer is then lost."""

    name = "lms"

    def __init__(self, gradebook):
        self.book, self.got, self.failure = gradebook, [], None
        self.restart()

    def restart(self):
        self.outbox = Outbox(self.book, Roll(self.book), Changes())
        self.outbox.add(self)
        self.outbox.may_send.set()

    def wants(self, grade):
        return grade.final

    def target(self, owed):
        self.score = owed.grade.score
        return nullcontext(self)

    def post(self, send, at):
        self.got.append((send.id, self.score))
        if self.failure:
            raise self.failure

    def step(self):
        """Gives the scores that arrive."""
        before = len(self.got)
        self.outbox.senders[0].step()
        return [score for _, score in self.got[before:]]

    def retry(self):
        self.outbox.retry_now()
        return self.step()

    @property
    def ids(self):
        return {id for id, _ in self.got}


@pytest.fixture
def lms(book):  # noqa: F811
    hand_in(book, "ann")
    return Lms(book)


def set_total(lms, points):
    decide(lms.book, "ann", [SetPoints(points)], by="staff", reason="appeal")


def test_a_grade_goes_once_even_across_a_restart(lms):
    assert lms.step() == [100]
    lms.restart()
    assert lms.retry() == []


def test_every_retry_has_the_same_id_even_across_a_restart_and_a_regrade(lms):
    lms.failure = OSError("the answer was lost")
    assert lms.step() == [100]
    assert "the answer was lost" in lms.outbox.waiting()[0].trouble
    lms.restart()
    [attempt] = lms.book.attempts_of("ann")
    lms.book.requeue([attempt])
    assert lms.retry() == [] and not lms.outbox.waiting()
    lms.book.reuse(lms.book.attempt(attempt.id), attempt.key, ())
    lms.failure = None
    assert lms.retry() == [100] and len(lms.ids) == 1


@pytest.mark.parametrize(
    "failure", [RequestRefused("gone", final=True), HostDown("slow", retry_after=600)]
)
def test_a_receiver_that_asks_for_peace_gets_it(lms, failure):
    lms.failure = failure
    assert lms.step() == [100] and lms.step() == []
    assert lms.retry() == [100]
    lms.restart()
    assert lms.step() == [] and lms.retry() == [100]


def test_a_grade_in_review_waits_until_it_is_settled(lms):
    hand_in(lms.book, "ann", content=b"2", outcome=result("sorts", reviews=[Review(msg("doubt"))]))
    assert lms.step() == []
    close_for_many(lms.book, None, by="staff")
    assert lms.step() == [40]


def test_a_delivered_grade_changes_with_a_new_attempt_or_once_staff_accept(lms):
    lms.step()
    hand_in(lms.book, "ann", content=b"2", outcome=result("sorts"))
    assert lms.step() == [40]
    set_total(lms, 55)
    assert lms.step() == [] and lms.outbox.changed == 1
    accept_changes(lms.book, "lms", by="staff")
    assert lms.step() == [55] and len(lms.ids) == 3


def test_the_receiver_ends_with_the_right_grade_when_answers_were_lost_meanwhile(lms):
    lms.step()
    lms.failure = OSError()
    set_total(lms, 55)
    accept_changes(lms.book, "lms", by="staff")
    assert lms.step() == [55]
    undo(lms.book, "ann", by="staff")
    assert lms.step() == [100]
    set_total(lms, 55)
    lms.failure = None
    assert lms.step() == [55] and len(lms.ids) == 4


def test_someone_who_was_forgotten_and_hands_in_again_gets_their_grade(lms):
    lms.step(), lms.step()
    erase(lms.book, Author("ann"))
    assert lms.step() == []
    lms.book.allow_again("ann")
    hand_in(lms.book, "ann", content=b"2", outcome=result("sorts"))
    assert lms.step() == [40]


def test_an_accepted_change_goes_after_someone_else_was_forgotten(lms):
    lms.step()
    hand_in(lms.book, "bo")
    lms.step()
    decide(lms.book, "bo", [SetPoints(1)], by="staff", reason="appeal")
    accept_changes(lms.book, "lms", by="staff")
    set_total(lms, 55)
    assert lms.step() == [1]
    erase(lms.book, Author("bo"))
    accept_changes(lms.book, "lms", by="staff")
    assert lms.step() == [55]
