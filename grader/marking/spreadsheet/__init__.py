"""Reads the marks and comments that staff type in grades.xlsx."""
