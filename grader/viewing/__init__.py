"""A student's work as it was written, for the marker, and running it on request.

Files are parsed in the capped child only (`child.py`). What comes out is pictures, and HTML that
has been through one allow-list (`cleaning.py`). `library.py` is where the server asks for both.
"""
