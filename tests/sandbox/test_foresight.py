"""Attributes that come ahead save round trips, and are always what asking would have given."""

from itertools import product
from unittest import mock

import numpy as np
import pytest

from grader.sandbox import Remote, Stopped, StudentError
from grader.sandbox.foresight import Foresight
from tests.support.sandboxes import session_of

SOURCE = """
    class Plain:
        def __init__(self):
            self.w, self.parts = np.zeros(2), []
        def step(self):
            for each in [self, *self.parts]:
                each.w += 1
        def grow(self):
            self.parts.append(type(self)())
        def swell(self):
            self.w = np.ones(5_000_000)
        def lose(self):
            del self.w
        @property
        def touched(self):
            self.step()
    class Counting(Plain):
        reads = 0
        @property
        def w(self):
            self.reads += 1
            return np.array([float(self.reads)])
        @w.setter
        def w(self, value):
            vars(self)["w"] = value
    class Hooked(Plain):
        def __getattribute__(self, name):
            return -vars(self)["w"] if name == "w" else super().__getattribute__(name)
    class Lazy(Plain):
        def __getattr__(self, name):
            self.w = np.random.rand(2)
            return self.w
    class Listed(Plain, list):
        pass
"""
CALLS = ["step", "grow", "lose", "new"]
READS = ["w", "parts", "touched", "each", "assign", "next check"]
SCRIPT = [
    *(
        action
        for call, *reads in product(CALLS, READS, READS)
        for action in ("new", "grow", "step", *(call, *reads, "w") * 2)
    ),
    *("new", "swell", "w", "new", "swell", "w"),
    *("new", "step", "w", "step", "fresh", "w"),
]


def shown(value):
    if isinstance(value, np.ndarray):
        value += 100  # the copy is the check's own
        return value.tolist()
    return [*map(shown, value)] if isinstance(value, list) else repr(value)


def played(sandbox, kind):
    seen = []
    with session_of(sandbox, SOURCE) as session:
        thing = session.student[kind]()
        for action in SCRIPT:
            try:
                if action == "new":
                    thing = session.student[kind]()
                elif action == "next check":
                    session.next_check()
                elif action == "fresh":
                    session.fresh()
                elif action == "assign":
                    thing.w = np.full(2, 7.0)
                elif action == "each":
                    seen.append([shown(part.w) for part in thing.parts])
                else:
                    value = getattr(thing, action)
                    seen.append(shown(value() if isinstance(value, Remote) else value))
            except StudentError as error:
                seen.append(error.raised)
            except Stopped as stopped:
                seen.append(stopped.message)
    return seen


@pytest.mark.parametrize("kind", ["Plain", "Counting", "Hooked", "Lazy", "Listed"])
def test_a_check_sees_the_same_as_if_it_asked_for_each_attribute(local, kind):
    ahead = played(local, kind)
    with mock.patch.object(Foresight, "calling", return_value=[]):
        assert ahead == played(local, kind)


def test_what_was_read_after_a_call_comes_with_the_next_one(local):
    trips = []
    with session_of(local, SOURCE) as session:
        thing = session.student.Plain()
        thing.grow()
        for count in (1, 2):
            before = session.round_trips
            thing.step()
            assert [thing.w[0], thing.parts[0].w[0]] == [count, count]
            trips.append(session.round_trips - before)
    assert trips == [4, 1]


@pytest.mark.parametrize("reply", ["None", "[]", "[1, 2]", "[1, [], 'w', 1]", "[1, 0, [], 1]"])
def test_a_forged_reply_is_the_students_failure(local, reply):
    forging = f"""
    def forge():
        sys.modules["grader_guest.child"].Child.do_foresee = lambda *_: {reply}
    """
    with session_of(local, SOURCE + forging) as session:
        thing = session.student.Plain()
        session.student.forge()
        thing.step()
        assert thing.w[0] == 1
        with pytest.raises(Stopped, match="garbled"):
            thing.step()
