"""The steps that bring an older gradebook to today's format, one module for each.

To change a table or a stored record: change `schema.py` or the record, write a module with a
`migrate(db)`, and add its name at the end of `STEPS`. A step sees the tables as the step before it
left them, so it uses SQL and plain JSON, never today's records. A released step is never edited.
"""

OLDEST_FORMAT = 3
"""That of the first release."""

STEPS = (
    "all_tables",  # to format 4
    "typed_origins",  # to format 5
    "staff_rights",  # to format 6
    "teams_and_decisions",  # to format 7
    "one_ledger",  # to format 8
    "rubric_items",  # to format 9
    "courses",  # to format 10
    "staff_and_requests",  # to format 11
)

FORMAT = OLDEST_FORMAT + len(STEPS)
