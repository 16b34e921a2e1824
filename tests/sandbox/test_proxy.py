import pickle

import msgspec
import numpy as np
import pytest

from grader.errors import GraderFault
from grader.results import Raised
from grader.sandbox import Remote, Stopped, StudentError, read
from tests.support.sandboxes import run, session_of

SOURCE = """
    class Base:
        def inherited(self):
            return "base"
    class Box(Base):
        def __init__(self, size=1):
            self.size, self._secret = size, 7
        def times(self, x):
            return self.size * x
        def fail(self):
            return np.ones(2) @ np.ones(3)
        def die(self):
            os._exit(0)
        @property
        def fixed(self):
            return 1
        def __eq__(self, other):
            return True
        def __len__(self):
            return 3
        def __getitem__(self, index):
            return [10, 20, 30][index]
    def boxes():
        return {"all": [Box(1), Box(2)]}
    def same(thing):
        return thing
    def shadowed():
        box = Box()
        box.times, box.held = 5, same
        return box
"""


@pytest.fixture
def session(local):
    with session_of(local, SOURCE) as session:
        yield session


def test_objects_are_built_called_read_and_set(session):
    box = session.student.Box(size=2)
    box.size = np.array([1.0, 2.0])
    assert box.times(3).tolist() == [3, 6]
    assert (box._secret, len(box), box[1], box[1:], list(box)) == (7, 3, 20, [20, 30], [10, 20, 30])


def test_setting_attributes_and_calling_a_method_take_one_round_trip(session):
    box = session.student.Box()
    before = session.round_trips
    box.size = 2
    box.other = 3
    assert box.times(4) == 8
    assert box.inherited() == "base"
    assert session.student.Box()
    assert session.round_trips == before + 3


def test_read_takes_one_round_trip_for_many_objects(session):
    boxes = session.student.boxes()["all"]
    before = session.round_trips
    assert read(boxes, "size", "absent", default=None) == [(1, None), (2, None)]
    assert session.round_trips == before + 1


@pytest.mark.parametrize("given", [None, 3, [{"size": 1}], np.ones(2)])
def test_reading_what_is_no_object_is_the_students_error(given):
    with pytest.raises(StudentError):
        read(given, "size")


def test_an_attribute_is_set_to_the_value_of_that_moment(session):
    box, size = session.student.Box(), np.ones(1)
    box.size = size
    size += 1
    assert box.size == 1


def test_a_failed_assignment_is_not_blamed_on_the_next_check(session):
    box = session.student.Box()
    box.fixed = 2
    with pytest.raises(StudentError, match="setter"):
        box.times(1)
    box.fixed = 2
    session.next_check()
    assert box.times(1) == 1


def test_a_students_eq_has_no_say(session):
    box = session.student.Box()
    assert box != session.student.Box()
    assert box != 0.5
    assert box == session.student.same(box)
    assert np.asarray(box).shape == ()


def test_hasattr_works_and_a_missing_name_is_the_students_error(session):
    box = session.student.Box()
    assert (hasattr(box, "size"), hasattr(box, "absent")) == (True, False)
    with pytest.raises(StudentError, match="NameError"):
        session.student["Absent"]


def test_an_exception_is_placed_in_the_students_own_file(session):
    with pytest.raises(StudentError) as error:
        session.student.Box().fail()
    assert msgspec.structs.replace(error.value.raised, text="") == Raised(
        "ValueError", "", "student.py", 12, "fail", "return np.ones(2) @ np.ones(3)"
    )


def test_an_exception_that_cannot_be_printed_is_still_reported(local):
    with pytest.raises(StudentError, match="Odd"):
        run(local, "raise type('Odd', (BaseException,), {'__str__': lambda self: 1 / 0})()")


def test_objects_die_with_their_process_and_names_do_not(session):
    make = session.student.Box
    box = make()
    with pytest.raises(Stopped):
        box.die()
    assert isinstance(make(), Remote)
    with pytest.raises(Stopped, match="stale"):
        box.times(1)


def test_one_students_object_cannot_be_used_for_the_next(local):
    with session_of(local, SOURCE) as first:
        make = first.student.Box
    with session_of(local, SOURCE) as second:
        with pytest.raises(GraderFault):
            make()
        with pytest.raises(TypeError):
            second.student.same(make)


def test_sending_what_is_not_data_is_the_authors_error(session):
    with pytest.raises(TypeError, match="Only data"):
        session.student.same(object())


def test_large_arrays_cross_both_ways(sandbox):
    array = np.random.default_rng(0).normal(size=200_000)
    np.testing.assert_array_equal(run(sandbox, "return -args[0]", array), -array)


def test_files_are_in_the_working_folder_and_bad_names_are_left_out(sandbox):
    files = {"a/é.txt": b"1", "x" * 300: b"", "../out": b"", "a/é.txt/b": b"", "z": b"2"}
    body = "return sorted(os.listdir()), open('a/é.txt').read(), os.path.exists('../out')"
    assert run(sandbox, body, files=files) == (["a", "z"], "1", False)


def test_an_environment_can_be_sent_to_a_worker(sandbox):
    assert pickle.loads(pickle.dumps(sandbox.environment)) == sandbox.environment


def test_what_an_object_holds_comes_before_its_class_s_method(session):
    box = session.student.shadowed()
    assert (box.times, box.held(3), box.inherited()) == (5, 3, "base")
