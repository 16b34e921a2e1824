"""Brings a course up to date for an export of its totals."""

from grader.course.book import CourseBook
from grader.course.outputs import write_student_pages, write_table
from grader.outputs import read_back


def read_spreadsheets(book: CourseBook) -> list[str]:
    """Take in what was typed in each lab's grades.xlsx. Gives lines for the user."""
    return [line for lab in book.lab_books for line in read_back(lab)]


def refresh_for_export(book: CourseBook) -> list[str]:
    """What `write_outputs` is to a lab. Every grade is scored afresh."""
    lines = read_spreadsheets(book)
    rows = book.table.rows_afresh(book.people())
    write_table(book, rows)
    write_student_pages(book, rows)
    return lines
