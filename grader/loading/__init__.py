"""Finds the graded code in a hand-in by parsing it, and has the sandbox load it on demand."""

from grader.loading.near_tests import unread_comparison
from grader.loading.own_tests import find_tests
from grader.loading.patches import Patch, likely_experiments
from grader.loading.program import Program, find_program, payload_of
from grader.loading.second_try import may_skip
from grader.loading.settling import doubts, settle
from grader.loading.trials import try_faults

__all__ = [
    "Patch",
    "Program",
    "doubts",
    "find_program",
    "find_tests",
    "likely_experiments",
    "may_skip",
    "payload_of",
    "settle",
    "try_faults",
    "unread_comparison",
]
