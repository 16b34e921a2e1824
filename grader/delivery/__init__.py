"""Gets grades to their destinations: a grade file, an LMS, the webhook."""
