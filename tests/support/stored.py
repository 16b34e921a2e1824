"""Gradebooks as released versions wrote them, from tests/gradebook/stored/.

Format 3 was written by commit de39bff, through its commands, for the assignment `sums`:

- `class`: a Moodle download graded twice, with a team (102 and 103), a damaged zip (108), second
  attempts (109, 110), every kind of decision, a typed cell and an export; then uploads through
  the hook (h1's grade was posted, h2's was still waiting) and through LTI.
- `synced`: two rounds of `sync`. A teacher has changed user-12's grade in Moodle.

`grades.json` is what that version said of each student.
"""

import gzip
import json
from pathlib import Path

from tests.support.servers import CHECK, write_assignment

FORMAT_3 = Path(__file__).parents[1] / "gradebook" / "stored" / "format_3"


def restore(name, folder):
    """Put the gradebook in `folder`, and give the grades that it had."""
    folder.mkdir(parents=True, exist_ok=True)
    packed = (FORMAT_3 / name / "gradebook.sqlite.gz").read_bytes()
    (folder / "gradebook.sqlite").write_bytes(gzip.decompress(packed))
    return json.loads((FORMAT_3 / name / "grades.json").read_bytes())


def write_class_assignment(folder):
    """The assignment that graded `class`."""
    style = CHECK.format(part="style", title="A large number adds.", a=1000)
    settings = (FORMAT_3 / "class" / "settings.toml").read_text("utf-8")
    return write_assignment(folder, f"\n{settings}", {"hidden/test_style.py": style})
