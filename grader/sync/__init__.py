"""Pulls attempts from Moodle or Canvas, has them graded, and pushes grades and pages back."""

from grader.sync.connection import connect
from grader.sync.report import Report
from grader.sync.rounds import Sync

__all__ = ["Report", "Sync", "connect"]
