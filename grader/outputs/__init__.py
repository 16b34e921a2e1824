"""The files of the output folder. All can be rendered again from the gradebook."""

from grader.outputs.compare import Move, compare
from grader.outputs.files import write_file
from grader.outputs.forgetting import SIMILARITY_PAGE, forget
from grader.outputs.render import read_back, refuse_to_overwrite, write_outputs

__all__ = [
    "SIMILARITY_PAGE",
    "Move",
    "compare",
    "forget",
    "read_back",
    "refuse_to_overwrite",
    "write_file",
    "write_outputs",
]
