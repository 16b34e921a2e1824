from grader.judge import check, expect


@check
def test_mean(student):
    """The mean of 1, 2 and 4 is 7/3."""
    expect(student.mean([1, 2, 4]), "mean([1, 2, 4])").close_to(7 / 3)
