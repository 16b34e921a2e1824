"""A student may hand in the whole kit. Only their own work in it counts."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.assignment import read_folder
from grader.intake import unpack
from grader.intake.kit_files import PACKED, sealed, without_kit_files
from grader.support import disk
from tests.support.assignments import grader_of, judged
from tests.support.commands import Run, results_in
from tests.support.kits import MLP, RIGHT, RIGHT_DATES, check, filled_in, with_mistake
from tests.support.packaging import write_folder, zipped

CODE = [RIGHT[name].decode() for name in RIGHT if name.startswith(("activ", "couche", "percep"))]


@pytest.mark.slow
def test_the_whole_kit_earns_what_the_work_alone_earns(kit, tmp_path):
    untouched = read_folder(kit)
    wrong = with_mistake("bias-missing")
    write_folder(kit, RIGHT)
    check(kit, "--pack")  # a page that quotes a full report, and a zip of better work
    used = {
        **untouched,
        **{n: (kit / n).read_bytes() for n in ("self-check.html", "mlp-hand-in.zip")},
    }
    code = {
        name: wrong[name] for name in MLP.starter if name.endswith(".py") and "test" not in name
    }
    in_notebook = {name: data for name, data in RIGHT.items() if name not in code}
    in_notebook["mlp.ipynb"] = filled_in(untouched["mlp.ipynb"], CODE)
    hand_ins = {
        "starter.zip": zipped(MLP.starter),
        "starter-kit.zip": zipped({f"mlp-kit/{name}": data for name, data in untouched.items()}),
        "code.zip": zipped({**MLP.starter, **code}),
        "code-kit.zip": zipped(used | code),
        "right.zip": zipped(RIGHT),
        "notebook-kit.zip": zipped(untouched | in_notebook),
    }
    write_folder(tmp_path / "class", hand_ins)
    write_folder(tmp_path / "class/right-kit", read_folder(kit))
    assert Run("mlp", tmp_path / "class", tmp_path / "out", "none", jobs=1).finish() == 0

    results = results_in(tmp_path / "out")
    assert (results["starter"]["score"], results["right"]["score"]) == (0, 100)
    assert results["code"]["diagnoses"] == ["bias-missing"]
    pairs = [(name, f"{name}-kit") for name in ("starter", "code", "right")]
    for alone, whole in [*pairs, ("right", "notebook-kit")]:
        for key in ("score", "parts", "diagnoses", "needs_review"):
            assert results[whole][key] == results[alone][key], whole


def test_of_an_untouched_kit_only_the_starter_is_left_however_it_was_saved(mlp_kit):
    files = read_folder(mlp_kit)
    assert unpack(files)[0] == MLP.starter
    resaved = {name: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") for name, data in files.items()}
    notebook = json.loads(files["mlp.ipynb"])
    notebook["metadata"]["language_info"] = {"name": "python"}
    resaved["mlp.ipynb"] = json.dumps(notebook).encode()
    assert unpack(resaved)[0].keys() == MLP.starter.keys()


@pytest.mark.parametrize("name", ["check.py", "GUIDE.fr.md", "requirements.txt"])
def test_a_file_of_the_kit_that_the_student_wrote_in_is_theirs(mlp_kit, name):
    files = read_folder(mlp_kit)
    files[name] += b"# mine\n"
    assert unpack(files)[0].keys() == {*MLP.starter, name}


def test_the_guides_earn_nothing_even_when_written_in(mlp_kit):
    files = {
        name: data + b"\n# x\n" for name, data in read_folder(mlp_kit).items() if "/" not in name
    }
    del files["mlp.ipynb"]
    with grader_of("mlp") as grader:
        result = judged(grader, files)
        checks = grader.judge.suite.checks
    assert "GUIDE.fr.md" in result.files
    assert not [o.check for o in result.outcomes if o.credit and checks[o.check].info.points]


def test_a_packed_zip_is_the_work_when_the_starter_beside_it_is_untouched(dates_kit):
    pack = disk.zipped({"dates.py": RIGHT_DATES.encode()}, PACKED)
    files = read_folder(dates_kit) | {"dates-hand-in.zip": pack}
    assert RIGHT_DATES.encode() in unpack(files)[0].values()
    assert unpack(files | {"dates.py": b"newer = 1"})[0] == {"dates.py": b"newer = 1"}


def test_the_untouched_notebook_stays_when_there_is_no_other_code(dates_kit):
    files = read_folder(dates_kit)
    del files["dates.py"]
    assert unpack(files)[0].keys() == {"dates.ipynb"}


@given(st.text(), st.sampled_from(["a.md", "a.txt"]))
def test_a_seal_holds_until_the_text_changes(text, name):
    assert not without_kit_files({name: sealed(name, text)})
    assert without_kit_files({name: b"x" + sealed(name, text)})


@given(st.recursive(st.none() | st.text(), lambda inner: st.lists(inner, max_size=3)))
def test_a_damaged_notebook_with_a_seal_is_the_students(cells):
    notebook = {"cells": [{"source": cells}, cells], "seal": "mlp-grader kit " + "0" * 16}
    files = {"a.ipynb": json.dumps(notebook).encode(), "b.py": b""}
    assert without_kit_files(files) == files
