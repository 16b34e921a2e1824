import pytest

from benchmarks.messy_class import tally


@pytest.mark.slow
def test_in_a_messy_class_only_real_doubts_go_to_review_and_nothing_is_lost_silently(grade):
    found = tally(18, lambda files: grade(files).result)
    assert found.in_review == {"loading.other-interface": 2}
    assert (found.needless, found.silent, found.silent_zeros) == ([], [], [])
