"""Finds the smallest edits under which a student's own code passes. See docs/repair.md."""

from grader.repair.confirming import Regrading
from grader.repair.repairer import Repairer

__all__ = ["Regrading", "Repairer"]
