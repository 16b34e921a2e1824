"""The kit as a student gets it: a zip, and a Python that has never seen this package."""

import json
import os
import subprocess
import sys
import zipfile

import pytest
from click.testing import CliRunner
from uv import find_uv_bin

from grader.assignment import read_folder
from grader.cli import main
from grader.support.paths import bundled
from tests.support.kits import RIGHT, check, variables, with_mistake
from tests.support.needs import lacking
from tests.support.packaging import seven_zipped, write_folder, zipped

pytestmark = pytest.mark.slow


def new_python(folder):
    subprocess.run([find_uv_bin(), "venv", "-q", "-p", sys.executable, folder], check=True)
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


@pytest.fixture(scope="module")
def python(mlp_kit, tmp_path_factory):
    python = new_python(tmp_path_factory.mktemp("venv"))
    install = [find_uv_bin(), "pip", "install", "-p", python, "-r", mlp_kit / "requirements.txt"]
    done = subprocess.run(install, capture_output=True, text=True)
    if "Failed to fetch" in done.stderr:
        lacking("a package index")
    assert done.returncode == 0, done.stderr
    ours = subprocess.run([python, "-I", "-c", "import grader"], capture_output=True)
    assert ours.returncode, "the environment must not hold our package"
    return [python]


@pytest.fixture(scope="module")
def home(mlp_kit, tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    with zipfile.ZipFile(mlp_kit.with_suffix(".zip")) as archive:
        archive.extractall(folder)
    return folder / "mlp-kit"


def test_the_starter_fails_and_right_work_in_its_place_passes(kit, python):
    status, said = check(kit, python=python)
    assert status == 1
    assert "A method is not written yet" in said

    write_folder(kit, RIGHT)
    status, said = check(kit, python=python)
    assert status == 0
    page = (kit / "self-check.html").read_text("utf-8")
    assert page.count("Only partly checked here") == 8


def test_wrong_work_is_diagnosed_on_the_page_that_grader_check_gives(
    home, python, tmp_path, monkeypatch
):
    for module in ("grader.documents", "grader.documents.limits"):
        monkeypatch.setattr(f"{module}.HAS_OCR", False)  # the one thing that a kit lacks
    work = tmp_path / "work"
    write_folder(work, with_mistake("bias-missing"))
    status, said = check(home, work, "--lang", "fr", python=python)
    assert status == 1
    assert "Le biais est oublié" in said

    page = tmp_path / "page.html"
    words = ["check", "mlp", str(work), "--lang", "fr", "--page", str(page)]
    assert CliRunner().invoke(main, words).exit_code == 1

    def without_versions(file):
        return file.read_text("utf-8").partition("<footer>")[0]

    assert "Le biais est oublié" in without_versions(page)
    assert without_versions(home / "self-check.html") == without_versions(page)


def test_the_requirements_cover_what_is_imported_late(home, python, tmp_path):
    """A zip in bzip2, LaTeX, and a notebook with magics, which is read without IPython."""
    assert subprocess.run([*python, "-c", "import IPython"], capture_output=True).returncode
    names = ("activation_functions.py", "couche.py", "perceptron_multicouches.py")
    sources = ["files = !ls\nif files:\n    !ls", *(RIGHT[name].decode() for name in names)]
    notebook = {"cells": [{"cell_type": "code", "source": text} for text in sources]}
    rest = {"REPORT.md": RIGHT["REPORT.md"], "notes.tex": b"\\section{Notes} None."}
    work = {"lab.ipynb": json.dumps(notebook), "rest.zip": zipped(rest)}
    (tmp_path / "work.zip").write_bytes(zipped(work, zipfile.ZIP_BZIP2))
    status, said = check(home, tmp_path / "work.zip", python=python)
    assert status == 0, said
    assert "could not" not in said


def test_no_path_of_its_packages_is_too_long_for_the_python_of_the_microsoft_store(python):
    store = (
        r"C:\Users\twenty-letters-long.\AppData\Local\Packages"
        r"\PythonSoftwareFoundation.Python.3.11_qbz5n2kfra8p0\LocalCache\local-packages\Python311"
    )
    (site,) = python[0].parents[1].rglob("site-packages")
    compiled = {".py": len(r"__pycache__\.cpython-311c")}
    files = (file for file in site.rglob("*") if "__pycache__" not in file.parts)
    longest = max(len(str(f.relative_to(site.parent))) + compiled.get(f.suffix, 0) for f in files)
    assert len(store) + 1 + longest <= 259


def test_py7zr_is_asked_for_only_to_check_a_7z_file(home, python, tmp_path):
    (tmp_path / "work.7z").write_bytes(seven_zipped(RIGHT))
    status, said = check(home, tmp_path / "work.7z", python=python)
    assert status == 1
    assert "pip install py7zr" in " ".join(said.split())
    assert check(home, tmp_path / "work.7z")[0] == 0


def test_missing_packages_are_named_with_the_command_that_installs_them(home, tmp_path):
    python = new_python(tmp_path / "empty")
    status, said = check(home, python=[python])
    assert status == 2
    assert "numpy" in said
    assert f'{python} -m pip install -r "{home / "requirements.txt"}"' in said


@pytest.mark.parametrize("line", ["pytest>=1000.1", "pytest<2,>=1.1"])
def test_a_package_that_is_too_old_or_too_new_is_named(small_kit, line):
    (small_kit / "_selfcheck/needs.txt").write_text(f"numpy<99,>=1.9\n{line}\n")
    status, said = check(small_kit)
    assert status == 2
    assert line in said
    assert "numpy" not in said


def test_too_old_a_python_is_told_so(home):
    start = (
        "import runpy, sys; sys.version_info = (3, 9); runpy.run_path('check.py', {}, '__main__')"
    )
    status, said = check(home, python=[sys.executable, "-c", start])
    assert status == 2
    assert "This is Python 3.9" in said


@pytest.mark.parametrize("lost", ["needs.txt", "kit.msgpack", "grader/selfcheck/running.py"])
def test_a_kit_that_was_unzipped_in_part_says_so(small_kit, lost):
    (small_kit / "_selfcheck" / lost).unlink()
    status, said = check(small_kit)
    assert status == 2
    assert "Unzip the" in said


def test_pytest_in_the_kit_runs_the_students_tests_alone(kit):
    (kit / "test_mine.py").write_text("def test_mine():\n    assert 1 + 1 == 2\n")
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"]
    done = subprocess.run(command, cwd=kit, env=variables(), capture_output=True, text=True)
    assert "1 passed in" in done.stdout


def test_an_installed_wheel_writes_the_same_kit(mlp_kit, tmp_path):
    site, project = tmp_path / "site", bundled("templates").parent
    install = [find_uv_bin(), "pip", "install", "--no-deps", "--target", site, project]
    done = subprocess.run([*install, "-p", sys.executable], capture_output=True, text=True)
    if "Failed to fetch" in done.stderr:
        lacking("a package index")
    assert (site / "grader/templates").is_dir(), done.stderr
    command = [sys.executable, "-m", "grader", "kit", "mlp", "--out", tmp_path / "kit"]
    subprocess.run(command, cwd=site, env=variables(), check=True, capture_output=True)
    assert read_folder(tmp_path / "kit").keys() == read_folder(mlp_kit).keys()
    needs = "requirements.txt"
    assert (tmp_path / "kit" / needs).read_bytes() == (mlp_kit / needs).read_bytes()
