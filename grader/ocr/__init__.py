"""Reads pictures: the labels and shapes of a plot, and the lines of a scanned page.

It takes and gives pixels and text, and knows nothing of documents. Only the capped child imports
its modules. The student kit leaves this folder out, and so does without its large libraries.
"""
