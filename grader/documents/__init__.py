"""Reports, answers and figures in any format, and the helpers that checks judge them with."""

from grader.documents.capped import start_reader
from grader.documents.model import Document, Documents, Figure, Paragraph, Plot, Sentence
from grader.documents.reading import given_by, read_documents

__all__ = [
    "Document",
    "Documents",
    "Figure",
    "Paragraph",
    "Plot",
    "Sentence",
    "given_by",
    "read_documents",
    "start_reader",
]
