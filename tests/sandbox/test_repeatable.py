"""The same hand-in gets the same answers, on every back end."""

from pathlib import Path

import pytest

from grader.assignment import load_assignment
from tests.support.sandboxes import function_of, open_sandbox, run, session_of

DRAWS = """
    first = [random.random(), np.random.rand(), hash("text")]
    random.seed()
    np.random.seed()
    return first + [
        random.random(),
        np.random.rand(),
        random.Random().random(),
        np.random.default_rng().random(),
        np.random.default_rng().random(),
        np.random.RandomState().rand(),
        np.random.Generator(np.random.Philox()).random(),
    ]
"""


def test_unseeded_generators_repeat_on_every_back_end(sandbox, local):
    draws = run(sandbox, DRAWS, seed=2**100)
    assert draws == run(local, DRAWS, seed=2**100)
    assert len(set(draws)) == len(draws)


def test_another_seed_gives_other_draws(local):
    shared = set(run(local, DRAWS, seed=1)) & set(run(local, DRAWS, seed=2))
    assert shared == {run(local, "return hash('text')")}


def test_a_students_own_seed_is_respected(local):
    body = "random.seed(0); return random.random(), np.random.default_rng(0).random()"
    assert run(local, body) == (0.8444218515250481, 0.6369616873214543)


def test_a_check_draws_the_same_whatever_came_before(local):
    with session_of(local, function_of(DRAWS)) as session:
        first = session.student.f()
        assert session.student.f() != first
        session.next_check()
        assert session.student.f() == first
        session.fresh()
        assert session.student.f() == first


def test_blas_starts_no_thread(isolated):
    body = "np.ones((300, 300)) @ np.ones((300, 300)); return len(os.listdir('/proc/self/task'))"
    assert run(isolated, body) == 1


@pytest.mark.parametrize("kind", ["docker", "bubblewrap"])
def test_figures_are_drawn_and_saved_without_a_screen(kind):
    body = """
        import matplotlib.pyplot as plt
        plt.title("é $x^2$")
        plt.show()
        plt.savefig("/tmp/figure.png")
        return open("/tmp/figure.png", "rb").read(4)
    """
    with open_sandbox(kind, load_assignment("mlp").settings.sandbox, Path()) as sandbox:
        assert [run(sandbox, body), run(sandbox, body)] == [b"\x89PNG"] * 2
