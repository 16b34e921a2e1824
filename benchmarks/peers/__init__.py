"""The grader beside other ways to grade, on the same submissions and the same checks."""
