"""The server of a course: its own pages, and each lab's under a prefix."""
