"""What is particular to each LMS, one folder for each. `grader.systems` finds them.

To add an LMS, add a folder whose `__init__.py` gives its `TITLE` and imports nothing, with any of:

- `download.py`, which reads its archive of a class's submissions;
- `roster.py`, which reads the people in its grade file;
- `grade_file.py`, which fills that file in;
- `api.py`, through which `grader sync` speaks to it;
- `lti.py`, which says how it departs from the standard in `lti/`.
"""
