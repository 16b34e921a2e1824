import re
from pathlib import Path

import grader

SQL = re.compile(
    r"\b(SELECT .* FROM|INSERT .*INTO|UPDATE .* SET|DELETE FROM)\b|\.(query|execute)\("
)


def test_no_sql_stands_outside_the_gradebook():
    package = Path(grader.__file__).parent
    files = [path for path in package.rglob("*.py") if SQL.search(path.read_text("utf-8"))]
    assert {path.relative_to(package).parts[0] for path in files} == {"gradebook"}
