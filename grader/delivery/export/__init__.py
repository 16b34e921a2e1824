"""`grader export`: from the gradebook to the files that an LMS imports."""
