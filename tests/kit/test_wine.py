"""`kit`, the self-check and `demo` on a Windows Python under Wine, which .ci/wine sets up.

Wine has Windows's paths, pipes and code pages, ignores case, and cannot fork. It is not Windows.
"""

import shutil
import subprocess
import tomllib
import zipfile
from pathlib import Path

import pytest
import tomli_w

from grader.authoring.demo import CLASS_FILE
from grader.kit.contents import kit_files
from grader.support.paths import cache_dir
from tests.support.commands import results_in
from tests.support.kits import MLP, RIGHT, variables
from tests.support.needs import lacking, require
from tests.support.packaging import write_folder
from tests.support.pictures import pdf_of

pytestmark = pytest.mark.slow

PROJECT = Path(__file__).parents[2]
WINE = PROJECT / ".venv/wine"
STUDENTS = ("Bastien Roux", "Gaëlle Le Goff", "Sacha Dubois", "Théo Garnier")
"""Of the demo's class: right work in a zip, a mistake, a typing slip and an endless loop."""
WITH_CLASS = (
    "import sys, grader.cli, grader.authoring.demo as demo; "
    "demo.CLASS_FILE = sys.argv.pop(1); grader.cli.main()"
)


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.fixture
def python(tmp_path):
    """Runs it in a folder, and gives the exit status and all that was printed, on one line."""
    require("wine")
    if not (WINE / "prefix").is_dir():
        lacking("the Windows Python of .ci/wine")
    # The mistakes' signatures take a new process for each mutant, which under Wine takes minutes.
    kit_files(MLP, "fr")
    (tmp_path / "cache").mkdir()
    for signatures in cache_dir().glob("signatures-*.msgpack"):
        shutil.copy(signatures, tmp_path / "cache")
    settings = variables(
        WINEPREFIX=str(WINE / "prefix"),
        WINEDEBUG="-all",
        WINEDLLOVERRIDES="ucrtbase=n,b",  # Wine's own lacks functions that NumPy calls
        GRADER_CACHE=on_windows(tmp_path / "cache"),
    )
    # It gets the code page of Windows, and finds no Docker.
    settings = {k: v for k, v in settings.items() if not k.startswith(("PYTHON", "DOCKER"))}

    def run(folder, *arguments):
        done = subprocess.run(
            ["wine", WINE / "python/python.exe", *arguments],
            cwd=folder,
            env=settings,
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="cp1252",
            timeout=600,
        )
        assert "Traceback" not in done.stdout, done.stdout
        return done.returncode, " ".join(done.stdout.split())

    # Or each command would start Wine's services, and wait for them to let go of its output.
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["wineserver", "--persistent"], env=settings, check=True, **quiet)
    try:
        subprocess.run(["wine", "cmd", "/c", "exit"], env=settings, check=True, **quiet)
        yield run
    finally:
        subprocess.run(["wineserver", "--kill"], env=settings, check=True)  # this prefix's alone


def test_a_kit_is_written_and_used_and_the_demo_is_graded(python, tmp_path):
    """One test, since two at once would share the prefix."""
    kit = tmp_path / "TP n°2 (Zoé)"
    command = ["kit", "mlp", "--lang", "fr", "--out", on_windows(kit)]
    status, said = python(PROJECT, "-m", "grader", *command)
    assert status == 0, said
    assert (kit / "couche.py").read_bytes() == MLP.translations["fr"]["couche.py"]

    work = {name: RIGHT[name] for name in MLP.starter if name.endswith(".py")}
    work["couche.py"] = work["couche.py"].replace(b" + self.bias", b"").replace(b"\n", b"\r\n")
    work["figures/learning_curves.png"] = RIGHT["figures/learning_curves.png"]
    work["Rapport.PDF"] = pdf_of(RIGHT["REPORT.md"].decode())
    write_folder(kit, work)
    status, said = python(kit, "check.py", "--pack")
    assert status == 1
    assert "À CORRIGER EN PREMIER : Le biais est oublié" in said
    assert "[ ok ] Le rapport a ses cinq sections" in said
    assert "Trouvé : courbes d’apprentissage" in said
    assert "Le biais est oublié" in (kit / "self-check.html").read_text("utf-8")
    with zipfile.ZipFile(kit / "mlp-hand-in.zip") as archive:
        assert set(archive.namelist()) == {*work, "REPORT.md"}

    out, few = tmp_path / "démo", tmp_path / "class.toml"
    everyone = tomllib.loads((MLP.folder / CLASS_FILE).read_text("utf-8"))
    few.write_text(tomli_w.dumps({name: everyone[name] for name in STUDENTS}), "utf-8")
    command = ["demo", "--jobs", "2", "--out", on_windows(out)]
    status, said = python(PROJECT, "-c", WITH_CLASS, on_windows(few), *command)
    assert status == 0, said
    results = {result["student"]: result for result in results_in(out).values()}
    assert set(results) == set(STUDENTS)
    assert results["Bastien Roux"]["score"] == 95  # all but unit tests, which he has not written
    assert results["Gaëlle Le Goff"]["diagnoses"] == ["update-before-propagate"]
    assert [slip["kind"] for slip in results["Sacha Dubois"]["slips"]] == ["typing"]
    assert 0 < results["Théo Garnier"]["score"] < 70
