"""Fixed questions that earn no points. A mistake is named when the answers match its own."""

from grader.judge import Answer, msg, numbers, probe


@probe()
def centuries(student):
    years = [year for year in (1900, 2000, 2100) if numbers(student.is_leap(year), shape=())]
    return Answer.of(years, msg("leap-centuries", count=len(years)))
