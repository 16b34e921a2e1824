"""A process that reads a student's file is killed, stalls or floods. Who is to blame?"""

import os
import sys
import threading

import pytest

from grader.documents import read_documents
from grader.errors import GraderFault
from grader.intake import archives, isolated, limits, programs
from grader.intake.limits import UnpackingBudget
from grader.support.children import call_capped, capped_child
from grader.support.watch import ProcessCaps

NOTE = {"a.txt": b"We wrote this ourselves, and it is short."}
RAR = archives.RAR + b" and whatever follows"
CAPS = ProcessCaps(seconds=10, memory=2**30, wall_seconds=60)


@pytest.fixture
def bsdtar_that_does(tmp_path, monkeypatch):
    if os.name == "nt":
        pytest.skip("a script is no program there")

    def install(statements):
        program = tmp_path / "bsdtar"
        program.write_text(f"#!{sys.executable}\nimport os, time\n{statements}\n")
        program.chmod(0o755)
        monkeypatch.setattr(programs, "bsdtar", lambda: str(program))
        return str(program)

    return install


def test_a_report_whose_reader_is_killed_is_not_called_damaged():
    read_documents(NOTE, {})
    reader = capped_child().process
    reader.suspend()
    threading.Timer(0.3, reader.kill).start()
    with pytest.raises(GraderFault, match="killed"):
        read_documents(NOTE, {})
    assert read_documents(NOTE, {}).prose


def test_an_archive_whose_reader_is_killed_is_not_called_damaged(bsdtar_that_does):
    bsdtar_that_does("os.kill(os.getpid(), 9)")
    with pytest.raises(GraderFault, match="killed"):
        archives.open_archive("a.rar", RAR, UnpackingBudget())


def test_an_archives_reader_that_writes_too_much_is_ended(bsdtar_that_does, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SIZE", 1000)
    opened = isolated.open_archive(RAR, 1000, 10, bsdtar_that_does("print('x' * 5_000_000)"))
    assert opened.cause.id == "intake.cause.too-large"


def test_a_stalled_reader_of_archives_is_our_fault(bsdtar_that_does, monkeypatch):
    monkeypatch.setattr(archives, "WALL_SECONDS", 0.3)
    bsdtar_that_does("time.sleep(30)")
    with pytest.raises(GraderFault, match="overloaded"):
        archives.open_archive("a.rar", RAR, UnpackingBudget())


def test_the_time_of_a_program_that_the_child_starts_counts(bsdtar_that_does):
    bsdtar_that_does("while time.process_time() < 20: pass")
    with pytest.raises(limits.ArchiveRefused) as refused:
        archives.open_archive("a.rar", RAR, UnpackingBudget(seconds=0.3))
    assert refused.value.cause.id == "intake.cause.too-slow"


def test_a_missing_library_is_our_fault_and_an_error_the_files():
    with pytest.raises(GraderFault, match=r"no_such_library.*Install the grader again"):
        call_capped("importlib:import_module", ("no_such_library",), int, CAPS)
    assert call_capped("builtins:int", ("twelve",), int, CAPS).stopped == "crash"
    assert call_capped("builtins:int", ("12",), int, CAPS).value == 12


def test_the_child_does_not_wait_on_standard_input():
    """On Windows, NumPy's import would wait behind that read."""
    assert call_capped("os:read", (0, 1), bytes, CAPS._replace(wall_seconds=5)).value == b""
