"""`[names]` on a lab whose checks import its reference, and that lists no names itself."""

import pytest

from grader.assignment import load_assignment, read_folder
from grader.errors import UserError
from grader.kit.contents import kit_files
from grader.messages import Wording
from grader.pipeline.catalogue import rubric_of
from tests.support.assignments import grader_of, judged, statuses, write_files

SOLUTION = """\
def mean(values):
    # <solution>
    return sum(values) / len(values)
    # </solution>


class Scaler:
    def fit(self, values):
        # <solution>
        self.centre = mean(values)
        return self
        # </solution>
"""
FRENCH = SOLUTION.replace("mean", "moyenne").replace("Scaler", "Norme")
FRENCH = FRENCH.replace("fit", "ajuster").replace("centre", "mu")
NAMES = """
[names]
mean = "moyenne"
Scaler = "Norme"
Scaler.fit = "ajuster"
Scaler.centre = "mu"
"work.py" = "tp.py"
"""
LAB = {
    "assignment.toml": "",
    "reference/work.py": SOLUTION,
    "public/test_mean.py": """
        from grader.judge import check, expect

        @check
        def test_mean(student):
            "A mean."
            expect(student.mean([1, 2])).close_to(1.5)
    """,
    "hidden/test_fit.py": """
        from assignment.reference import work
        from assignment.reference.work import Scaler, mean
        from grader.judge import check, expect

        @check
        def test_fit(student):
            "`fit` notes the centre."
            assert work.Scaler is Scaler and Scaler().fit([2, 5]).centre == mean([2, 5])
            expect(student.Scaler().fit([2, 5]).centre).close_to(mean([2, 5]))
    """,
    "mistakes.toml": """
        [largest]
        title = "The largest value is the centre"
        explanation = "Call `mean`."
        ways = [{ "centre = mean(" = "centre = max(" }]
    """,
}
OWN_CHECK = """
    from grader.judge import check, expect

    @check
    def test_own(student):
        "In the course's names."
        expect(student.Norme().ajuster([4]).mu).close_to(student.moyenne([4]))
"""


@pytest.fixture
def course(tmp_path):
    write_files(tmp_path / "lab", LAB)
    return write_files(tmp_path / "course", {"assignment.toml": f'extends = "../lab"{NAMES}'})


@pytest.mark.parametrize(
    "own",
    [{}, {"reference/tp.py": FRENCH}, {"hidden/test_own.py": OWN_CHECK}],
    ids=["nothing", "a reference", "a check"],
)
def test_checks_that_import_the_reference_grade_the_courses_names(course, own):
    with grader_of(write_files(course, own)) as grader:
        rubric_of(grader.assignment, grader.judge.suite)
        assert grader.assignment.settings.code.names == ("moyenne", "Norme")
        assert read_folder(grader.assignment.reference) == {"tp.py": FRENCH.encode()}
        assert set(statuses(judged(grader, FRENCH)).values()) == {"passed"}
        wrong = judged(grader, FRENCH.replace("= moyenne(", "= max("))
    assert [diagnosis.mistake for diagnosis in wrong.diagnoses] == ["largest"]


@pytest.mark.parametrize("module", ["reference.work", "renamed-reference.tp"])
def test_neither_reference_goes_into_a_kit(course, module):
    write_files(course, {"public/test_leak.py": f'WHERE = "assignment.{module}"'})
    with pytest.raises(UserError, match="students must not get"):
        kit_files(load_assignment(course), "en")


def test_a_whole_copy_keeps_the_names(run, course, tmp_path):
    assert run("new", tmp_path / "copy", "--from", course, "--whole").exit_code == 0
    assert load_assignment(tmp_path / "copy").starter == load_assignment(course).starter


@pytest.mark.slow
def test_a_written_starter_leaves_the_lab_sound(run, tmp_path):
    write_files(tmp_path, LAB | {"assignment.toml": NAMES})
    result = run("validate", tmp_path, "--write-starter", "--sandbox", "none", "--seeds", 1)
    assert "Sound" in result.output, result.output
    assert b"def moyenne" in load_assignment(tmp_path).starter["tp.py"]


POINT = """
    from dataclasses import dataclass

    @dataclass
    class Point:
        step: int = 1

        def low(self):
            return 1

        def high(self):
            return 2
"""
POINT_CHECKS = """
    from grader.judge import check, expect, fail

    @check
    def test_step(student):
        "A step."
        expect(student.Point(step=3).step, "step").equals(4)

    @check
    def test_plain(student):
        "Plain text."
        fail("`low` is low.")

    @check
    def test_formatted(student):
        "Formatted text."
        fail(f"`high` is {student.Point().high()}.")
"""


def test_keywords_of_a_dataclass_and_what_checks_say_follow_the_names(tmp_path):
    names = '[names]\nPoint.step = "pace"\nPoint.low = "high"\nPoint.high = "low"'
    files = {"assignment.toml": names, "reference/work.py": POINT}
    with grader_of(write_files(tmp_path, files | {"hidden/test_it.py": POINT_CHECKS})) as grader:
        outcomes = judged(grader, read_folder(grader.assignment.reference)).outcomes
    step, plain, formatted = (Wording("en")(outcome.message) for outcome in outcomes)
    assert ("`pace`" in step, plain, formatted) == (True, "`high` is low.", "`low` is 2.")
