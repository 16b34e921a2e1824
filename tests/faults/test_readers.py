"""A process that reads a student's file is killed from outside. The file is not to blame."""

import os
import sys
import threading

import pytest

from grader.documents import read_documents
from grader.documents.capped import reader_of
from grader.errors import GraderFault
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
