"""Anonymous marking: routes work with real names, and a marker's browser never gets them.

`pseudonyms` gives students and files other names, and `redaction` finds the real ones in text.
`outgoing` applies both to all that a template is given, so that a new page is anonymous too.
`incoming` turns the pseudonyms in an address or a form back, and takes no real id or file name.
"""
