"""For authors: start an assignment, generate what follows from its reference, and test it."""
