"""The way back to an LMS. Each system's module fills in the instructor's own grade file."""
