"""Moodle: its download, its grade file and its API."""

TITLE = "Moodle"
