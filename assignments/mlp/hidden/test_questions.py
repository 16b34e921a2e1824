"""The ten questions of exercises 1.1, 1.2 and 3.1."""

from assignment.prose import findings

from grader.judge import check, fail, msg


def answered(hand_in, number, about=""):
    if passage := findings.answers(hand_in).get(number):
        findings.show_passage(hand_in, passage, msg("questions.evidence"), about)
        return
    if passage := findings.closest_answers(hand_in).get(number):
        findings.show_passage(hand_in, passage, msg("report.closest"), for_staff=True)
    nothing = findings.nothing_written(hand_in)
    fail(msg("questions.no-answer", number=number), nothing_handed_in=nothing)


@check(part="questions", points=1, fr="Question 1.1.1 : le sens du théorème d’approximation")
def test_question_theorem(hand_in):
    """Question 1.1.1: what the approximation theorem means."""
    answered(hand_in, "1.1.1")


@check(part="questions", points=1, fr="Question 1.1.2 : peut-on toujours trouver les poids")
def test_question_guarantee(hand_in):
    """Question 1.1.2: whether the weights can always be found."""
    answered(hand_in, "1.1.2")


@check(part="questions", points=1, fr="Question 1.1.3 : approximer et apprendre")
def test_question_learning(hand_in):
    """Question 1.1.3: approximating and learning."""
    answered(hand_in, "1.1.3")


@check(part="questions", points=1, fr="Question 1.1.4 : pourquoi des réseaux profonds")
def test_question_depth(hand_in):
    """Question 1.1.4: why networks are deep."""
    answered(hand_in, "1.1.4")


@check(part="questions", points=1, fr="Question 1.1.5 : d’autres approximateurs")
def test_question_school(hand_in):
    """Question 1.1.5: other approximators."""
    answered(hand_in, "1.1.5")


@check(part="questions", points=1, fr="Question 1.2 : la phrase sur les données")
def test_question_statement(hand_in):
    """Question 1.2: the statement on training data."""
    answered(hand_in, "1.2")


@check(part="questions", points=1, fr="Question 3.1.1 : le plus petit réseau pour XOR")
def test_question_smallest(hand_in):
    """Question 3.1.1: the smallest network for XOR."""
    answered(hand_in, "3.1.1", about="xor")


@check(part="questions", points=1, fr="Question 3.1.2 : le nombre de neurones cachés")
def test_question_width(hand_in):
    """Question 3.1.2: the number of hidden neurons."""
    answered(hand_in, "3.1.2", about="results")


@check(part="questions", points=1, fr="Question 3.1.3 : plusieurs couches cachées")
def test_question_layers(hand_in):
    """Question 3.1.3: several hidden layers."""
    answered(hand_in, "3.1.3", about="results")


@check(part="questions", points=1, fr="Question 3.1.4 : les poids initiaux")
def test_question_initialisation(hand_in):
    """Question 3.1.4: the initial weights."""
    answered(hand_in, "3.1.4", about="results")
