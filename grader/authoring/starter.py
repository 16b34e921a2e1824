"""Makes the starter from the reference, by emptying the regions marked as the solution."""

import re

from grader.assignment import Assignment, read_folder
from grader.results import Files

REGION = re.compile(r"^([ \t]*)# <solution>\n.*?^[ \t]*# </solution>\n", re.MULTILINE | re.DOTALL)
GAP = r"\1raise NotImplementedError  # TODO: your code here / votre code ici\n"


def starter_of(assignment: Assignment) -> Files:
    """The reference's files that have a marked region, emptied."""
    sources = {
        name: content.decode().replace("\r\n", "\n")
        for name, content in read_folder(assignment.reference).items()
        if name.endswith(".py")
    }
    return {
        name: REGION.sub(GAP, source).encode()
        for name, source in sources.items()
        if REGION.search(source)
    }
