"""A lab as someone first writes it: one language, no probe, no list of names, no starter."""

import json
import re

import msgspec
import pytest

from grader.assignment import load_assignment, read_folder
from grader.judge.diagnosis import Signatures
from grader.kit.contents import kit_files
from grader.messages import Wording
from grader.pipeline.jobs import Job
from tests.support.assignments import grader_of, judged, statuses, write_files

SOLUTION = """\
import numpy as np


def assign(X, centres):
    # <solution>
    distances = ((X[:, None] - centres) ** 2).sum(axis=2)
    return distances.argmin(axis=1)
    # </solution>


def update(X, labels, centres):
    # <solution>
    new = centres.copy()
    for k in np.unique(labels):
        new[k] = X[labels == k].mean(axis=0)
    return new
    # </solution>


class KMeans:
    def fit(self, X, centres):
        # <solution>
        for _ in range(3):
            centres = update(X, assign(X, centres), centres)
        self.centres = centres
        return self
        # </solution>
"""
LAB = {
    "assignment.toml": 'title = "K-means"',
    "reference/kmeans.py": SOLUTION,
    "public/test_examples.py": """
        import numpy as np
        from grader.judge import check, close, fail

        @check
        def test_empty(student):
            "An empty cluster keeps its centre."
            centres = student.update(np.ones((2, 2)), np.zeros(2, int), np.eye(2))
            if not close(centres[1, :], [0, 1]):
                fail("The second centre moved.")
    """,
    "hidden/test_kmeans.py": """
        import numpy as np
        from assignment.reference import kmeans as right
        from grader.judge import check, expect

        @check
        def test_assign(student, rng):
            "Each point goes to the nearest centre."
            X, C = rng.normal(size=(200, 2)), rng.normal(size=(5, 2))
            expect(student.assign(X, C)).equals(right.assign(X, C))

        @check
        def test_update(student, rng):
            "A centre moves to the mean of its points."
            X, C, labels = rng.normal(size=(9, 2)), np.zeros((3, 2)), np.arange(9) % 3
            assert np.allclose(student.update(X, labels, C), right.update(X, labels, C))

        @check(points=2)
        def test_fit(student, rng):
            "The two steps alternate."
            X = rng.normal(size=(200, 2))
            wanted = right.KMeans().fit(X, X[:3]).centres
            expect(student.KMeans().fit(X, X[:3]).centres).close_to(wanted)
    """,
    "mistakes.toml": """
        [farthest]
        title = "The farthest centre is taken"
        explanation = "Take the least distance."
        ways = [{ "argmin" = "argmax" }]
        [one-mean]
        title.fr = "Une seule moyenne"
        explanation.fr = "Chaque coordonnée a la sienne."
        ways = [{ "mean(axis=0)" = "mean()" }]
        [empty-cluster]
        title = "An empty cluster gives NaN"
        explanation = "Leave its centre."
        ways = [{ "np.unique(labels)" = "range(len(centres))" }]
    """,
}
BY_LOOPS = SOLUTION.replace(
    "distances.argmin(axis=1)", "np.array([list(row).index(max(row)) for row in distances])"
)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("lab") / "kmeans", LAB)


@pytest.fixture(scope="module")
def grader(lab):
    with grader_of(lab) as grader:
        yield grader


def named(result):
    return sorted(diagnosis.mistake for diagnosis in result.diagnoses)


def test_what_is_left_unsaid_comes_from_the_folder(lab):
    assignment = load_assignment(lab)
    settings = assignment.settings
    assert (settings.name, settings.title.say("fr")) == ("kmeans", "K-means")
    assert {name: part.points for name, part in settings.parts.items()} == {"code": 100}
    assert settings.code.names == ("assign", "update", "KMeans")
    assert settings.code.methods == {"KMeans": ("fit",)}
    assert assignment.starter["kmeans.py"].count(b"raise NotImplementedError") == 3


@pytest.mark.slow
def test_it_is_sound_at_the_first_run(run, lab):
    result = run("validate", lab, "--sandbox", "none", "-j", 1)
    assert "Sound: 1 right solution, the starter and 3 mutants of 3 mistakes" in result.output


def test_grader_new_writes_a_few_lines_that_validate(run, tmp_path):
    run("new", tmp_path / "lab")
    assert sum(data.count(b"\n") for data in read_folder(tmp_path / "lab").values()) < 25
    assert run("validate", tmp_path / "lab", "--sandbox", "none", "-j", 1).exit_code == 0


@pytest.mark.parametrize(
    ("code", "mistakes"),
    [
        (BY_LOOPS, ["farthest"]),
        (SOLUTION.replace("mean(axis=0)", "sum() / X[labels == k].size"), ["one-mean"]),
        (BY_LOOPS.replace("mean(axis=0)", "mean()"), ["farthest", "one-mean"]),
        (BY_LOOPS.replace("new = centres.copy()", "raise NotImplementedError"), ["farthest"]),
        # These fail the very checks that a mistake fails, with other values.
        (SOLUTION.replace("((X[:, None] - centres) ** 2)", "abs(X[:, None] - centres)"), []),
        (SOLUTION.replace("mean(axis=0)", "sum(axis=0)"), []),
    ],
    ids=["other code", "under an assert", "two", "beside a blank", "manhattan", "sum"],
)
def test_a_mistake_is_known_by_its_checks_and_the_values_that_they_saw(grader, code, mistakes):
    result = judged(grader, code)
    assert "failed" in statuses(result).values()
    assert named(result) == mistakes


def test_a_check_that_passes_by_luck_does_not_rule_a_mistake_out(tmp_path):
    toss = """
        import numpy as np
        from grader.judge import check, expect

        @check
        def test_toss(student, rng):
            "With one centre, the farthest is the nearest."
            centres = np.eye(3)[: rng.integers(1, 4)]
            expect(student.assign(np.eye(3)[:1], centres)).equals([0])
    """
    with grader_of(write_files(tmp_path, LAB | {"hidden/test_toss.py": toss})) as grader:
        results = [judged(grader, f"{BY_LOOPS}# {n}") for n in range(4)]
    assert {statuses(result)["toss"] for result in results} == {"passed", "failed"}
    assert [named(result) for result in results] == [["farthest"]] * 4


def test_before_release_only_public_checks_name_a_mistake(grader):
    def publicly(code):
        job = Job({"work.py": code.encode()}, b"", frozenset({"code"}), public_only=True)
        return named(grader.grade(job))

    assert publicly(BY_LOOPS.replace("np.unique(labels)", "range(len(new))")) == ["empty-cluster"]


def test_the_kit_holds_nothing_that_a_hidden_check_saw(lab):
    files = kit_files(load_assignment(lab), "en")
    (stored,) = (data for name, data in files.items() if name.endswith("signatures.msgpack"))
    table = msgspec.msgpack.decode(stored, type=Signatures).by_checks
    asked = {name for known in table.mistakes for way in known.signatures for name in way}
    assert asked == table.right.keys() == {"test_empty"}


def test_a_check_that_trips_over_a_right_value_fails_with_a_doubt(grader):
    result = judged(grader, SOLUTION.replace("return new", "return new.tolist()"))
    (doubt,) = [r for r in result.findings.reviews if r.message.args["check"] == "test_empty"]
    assert "test_examples.py, line 9: TypeError" in Wording("en")(doubt.message)
    assert statuses(result)["empty"] == "failed"


def test_a_probe_that_trips_over_a_value_leaves_the_hand_in_graded(tmp_path):
    probes = """
        import numpy as np
        from grader.judge import Answer, probe

        @probe
        def dimensions(student):
            return Answer(str(student.assign(np.eye(2), np.eye(2)).ndim))
    """
    code = BY_LOOPS.replace("np.array([list", "([list")
    with grader_of(write_files(tmp_path, LAB | {"probes.py": probes})) as grader:
        assert statuses(judged(grader, code))["assign"] == "failed"


@pytest.mark.slow
def test_its_slips_are_repaired_and_placed(run, lab, tmp_path):
    slips = {"typo": ("= centres.copy", "= centers.copy"), "none": ("        return self\n", "")}
    hand_ins = {f"{name}/work.py": SOLUTION.replace(*edit) for name, edit in slips.items()}
    write_files(tmp_path / "class", hand_ins)
    run("grade", lab, tmp_path / "class", "--out", tmp_path / "out", "--sandbox", "none", "-j", 1)
    typo, none = (json.loads((tmp_path / f"out/results/{n}.json").read_bytes()) for n in slips)
    assert (typo["score"], typo["slips"][0]["line"], typo["doubts"]) == (90, 13, [])
    assert (none["score"], none["slips"][0]["line"], none["doubts"]) == (70, 25, [])
    shown = run("show", tmp_path / "out", "typo").output
    assert "the points above already count it\n  -10  (work.py, line 13)" in shown


FAULTY = {
    "assignment.toml": """\
        titel = "K-means"
        [parts.code]
        points = "ten"
        language = "fr"
    """,
    "public/test_examples.py": "import kmeans\n",
    "hidden/test_kmeans.py": """\
        from grader.judge import check
        @check(weight=2, part="cod")
        def test_a(student):
            expect(student.asign(rng), msg("absent"))
        @check
        def b(student):
            "B."
    """,
    "mistakes.toml": """\
        [one]
        title = "One"
        ways = [{ "axis" = "" }]
        [two]
        title = "Two"
        explanation = 2
        ways = [{ old = "argmin", new = "argmax" }]
    """,
    "messages/words.toml": "a = one\nb = 'two'\nc = True\n",
}
SAID = [
    "assignment.toml, line 1: the file has no key `titel`. Did you mean `title`?",
    "assignment.toml, line 3: `parts.code.points` should be a number",
    "assignment.toml, line 4: `parts.code` has no key `language`. It belongs at the top",
    "write: from assignment.reference.kmeans import",
    "line 2: @check has no option `weight`",
    "line 2: test_a needs a docstring",
    "line 2: there is no part 'cod' in assignment.toml. Did you mean `code`?",
    "line 4: `student.asign` is not defined in the reference",
    "line 4: nothing is named 'expect'. Add: from grader.judge import expect",
    "line 4: nothing is named 'rng'. Make it an argument",
    "line 5: rename b",
    "mistakes.toml, line 1: `one` needs `explanation`. For example:",
    "mistakes.toml, line 3: 'axis' is in the reference's code 3 times",
    "mistakes.toml, line 6: `two.explanation` should be text in quotes, not 2",
    "mistakes.toml, line 7: the key is the text itself",
    "words.toml, line 1: this is not TOML",
    "words.toml, line 3: this is not TOML (Invalid value). Write true or false",
]


def test_one_run_tells_every_error_of_every_file(run, tmp_path):
    result = run("validate", write_files(tmp_path, LAB | FAULTY))
    assert result.exit_code == 2
    assert [words for words in SAID if words not in result.output] == [], result.output


def test_one_run_tells_every_error_of_a_file_that_extends(run, lab, tmp_path):
    settings = f"""\
        extends = '{lab}'
        scale = "20"
        deductions.imports = 1
        [names]
        asign = "nearest"
        update = 3
        Clusters = "KMeans"
    """
    result = run("validate", write_files(tmp_path, {"assignment.toml": settings}))
    said = dict(re.findall(r"line (\d): (.*)", result.output))
    assert (result.exit_code, sorted(said)) == (2, ["2", "3", "5", "6", "7"])
    assert said["7"].endswith('on the left: "KMeans" = "Clusters".')


def test_a_faulty_setting_does_not_hide_the_other_files_of_a_lab_that_extends(run, lab, tmp_path):
    files = {"assignment.toml": f"extends = '{lab}'\nscale = 0", "hidden/test_own.py": "def"}
    said = run("validate", write_files(tmp_path, files)).output
    assert re.findall(r"(\w+\.\w+), line", said) == ["assignment.toml", "test_own.py"]


def test_a_misspelt_extends_is_the_only_error_told(run, tmp_path):
    said = run("validate", write_files(tmp_path, {"assignment.toml": 'extend = "mlp"'})).output
    assert said.endswith("line 1: there is no key `extend`. Did you mean `extends`?\n")


def test_a_name_that_only_a_helper_asks_for_is_looked_for_in_hand_ins(tmp_path):
    helpers = """
        def moved(theirs):
            return centres_of(code=theirs)

        def centres_of(code):
            return code.update()

        def test_moved(student, right):
            moved(student), right.assign()
    """
    files = {"assignment.toml": "", "reference/kmeans.py": SOLUTION, "hidden/test_it.py": helpers}
    assert load_assignment(write_files(tmp_path, files)).settings.code.names == ("update",)


@pytest.mark.slow
def test_checks_that_a_half_written_function_passes_once_mended_are_told_how(run, tmp_path):
    search = """
        def find(items, x):
            # <solution>
            low, high = 0, len(items) - 1
            while items[(low + high) // 2] != x:
                low, high = (low + 1, high) if items[low] < x else (low, high - 1)
            return (low + high) // 2
            # </solution>
    """
    checks = """
        from grader.judge import check, expect

        @check
        def test_find(student):
            "An item is found."
            expect([student.find([0, 1, 2, 3], x) for x in (1, 3)]).equals([1, 3])
    """
    files = {"assignment.toml": "", "reference/work.py": search, "hidden/test_it.py": checks}
    said = run("validate", write_files(tmp_path, files), "--sandbox", "none", "--seeds", 1).output
    assert "half-written find in work.py: gains 70 points from repair, with `return x`" in said
