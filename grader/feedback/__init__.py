"""Turns grades into what people read: the pages, and the summaries in a terminal."""

from grader.feedback.overview import Overview
from grader.feedback.pages import class_page, load_student_page, staff_page, student_page
from grader.feedback.staff import staff_path
from grader.feedback.student import all_public_pass
from grader.feedback.terminal import check_summary, class_summary, printable

__all__ = [
    "Overview",
    "all_public_pass",
    "check_summary",
    "class_page",
    "class_summary",
    "load_student_page",
    "printable",
    "staff_page",
    "staff_path",
    "student_page",
]
