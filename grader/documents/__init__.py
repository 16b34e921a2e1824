"""Reports, answers and figures in any format, and the helpers that checks judge them with."""

from grader.documents.answers import Question, answers_in, replies_in
from grader.documents.capped import start_reader
from grader.documents.collect import read_documents
from grader.documents.gallery import Gallery, sort_figures
from grader.documents.handouts import is_copied, ngrams_of
from grader.documents.kinds import Kind
from grader.documents.limits import HAS_OCR
from grader.documents.model import Document, Documents, Figure, Paragraph, Plot, Sentence
from grader.documents.presence import may_hold_picture, may_hold_writing
from grader.documents.sections import Outline, Report
from grader.documents.sentences import plain, split_sentences
from grader.documents.topics import Passage, Topic, Words

__all__ = [
    "HAS_OCR",
    "Document",
    "Documents",
    "Figure",
    "Gallery",
    "Kind",
    "Outline",
    "Paragraph",
    "Passage",
    "Plot",
    "Question",
    "Report",
    "Sentence",
    "Topic",
    "Words",
    "answers_in",
    "is_copied",
    "may_hold_picture",
    "may_hold_writing",
    "ngrams_of",
    "plain",
    "read_documents",
    "replies_in",
    "sort_figures",
    "split_sentences",
    "start_reader",
]
