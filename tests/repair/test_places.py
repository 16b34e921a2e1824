"""Which characters of a student's line a slip points at."""

PROPAGATE = "grad_input = self.weights.T @ delta"


def test_a_name_that_lacks_its_last_letter_is_marked_whole(mlp):
    [priced] = mlp.grade(mlp.changed({PROPAGATE: PROPAGATE.replace("weights", "weight")})).slips
    assert [line.text[slice(*line.mark)] for line in priced.slip.lines if line.mark] == ["weight"]
