"""Builds the student kit. What the kit runs is in `grader.selfcheck`."""
