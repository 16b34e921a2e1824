"""Finds the graded code in a hand-in by parsing it, and has the sandbox load it on demand."""

from grader.loading.program import Program, find_program, payload_of
from grader.loading.settling import settle

__all__ = ["Program", "find_program", "payload_of", "settle"]
