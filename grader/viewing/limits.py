"""How much of a submission the desk shows. The rest can be downloaded."""

from grader.documents.limits import MB
from grader.support.watch import ProcessCaps

FILES = 40
CONTENTS = 120 * MB
ALL_HTML = 4_000_000
SECONDS = 30
GALLERY = 200
LISTED = 500
"""These six are for a submission; the next four are for one file."""
CHARACTERS = 300_000
ELEMENTS = 50_000
PICTURES = 200
FORMULAS = 3000

FORMULA_CHARACTERS = 5000
OUTPUT_CHARACTERS = 5000
"""Of what one cell of a notebook printed."""
SVG_BYTES = 5 * MB
PAGE_WIDTH = PICTURE_SIDE = 1400  # pixels
CACHE = 256 * MB

RUN_SECONDS = 60
RUN_FILES = 1000
RUN_BYTES = 24 * MB
"""Of the submission's files, which are written beside the one that is run."""
RUN_CHARACTERS = 200_000
RUN_PLOTS = 30

FILE_CAPS = ProcessCaps(seconds=15, memory=768 * MB, wall_seconds=90)
UPLOAD_CAPS = ProcessCaps(seconds=45, memory=1500 * MB, wall_seconds=180)
