"""Brightspace: its download and its grade file."""

TITLE = "Brightspace"
