import math
import re

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.feedback import plots, student_page
from tests.support.feedback import RUBRIC, curve, failed, graded, result, surface


def points(path):
    return [(float(x), float(y)) for x, y in re.findall(r"([^M ,]+),([^M ,]+)", path)]


def inside(path):
    return all(0 <= x <= plots.WIDTH and 0 <= y <= plots.HEIGHT for x, y in points(path))


def page_with(exhibit):
    return student_page(RUBRIC, graded(result(failed("learns", exhibits=(exhibit,)))))


def test_a_surface_is_drawn_with_y_going_up():
    drawing = plots.surface(surface(lambda x, y: y))
    assert {y for _, y in points(drawing.line)} == {plots.HEIGHT / 2}
    assert max(y for _, y in points(drawing.above[0])) == plots.HEIGHT / 2
    assert min(y for _, y in points(drawing.below[0])) == plots.HEIGHT / 2


def test_a_constant_surface_fills_the_plot_with_one_colour():
    drawing = plots.surface(surface(lambda x, y: 1.0))
    corners = {(x, y) for x in (0, plots.WIDTH) for y in (0, plots.HEIGHT)}
    assert set(points(drawing.above[-1])) == corners
    assert not any(drawing.below)


def test_a_loss_that_becomes_nan_stops_where_it_did_and_says_so():
    exhibit = curve([0.3, 0.2, 0.1, math.nan, math.inf])
    assert points(plots.curve(exhibit).line)[-1][0] == plots.WIDTH / 2
    assert "NaN or infinite are left out" in page_with(exhibit)


def test_a_long_curve_is_thinned_but_keeps_its_end():
    drawn = points(plots.curve(curve([1.0] * 50_000 + [0.0])).line)
    assert len(drawn) <= plots.MOST_POINTS + 1
    assert drawn[-1] == (plots.WIDTH, plots.HEIGHT)


def test_a_plot_with_nothing_to_draw_says_so():
    for exhibit in (curve([]), surface(lambda x, y: math.nan), replace(surface(), grid=())):
        assert "no finite value to draw" in page_with(exhibit)


@given(st.lists(st.floats(), max_size=12))
def test_any_curve_stays_inside_its_axes(ys):
    if drawing := plots.curve(curve(ys)):
        assert inside(drawing.line)
        assert 1 <= len(drawing.y.ticks) <= 8
    assert "<figure" in page_with(curve(ys))


@given(st.lists(st.tuples(*[st.floats() | st.floats(0, 1)] * 3), max_size=4))
def test_any_surface_stays_inside_its_axes(grid):
    exhibit = replace(surface(), grid=tuple(grid))
    if drawing := plots.surface(exhibit):
        assert all(map(inside, [drawing.line, *drawing.above, *drawing.below]))
    assert "<figure" in page_with(exhibit)
