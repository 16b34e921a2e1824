import json
from collections import OrderedDict, deque, namedtuple
from contextlib import suppress

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.messages import Wording
from grader.sandbox import Stopped
from grader.sandbox.guest import channel
from grader.sandbox.guest.channel import ChannelError, TooLarge, decode, encode
from grader.sandbox.guest.frames import FAILURE, LENGTH, VALUE, Frame, FrameKind
from grader.sandbox.replies import interpret
from grader.settings.sandbox import SandboxSettings

keys = st.none() | st.booleans() | st.integers() | st.text() | st.binary()
values = st.recursive(
    keys | st.floats() | st.complex_numbers(),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(keys, inner),
)
WORDS = ["array", "tuple", "ref", "dict", "set", "bytes", "complex", "<f8", "|O", "|b1", "\ud800"]
WORDS += ["raised", "stopped", "halted", "memory", "exit"]
documents = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([*WORDS, 0, 1, 2]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(WORDS), inner),
)


def crossed(value):
    return decode(encode(value, lambda thing: type(thing).__name__), lambda name: f"<{name}>")


def packet(document, blobs=b""):
    text = document if isinstance(document, str) else json.dumps(document)
    text = text.encode(errors="surrogatepass")
    return LENGTH.pack(len(text)) + text + blobs


@given(values)
def test_plain_data_crosses_unchanged(value):
    assert repr(crossed(value)) == repr(value)


@given(
    arrays.arrays(
        st.sampled_from(list(channel.DTYPES)), arrays.array_shapes(min_dims=0, min_side=0)
    )
)
def test_numeric_arrays_cross_unchanged_and_writable(array):
    copy = crossed(array.T)
    np.testing.assert_array_equal(copy, array.T, strict=True)
    assert copy.flags.writeable


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.float32(0.5), 0.5),
        (np.longdouble(0.5), 0.5),
        (np.int8(3), 3),
        (np.True_, True),
        (np.str_("a"), "a"),
        (2**200, 2**200),
        (2**2000, "<int>"),
        ("a\ud800", "a?"),
        (namedtuple("Pair", "a b")(1, 2), (1, 2)),
        (OrderedDict(a=1), {"a": 1}),
        (deque([1]), [1]),
        (range(2), [0, 1]),
        ({1}, frozenset({1})),
        (np.array(["a", "b"]), ["a", "b"]),
        (np.array([[1], [2, 3]], dtype=object), [[1], [2, 3]]),
        (np.array([2**70]), [2**70]),
        (np.array([None]), [None]),
        ([print], ["<builtin_function_or_method>"]),
        (type("Network", (list,), {})(), "<Network>"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_other_values_arrive_as_the_nearest_plain_one(value, expected):
    assert repr(crossed(value)) == repr(expected)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("dtype", [float, np.longdouble, ">f8", object])
@pytest.mark.parametrize("kind", [np.array, np.matrix, np.ma.array])
def test_every_kind_of_array_arrives_as_a_plain_one(kind, dtype):
    copy = crossed(kind([[1.5, 2.0]], dtype=dtype))
    assert (type(copy), copy.dtype, copy.tolist()) == (np.ndarray, float, [[1.5, 2.0]])


def test_masked_values_arrive_as_nan():
    np.testing.assert_array_equal(crossed(np.ma.array([1, 2], mask=[0, 1])), [1, np.nan])


def test_pandas_objects_arrive_as_arrays():
    pandas = pytest.importorskip("pandas")
    assert crossed(pandas.DataFrame({"a": [1.0], "b": [2]})).tolist() == [[1, 2]]
    assert crossed(pandas.Series([1, 2])).tolist() == [1, 2]


def test_a_value_that_holds_itself_or_has_too_many_items_is_refused():
    loop = []
    loop.append(loop)
    for value in (loop, range(10**12), [[0] * 1000] * 1001):
        with pytest.raises(TooLarge):
            encode(value, str)


@pytest.mark.parametrize(
    "data",
    [
        b"",
        packet("[" * 100_000 + "]" * 100_000),
        packet("[" * 50 + "]" * 50),
        packet("[" + "[]," * 2_000_000 + "0]"),
        packet("9" * 400),
        packet("9" * 100_000),
        packet({"array": ["|O", 1]}, bytes(8)),
        packet({"array": ["<U1", 1]}, bytes(4)),
        packet({"array": ["<f8", -1]}, bytes(8)),
        packet({"array": ["<f8", 10**12]}, bytes(8)),
        packet({"array": ["<f8", 10**12, 0]}),
        packet([{"array": ["<f8", 10**5, 0]}] * 11),
        packet({"dict": [[], 1]}),
        packet({"set": [n * (2**61 - 1) for n in range(1000)]}),
        packet({"pickle": "x"}),
        packet(1, b"left over"),
    ],
    ids=lambda data: repr(data[4:30]),
)
def test_a_hostile_packet_is_refused(data):
    with pytest.raises(ChannelError):
        decode(data, str)


@settings(max_examples=300)
@given(values, st.data())
def test_a_damaged_packet_gives_plain_data_or_a_channel_error(value, data):
    damaged = bytearray(encode([value, np.arange(3.0)], str))
    damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    with suppress(ChannelError):
        value = decode(bytes(damaged), str)
        assert repr(crossed(value)) == repr(value)


@pytest.mark.parametrize("kind", [FrameKind.REPLY, FrameKind.CPU])
@pytest.mark.parametrize("rest", [[None], [None, None]])
@pytest.mark.parametrize("size", [0, 2])
def test_a_failure_that_starts_with_an_array_is_the_students_failure(kind, rest, size):
    body = FAILURE + encode([np.ones(size), *rest], str)
    reply = interpret(Frame(kind, body), str, 1.0, SandboxSettings())
    assert reply.lost and isinstance(reply.failure, Stopped)


@settings(max_examples=400)
@given(
    st.sampled_from([FrameKind.REPLY, FrameKind.CPU]),
    st.sampled_from([VALUE, FAILURE, b""]),
    documents | st.tuples(st.sampled_from(WORDS[-5:]), documents, documents),
    st.sampled_from([b"", bytes(8)]),
)
def test_any_reply_is_a_value_or_a_failure_that_can_be_stored_and_worded(kind, mark, said, blobs):
    reply = interpret(Frame(kind, mark + packet(said, blobs)), str, 1.0, SandboxSettings())
    if isinstance(reply.failure, Stopped):
        assert msgspec.msgpack.encode(reply.failure.message)
        assert "{" not in Wording("fr")(reply.failure.message)
    elif reply.failure:
        assert msgspec.msgpack.encode(reply.failure.raised)
    else:
        assert (kind, mark) == (FrameKind.REPLY, VALUE)
