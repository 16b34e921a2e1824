"""Pulls attempts from an LMS, has them graded, and pushes grades and pages back."""

from grader.delivery.sync.connection import connect
from grader.delivery.sync.report import RoundReport
from grader.delivery.sync.rounds import Sync

__all__ = ["RoundReport", "Sync", "connect"]
