import json
import marshal
import os
import subprocess
import sys
import zipfile
from importlib.util import MAGIC_NUMBER
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

from grader.assignment import load_assignment, read_folder
from grader.assignment.cells import cells_of
from grader.cli import main
from grader.errors import UserError
from grader.kit import engine, writing
from grader.kit.contents import kit_files
from grader.kit.leaks import refuse_leaks
from grader.kit.sources import imports_in, libraries, parse
from grader.kit.writing import write_kit
from tests.support.assignments import DATES
from tests.support.kits import MLP, RIGHT, RIGHT_DATES, check, dates, filled_in, with_mistake
from tests.support.packaging import zipped

TEMPLATE = read_folder(DATES)
PUBLIC = TEMPLATE["public/test_examples.py"].decode()
HIDDEN = TEMPLATE["hidden/test_rules.py"].decode()
SOLUTION = "".join(line for line in RIGHT_DATES.splitlines(True) if "solution>" not in line)
USES_HELPER = {"public/test_examples.py": PUBLIC + "\nfrom assignment import helper\n"}


def test_the_zip_holds_the_folder(mlp_kit):
    with zipfile.ZipFile(mlp_kit.with_suffix(".zip")) as archive:
        packed = {name.removeprefix("mlp-kit/"): archive.read(name) for name in archive.namelist()}
    assert packed == read_folder(mlp_kit)
    assert {"check.py", "GUIDE.en.md", "GUIDE.fr.md", "couche.py", "mlp.ipynb"} <= packed.keys()
    nbformat.validate(nbformat.reads(packed["mlp.ipynb"], 4))


def test_it_holds_nothing_for_staff(mlp_kit):
    files = read_folder(mlp_kit)
    for word in ("hidden", "variants", "demo", "mistakes.toml", "gradebook", "docker"):
        assert not [name for name in files if word in name]
    everything = b"".join(files.values())
    for line in (b"self.weights @ X + self.bias", b"self.weights.T @ delta", b"learned_outputs"):
        assert line in b"".join((*RIGHT.values(), *read_folder(MLP.folder / "hidden").values()))
        assert line not in everything
    for package in ("grader", "docker", "openpyxl", "fastapi", "uv", "rich"):
        assert f"\n{package}" not in "\n" + files["requirements.txt"].decode()


def test_files_that_no_public_check_needs_stay_behind_and_so_do_students_names(tmp_path):
    settings = TEMPLATE["assignment.toml"].decode().replace("data = []", 'data = ["../shared"]')
    settings += (
        "[lateness]\ndue = 2030-01-01T00:00:00Z\nextensions.zoe-martin = 2030-02-01T00:00:00Z"
    )
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/years.csv").write_text("2024")
    added = {
        "assignment.toml": settings,
        "notes.md": "For staff.",
        "model.py": SOLUTION,
        "stored/days.json": "[30]",
        "helper.py": "from pathlib import Path\nDAYS = Path(__file__).parent / 'stored/days.json'",
    }
    files = kit_files(dates(tmp_path / "dates", added | USES_HELPER), "en")
    names = {name.removeprefix("_selfcheck/assignment/") for name in files}
    assert {"helper.py", "stored/days.json", "shared/years.csv"} <= names
    assert not {"notes.md", "model.py", "reference/dates.py"} & names
    assert b"zoe-martin" not in b"".join(files.values())


LEAKS = {
    "a solution in a helper": ({"helper.py": SOLUTION} | USES_HELPER, "helper.py holds a solution"),
    "a solution, commented out": (
        {"helper.py": "".join(f"# {line}" for line in SOLUTION.splitlines(True))} | USES_HELPER,
        "helper.py holds a solution",
    ),
    "a solution, renamed": (
        {"helper.py": SOLUTION.replace("month", "m").replace("year", "y")} | USES_HELPER,
        "helper.py holds a solution",
    ),
    "a hidden check in a helper": ({"helper.py": HIDDEN} | USES_HELPER, "of hidden/test_rules.py"),
    "a variant": (
        {"helper.py": TEMPLATE["variants/by_table/work.py"].decode()} | USES_HELPER,
        "of variants/by_table/work.py",
    ),
    "a solution in the starter": ({"starter/dates.py": SOLUTION}, "starter/dates.py holds"),
    "a solution in the guide": ({"guide/fr.md": f"```\n{SOLUTION}```"}, "guide/fr.md holds"),
    "a solution in a notebook": (
        {
            "starter/a.ipynb": nbformat.writes(
                nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SOLUTION)])
            )
        },
        "starter/a.ipynb holds",
    ),
    "the mistakes": (
        {"public/copy.toml": TEMPLATE["mistakes.toml"].decode()},
        "public/copy.toml holds",
    ),
    "an import from hidden": (
        {"public/test_examples.py": PUBLIC + "def late():\n    from ..hidden import test_rules\n"},
        "test_examples.py needs",
    ),
    "an import from the reference": (
        {"helper.py": "import assignment.reference.dates"} | USES_HELPER,
        "helper.py needs",
    ),
    "a file read from hidden": (
        {
            "hidden/key.txt": "30",
            "public/test_examples.py": PUBLIC
            + "open(__file__.replace('public', 'hidden').replace('test_examples.py', 'key.txt'))",
        },
        "the reference fails the kit's self-check",
    ),
    "another solution as the starter": (
        {"starter/dates.py": "is_leap = lambda y: y == 2024\ndays_in_month = lambda y, m: 30"},
        "the starter passes every public check",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(("files", "words"), LEAKS.values(), ids=LEAKS)
def test_a_kit_that_would_leak_is_not_written(tmp_path, files, words):
    folder = dates(tmp_path / "dates", files).folder
    done = CliRunner().invoke(main, ["kit", str(folder), "--out", str(tmp_path / "kit")])
    assert done.exit_code == 2
    assert words in done.output
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize(
    "content",
    [
        with_mistake("gradient-sign")["couche.py"],
        RIGHT["couche.py"].replace(b"solution>", b"").decode().encode("utf-16"),
        RIGHT["REPORT.md"],
        (MLP.folder / "hidden/maths.py").read_bytes().replace(b"\n", b"\r\n"),
        MAGIC_NUMBER + bytes(12) + marshal.dumps(compile(RIGHT["couche.py"], "c", "exec")),
        zipped({"couche.py": RIGHT["couche.py"]}),
    ],
    ids=["mutant", "utf-16", "report", "hidden helper", "bytecode", "archive"],
)
def test_a_leak_is_found_by_its_content(content):
    name = "public/data.zip" if content.startswith(b"PK") else "public/data.bin"
    with pytest.raises(UserError, match=name):
        refuse_leaks(
            MLP, {name: content.replace(b"# <solution>", b"").replace(b"# </solution>", b"")}
        )


@pytest.mark.parametrize("name", ["kit/thesis.tex", "kit", "kit.zip"])
def test_what_is_not_a_kit_is_never_replaced(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(UserError, match="is not a kit"):
        write_kit(MLP, tmp_path / "kit")
    assert read_folder(tmp_path) == {name: b"mine"}


@pytest.mark.slow
def test_a_kit_is_replaced_until_someone_works_in_it(small_kit, tmp_path):
    assignment = dates(tmp_path / "dates")
    check(small_kit)
    (small_kit / "_selfcheck/stale.py").touch()
    write_kit(assignment, small_kit, "fr")
    assert not (small_kit / "_selfcheck/stale.py").exists()
    assert "Autovérification" in check(small_kit)[1]

    (small_kit / "dates.py").write_text("# my work")
    with pytest.raises(UserError, match="have been changed"):
        write_kit(assignment, small_kit)
    assert (small_kit / "dates.py").read_text() == "# my work"


def test_a_failure_half_way_leaves_the_earlier_kit_whole(small_kit, tmp_path, monkeypatch):
    assignment, before, move = (
        dates(tmp_path / "dates"),
        read_folder(small_kit),
        writing.shutil.move,
    )

    def failing(source, target):
        if source.parent.name == "new" and source.name == "check.py":
            raise OSError("No space left on device")
        move(source, target)

    monkeypatch.setattr(writing.shutil, "move", failing)
    with pytest.raises(UserError, match="No space left"):
        write_kit(assignment, small_kit, "fr")
    assert read_folder(small_kit) == before
    assert set(tmp_path.iterdir()) == {assignment.folder, small_kit}


def test_a_kit_is_not_written_inside_its_assignment(tmp_path):
    assignment = dates(tmp_path / "dates")
    with pytest.raises(UserError, match="outside it"):
        write_kit(assignment, assignment.folder / "kit")


def test_scripts_that_import_one_another_make_a_notebook_that_runs(tmp_path):
    starter = {
        "starter/a_main.py": "import tools as t\nfrom tools import ONE as UN\nTWO = t.ONE + UN\n",
        "starter/tools.py": "import math\nONE = math.ceil(0.5)\n",
    }
    notebook = kit_files(dates(tmp_path / "dates", starter), "en")["dates.ipynb"]
    cells, names = json.loads(filled_in(notebook, [RIGHT_DATES]))["cells"], {}
    for cell in cells[:-1]:
        exec("".join(cell["source"]) if cell["cell_type"] == "code" else "", names)
    assert names["TWO"] == 2
    assert names["is_leap"](2000)


@pytest.mark.slow
def test_a_starter_that_is_a_notebook_may_be_done_there_or_as_a_script(tmp_path):
    assignment, kit = load_assignment("nn-intro").without(["fashion"]), tmp_path / "kit"
    write_kit(assignment, kit)
    untouched = read_folder(kit)
    assert b"check.notebook(" in untouched["nn_intro.ipynb"]
    assert b"def softmax" in untouched["nn_intro.py"]
    solution = read_folder(assignment.reference)
    script = "\n".join(cells_of(solution).values()).encode()
    for name, work in {"nn_intro.py": script, "nn_intro.ipynb": solution["nn_intro.ipynb"]}.items():
        (kit / name).write_bytes(work)
        status, said = check(kit)
        assert status == 0
        assert f"Code graded: {name}." in said
        (kit / name).write_bytes(untouched[name])


def test_the_engine_in_it_imports_nothing_else_until_staffs_work_asks_for_it(mlp_kit):
    """By its top-level imports. test_at_home.py runs it in a Python that has nothing more."""
    copied = read_folder(mlp_kit / "_selfcheck/grader")
    for absent in ("repair", "marking", "delivery", "gradebook", "lms", "ocr", "server", "kit"):
        assert not [name for name in copied if name.startswith(f"{absent}/")]
    start = "import sys; from grader.selfcheck import grading, launch; import grader.judge.runner; "
    done = subprocess.run(
        [sys.executable, "-c", start + "print(*sys.modules)"],
        cwd=mlp_kit / "_selfcheck",
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert {"docker", "httpx", "IPython", "nbconvert", "openpyxl"}.isdisjoint(done.stdout.split())


def test_it_installs_what_figures_need_and_a_pytest_that_the_judge_knows(mlp_kit):
    lines = (mlp_kit / "requirements.txt").read_text().splitlines()
    assert "matplotlib" in lines and "scikit-learn" not in lines
    assert any(line.startswith("pytest<") for line in lines)


@pytest.mark.slow
def test_a_disk_that_ignores_case_gives_the_same_kit(tmp_path, monkeypatch):
    """There, `Days` of `from assignment.lab import Days` could be taken for the file days.py."""
    added = {
        "lab/__init__.py": "Days = 30",
        "lab/days.py": "FOR_HIDDEN_CHECKS = 31",
        "public/test_examples.py": PUBLIC + "\nfrom assignment.lab import Days\n",
    }
    assignment = dates(tmp_path / "dates", added)
    expected = kit_files(assignment, "en")
    assert not [name for name in expected if name.lower().endswith("days.py")]

    def ignoring_case(method):
        def wrapped(path, *arguments, **options):
            names = os.listdir(path.parent) if os.path.isdir(path.parent) else []  # noqa: PTH112, PTH208
            found = [name for name in names if name.lower() == path.name.lower()]
            return method(path.with_name(found[0]) if found else path, *arguments, **options)

        return wrapped

    for name in ("is_file", "exists", "read_bytes"):
        monkeypatch.setattr(Path, name, ignoring_case(getattr(Path, name)))
    assert kit_files(assignment, "en") == expected


def test_each_library_that_its_engine_imports_is_installed_or_known_to_be_for_staff():
    """Late imports too, which a run of the self-check may not reach. Add a new one to a list."""
    for_staff = {"docker", "filelock", "httpx", "ipython", "openpyxl", "py7zr", "uv"}
    for_staff.add("matplotlib")  # to draw in the desk's "Run it"
    sources = {name: data for name, data in engine.engine_files().items() if name.endswith(".py")}
    imported = libraries(
        dotted
        for name, data in sources.items()
        for dotted in imports_in(parse(data, name), ["grader"] * 9)
    )
    assert engine.distributions_of(imported) - for_staff == set(engine.LIBRARIES)
