"""What is particular to each LMS, one folder for each. `grader.systems` finds them.

To add an LMS, add a folder whose `__init__.py` gives its `TITLE` and imports nothing, with any of:

- `download.py`, whose `DOWNLOAD` reads its archive of a class (see `grader.intake.downloads`);
- `roster.py`, whose `ROSTER` reads the people in its grade file (`grader.intake.roster`);
- `grade_file.py`, whose `GRADE_FILE` fills that file in (`grader.delivery.export.grade_file`);
- `api.py`, through whose `API` `grader sync` speaks to it (`grader.delivery.sync.api`);
- `lti.py`, whose `DIALECT` says how it departs from the standard (`grader.lms.lti.dialects`).

The folder's name becomes a value of `export --to`, and `sync` reads its token from
GRADER_NAME_TOKEN. `tests/lms/test_one_folder.py` has a small example.
"""
