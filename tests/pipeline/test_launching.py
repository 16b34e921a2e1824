import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile

import pytest

from grader.pipeline.processes import Processes
from tests.support.assignments import RIGHT, write_files, write_tiny
from tests.support.commands import results_in


@pytest.mark.parametrize("temporary", ["t", "t" * 120], ids=["forked", "spawned"])
def test_no_file_of_the_working_folder_runs_in_a_worker(tmp_path, temporary):
    """A long path is more than a socket's address holds, so the workers start as on Windows."""
    write_tiny(tmp_path / "tiny")
    trap = f"open({str(tmp_path / 'ran')!r}, 'w').close()\n"
    names = ("signal", "pickle", "socket", "random", "numpy", "multiprocessing", "grader")
    write_files(tmp_path / "in", {"work.py": RIGHT})
    write_files(tmp_path / "here", {f"{name}.py": trap for name in names})
    (tmp_path / temporary).mkdir()
    command = shutil.which("grader", path=sysconfig.get_path("scripts"))
    subprocess.run(
        [command, "grade", "../tiny", "../in", "--out", "../out", "--sandbox", "none"],
        cwd=tmp_path / "here",
        env=os.environ | {"TMPDIR": str(tmp_path / temporary)},
        timeout=300,
    )
    assert not (tmp_path / "ran").exists()
    assert results_in(tmp_path / "out")["work"]["score"] == 10


def test_a_worker_has_the_environment_of_the_moment_it_starts(monkeypatch):
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    for value in "ab":
        monkeypatch.setenv("GRADER_TRIAL", value)
        with Processes(1) as processes:
            assert processes.submit(os.getenv, "GRADER_TRIAL").result() == value
            assert not processes.submit(os.getenv, "PYTHONSAFEPATH").result()
    assert not os.getenv("PYTHONSAFEPATH")


def test_a_worker_starts_after_the_temporary_folder_was_cleaned():
    script = """
import os, tempfile
from grader.pipeline.processes import Processes
for _ in range(2):
    with Processes(1) as processes:
        print(processes.submit(abs, -7).result())
    for entry in os.scandir(tempfile.gettempdir()):
        for file in os.scandir(entry):
            os.remove(file)
"""
    with tempfile.TemporaryDirectory() as short:
        done = subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | {"TMPDIR": short},
            capture_output=True,
            text=True,
            timeout=300,
        )
    assert done.stdout.split() == ["7", "7"], done.stderr
