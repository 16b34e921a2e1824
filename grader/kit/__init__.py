"""The student kit: what writes it (`writing`), and the self-check that it runs (`launch`)."""
