"""`grader serve`: the upload hook, LTI and the review pages, in one process on one gradebook."""
