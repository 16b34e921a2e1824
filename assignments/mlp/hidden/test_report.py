"""The topics of each section of the report."""

from assignment.prose import findings
from assignment.prose.report import xor_claim

from grader.judge import check, fail, msg, review, show


def treats(hand_in, section, topic):
    verdicts, title = findings.verdicts(hand_in), findings.SECTIONS[section]
    if passage := verdicts.topics.get(topic) or verdicts.misplaced.get(topic):
        show(passage.quote(msg("report.evidence")))
    if topic in verdicts.misplaced:
        fail(msg("report.misplaced", section=title), credit=0.5)
    if section not in verdicts.sections:
        fail(msg("report.no-section", section=title))
    if not passage:
        fail(msg("report.not-treated", section=title))


@check(
    part="report", points=1, fr="L’introduction mène du perceptron simple au perceptron multicouche"
)
def test_report_simple_to_multilayer(hand_in):
    """The introduction goes from the simple perceptron to the multilayer one."""
    treats(hand_in, "introduction", "simple-to-multilayer")


@check(part="report", points=1, fr="Les méthodes décrivent l’architecture")
def test_report_architecture(hand_in):
    """The methods describe the architecture."""
    treats(hand_in, "methods", "architecture")


@check(part="report", points=1, fr="Les méthodes expliquent la rétropropagation")
def test_report_backpropagation(hand_in):
    """The methods explain backpropagation."""
    treats(hand_in, "methods", "backpropagation")


@check(part="report", points=1, fr="Les méthodes donnent le coût et la façon de le minimiser")
def test_report_cost(hand_in):
    """The methods give the cost and how it is minimised."""
    treats(hand_in, "methods", "cost")


@check(part="report", points=1, fr="Les résultats disent ce qui se passe sur XOR")
def test_report_xor(hand_in):
    """The results say what happens on XOR."""
    learned = hand_in.outcomes.get("xor_learned")
    if learned and learned.status != "passed":
        claim = xor_claim(findings.work(hand_in), findings.answers(hand_in).get("3.1.1"))
        if claim:
            words = claim.quote(msg("report.evidence")).text
            review(msg("report.xor-claim", file=claim.file, claim=words), parts=("xor", "report"))
    treats(hand_in, "results", "xor")


@check(part="report", points=1, fr="Les résultats portent aussi sur d’autres jeux de données")
def test_report_datasets(hand_in):
    """The results cover other data sets."""
    treats(hand_in, "results", "datasets")


@check(part="report", points=1, fr="Les résultats montrent l’effet de l’architecture")
def test_report_architecture_effect(hand_in):
    """The results show the effect of the architecture."""
    treats(hand_in, "results", "architecture-effect")


@check(part="report", points=1, fr="Les résultats commentent les courbes d’apprentissage")
def test_report_curves(hand_in):
    """The results comment on the learning curves."""
    treats(hand_in, "results", "curves")


@check(part="report", points=1, fr="La discussion pèse les atouts et les défauts")
def test_report_strengths_weaknesses(hand_in):
    """The discussion weighs strengths and weaknesses."""
    treats(hand_in, "discussion", "strengths-weaknesses")


@check(part="report", points=1, fr="La discussion traite du sur-apprentissage")
def test_report_overfitting(hand_in):
    """The discussion deals with overfitting."""
    treats(hand_in, "discussion", "overfitting")


@check(part="report", points=1, fr="La discussion traite de la régularisation")
def test_report_regularisation(hand_in):
    """The discussion deals with regularisation."""
    treats(hand_in, "discussion", "regularisation")


@check(part="report", points=1, fr="La conclusion fait le bilan ou ouvre des perspectives")
def test_report_summary_outlook(hand_in):
    """The conclusion sums up or looks ahead."""
    treats(hand_in, "conclusion", "summary-outlook")
