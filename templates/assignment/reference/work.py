def mean(values):
    """The mean of a list of numbers."""
    # <solution>
    return sum(values) / len(values)
    # </solution>
