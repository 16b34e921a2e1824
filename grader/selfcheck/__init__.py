"""The self-check: what runs on a student's machine, from a kit or as `grader check`."""
