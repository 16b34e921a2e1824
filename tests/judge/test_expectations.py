import tracemalloc

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from grader.judge import close, expect, numbers
from grader.judge.verdicts import Failure
from grader.messages import Wording

finite = arrays(float, array_shapes(min_dims=0, max_side=7), elements=st.floats(-1e6, 1e6))
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.complex_numbers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=8,
) | arrays(st.sampled_from([float, int, bool, complex]), array_shapes(min_dims=0, min_side=0))


@given(finite)
def test_single_precision_is_close(values):
    assert close(values.astype(np.float32), values)


@given(finite, st.data(), st.sampled_from([np.nan, np.inf, 1e7]))
def test_one_bad_cell_fails_and_is_the_one_shown(values, data, bad):
    got = values.copy()
    got.flat[data.draw(st.integers(0, got.size - 1))] = bad
    with pytest.raises(Failure) as caught:
        expect(got).close_to(values)
    mismatch = caught.value.mismatch
    row, column = mismatch.cell
    np.testing.assert_equal(mismatch.got.rows[row][column], bad)


@given(anything)
@example([1.0, []])
def test_whatever_a_student_returns_gives_a_failure_and_no_other_error(value):
    wanted = np.array([[123.25, -7.5]])
    for comparison in (
        lambda: expect(value).close_to(wanted),
        lambda: expect(value).equals(wanted),
        lambda: expect(value).equals({"key": ["unlikely", 2]}),
        lambda: expect(value).equals(np.float64(123.25)),
        lambda: expect(value).at_least(np.inf),
        lambda: numbers(value, shape=(99, 99)),
    ):
        with pytest.raises(Failure):
            comparison()


def test_nan_is_not_even_close_to_nan():
    assert not close(np.nan, np.nan)
    assert not close(1.0, np.inf)


def test_a_shape_is_not_broadcast():
    with pytest.raises(Failure) as caught:
        expect(np.ones(3)).close_to(np.ones((3, 1)))
    assert caught.value.message.args["got"] == "(3,)"


def test_the_tolerance_is_a_share_of_the_largest_expected_value():
    assert close([1000.0, 0.9], [1000.0, 0.0])
    assert not close([1000.0, 1.1], [1000.0, 0.0])


@pytest.mark.parametrize(
    "value",
    [
        ["x" * 5000] + [""] * 5000,
        [b"x" * 20_000] + [b""] * 5000,
        {"sides": np.zeros((2,) * 20, "i1")},
        {"arrays": [np.zeros(2)] * 20_000},
    ],
    ids=["texts", "bytes", "sides", "arrays"],
)
def test_a_small_reply_cannot_take_much_of_the_judges_memory(value):
    tracemalloc.start()
    try:
        with pytest.raises(Failure):
            expect(value).close_to(1)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


def test_several_results_are_compared_one_by_one():
    expected = np.eye(2), {"labels": [0, 1, 1], "by": "means"}
    expect([np.eye(2) + 1e-9, {"by": "means", "labels": np.array([0, 1, 1])}]).close_to(expected)
    for wrong in (None, np.eye(2), (np.eye(2),), (np.eye(2), {"labels": [0, 1, 1]})):
        with pytest.raises(Failure):
            expect(wrong).close_to(expected)
    with pytest.raises(Failure) as caught:
        expect((np.eye(2), {"labels": [0, 0, 1], "by": "means"}), "f(X)").close_to(expected)
    assert Wording("en")(caught.value.quantity) == "`f(X)`, at `[1]`, at `['labels']`"
