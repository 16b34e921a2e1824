"""The topics of each section of the report."""

from assignment.prose import findings

from grader.judge import check, fail, msg


def treats(hand_in, topic, about=""):
    verdicts = findings.verdicts(hand_in)
    if passage := verdicts.topics.get(topic):
        findings.show_passage(hand_in, passage, msg("report.evidence"), about)
        return
    if passage := verdicts.closest.get(topic):
        findings.show_passage(hand_in, passage, msg("report.closest"), about, for_staff=True)
    why = msg("report.too-little") if verdicts.hollow else msg("report.topic-missing")
    fail(why, nothing_handed_in=findings.nothing_written(hand_in))


@check(
    part="report", points=1, fr="L’introduction mène du perceptron simple au perceptron multicouche"
)
def test_report_simple_to_multilayer(hand_in):
    """The introduction goes from the simple perceptron to the multilayer one."""
    treats(hand_in, "simple-to-multilayer")


@check(part="report", points=1, fr="Les méthodes décrivent l’architecture")
def test_report_architecture(hand_in):
    """The methods describe the architecture."""
    treats(hand_in, "architecture")


@check(part="report", points=1, fr="Les méthodes expliquent la rétropropagation")
def test_report_backpropagation(hand_in):
    """The methods explain backpropagation."""
    treats(hand_in, "backpropagation")


@check(part="report", points=1, fr="Les méthodes donnent le coût et la façon de le minimiser")
def test_report_cost(hand_in):
    """The methods give the cost and how it is minimised."""
    treats(hand_in, "cost")


@check(part="report", points=1, fr="Les résultats disent ce qui se passe sur XOR")
def test_report_xor(hand_in):
    """The results say what happens on XOR."""
    findings.show_other_flagged(hand_in)
    treats(hand_in, "xor", about="xor")


@check(part="report", points=1, fr="Les résultats portent aussi sur d’autres jeux de données")
def test_report_datasets(hand_in):
    """The results cover other data sets."""
    treats(hand_in, "datasets", about="results")


@check(part="report", points=1, fr="Les résultats montrent l’effet de l’architecture")
def test_report_architecture_effect(hand_in):
    """The results show the effect of the architecture."""
    treats(hand_in, "architecture-effect", about="results")


@check(part="report", points=1, fr="Les résultats commentent les courbes d’apprentissage")
def test_report_curves(hand_in):
    """The results comment on the learning curves."""
    treats(hand_in, "curves", about="results")


@check(part="report", points=1, fr="La discussion pèse les atouts et les défauts")
def test_report_strengths_weaknesses(hand_in):
    """The discussion weighs strengths and weaknesses."""
    treats(hand_in, "strengths-weaknesses")


@check(part="report", points=1, fr="La discussion traite du sur-apprentissage")
def test_report_overfitting(hand_in):
    """The discussion deals with overfitting."""
    treats(hand_in, "overfitting")


@check(part="report", points=1, fr="La discussion traite de la régularisation")
def test_report_regularisation(hand_in):
    """The discussion deals with regularisation."""
    treats(hand_in, "regularisation")


@check(part="report", points=1, fr="La conclusion fait le bilan ou ouvre des perspectives")
def test_report_summary_outlook(hand_in):
    """The conclusion sums up or looks ahead."""
    treats(hand_in, "summary-outlook")
