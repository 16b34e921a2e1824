"""Blackboard: its download and its grade file."""

TITLE = "Blackboard"
