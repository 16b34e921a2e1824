"""What is particular to each LMS, one folder for each. `grader.systems` finds them.

To add an LMS, add a folder whose `__init__.py` gives its `TITLE` and imports nothing, with any of:

- `download.py`, which reads its archive of a class's submissions;
- `grade_file.py`, which fills in the file that it imports grades from;
- `api.py`, through which `grader sync` speaks to it.
"""
