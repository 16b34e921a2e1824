"""A course: several labs, each with its own gradebook, under one roster and one weighted total."""
