"""Lists hand-ins that are unusually alike. It is for staff, and never changes a grade."""

from grader.similarity.page import similarity_page
from grader.similarity.search import AlikePair, SimilarityFindings, search

__all__ = ["AlikePair", "SimilarityFindings", "search", "similarity_page"]
