"""The grader's code changes while its version number stays, as in an upgrade from git."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import grader
from grader.support.engine import BUNDLED, code_digest
from grader.support.paths import bundled
from tests.support.assignments import RIGHT, SQUARES, write_files, write_tiny

PACKAGE = Path(grader.__file__).parent
MISTAKE = """
[squares]
title = { en = "Squares", fr = "Carrés" }
explanation = { en = "It squares.", fr = "Il élève au carré." }
experiment = { en = "Try 3.", fr = "Essayez 3." }
parts = ["double"]
keeps = [0, 0.5]
ways = [{ "2 * x" = "x * x" }]
"""


def installed(site):
    """The package as a wheel lays it out."""
    shutil.copytree(PACKAGE, site / "grader")
    for name in BUNDLED:
        shutil.copytree(bundled(name), site / "grader" / name, dirs_exist_ok=True)
    return site / "grader"


def test_a_checkout_and_a_wheel_have_one_digest_whatever_their_line_endings(tmp_path):
    package = installed(tmp_path)
    source = package / "judge/checks.py"
    source.write_bytes(source.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    (package / "judge/checks.py~").write_text("an editor's backup")
    assert code_digest(package) == code_digest.__wrapped__(PACKAGE)


def test_results_and_signatures_are_worked_out_again_by_other_code(tmp_path):
    package = installed(tmp_path / "site")
    write_files(write_tiny(tmp_path / "tiny"), {"mistakes.toml": MISTAKE, "reference/a.py": RIGHT})
    write_files(tmp_path / "class", {"ada.py": SQUARES})

    def grade():
        words = ["grade", "../tiny", "../class", "--out", "../out", "--sandbox", "none", "-j1"]
        said = subprocess.check_output(
            [sys.executable, "-m", "grader", *words],
            cwd=package.parent,
            env=os.environ | {"GRADER_CACHE": str(tmp_path / "cache")},
            text=True,
        )
        return "1 judged" in said, len(list(tmp_path.glob("cache/signatures-*.msgpack")))

    assert [grade(), grade()] == [(True, 1), (False, 1)]
    with (package / "judge/expectations.py").open("a") as source:
        source.write("# A fix\n")
    assert grade() == (True, 2)
