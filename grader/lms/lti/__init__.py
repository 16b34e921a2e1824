"""LTI 1.3: students and staff come in from their LMS, and grades go back to it.

An administrator registers a platform, and an instructor connects a course, each with a one-time
secret from `grader lti`. A launch from any other course is refused, whatever its roles.

This folder follows the standard. Where an LMS departs from it, that LMS's `lti.py` says so: see
`dialects.py`. The routes are in `grader/server/lti/`, and the tables in `grader/gradebook/lti.py`.
"""
