"""An assignment's folder: read, put on top of the one that it extends, and validated."""

from grader.assignment.folders import SETTINGS_FILE, SHEET_SUFFIX, read_folder, write_folder
from grader.assignment.load import load_assignment
from grader.assignment.merged import with_authors_paths
from grader.assignment.model import Assignment

__all__ = [
    "SETTINGS_FILE",
    "SHEET_SUFFIX",
    "Assignment",
    "load_assignment",
    "read_folder",
    "with_authors_paths",
    "write_folder",
]
