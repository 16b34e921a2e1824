"""A process that reads a student's file is killed, stalls or floods. Who is to blame?"""

import os
import sys
import threading

import pytest

from grader.documents import read_documents
from grader.documents.capped import reader_of
from grader.errors import GraderFault
from grader.intake import limits, programs
from grader.intake.limits import Budget
from grader.intake.programs import run_capped

NOTE = {"a.txt": b"We wrote this ourselves, and it is short."}


def test_a_report_whose_reader_is_killed_is_not_called_damaged():
    read_documents(NOTE, {})
    reader = reader_of(os.getpid()).process
    reader.suspend()
    threading.Timer(0.3, reader.kill).start()
    with pytest.raises(GraderFault, match="killed"):
        read_documents(NOTE, {})
    assert read_documents(NOTE, {}).prose


def test_an_archive_whose_reader_is_killed_is_not_called_damaged():
    with pytest.raises(GraderFault, match="killed"):
        run_capped([sys.executable, "-c", "import os; os.kill(os.getpid(), 9)"], b"", Budget())


def test_an_archives_reader_that_writes_too_much_is_ended(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SIZE", 1000)
    with pytest.raises(limits.Refused) as refused:
        run_capped([sys.executable, "-c", "print('x' * 5_000_000)"], b"", Budget())
    assert refused.value.cause.id == "intake.cause.too-large"


def test_a_stalled_reader_of_archives_is_our_fault(monkeypatch):
    monkeypatch.setattr(programs, "WALL_SECONDS", 0.05)
    with pytest.raises(GraderFault, match="too busy"):
        run_capped([sys.executable, "-c", "import time; time.sleep(30)"], b"", Budget())
