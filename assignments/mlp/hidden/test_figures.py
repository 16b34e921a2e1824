"""The five kinds of figure, and the comparison with the simple perceptron."""

from assignment.prose import findings

from grader.documents import may_hold_picture
from grader.judge import Note, check, fail, msg, once, review, show


def shows(hand_in, kind):
    gallery = findings.gallery(hand_in)
    if shown := gallery.shown.get(kind):
        if shown.evidence.text:
            show(shown.evidence.quote(msg("figures.evidence")))
        else:
            show(Note(msg("figures.by-look", file=shown.figure.file)))
        show_thumbnail(shown, findings.FIGURES[kind])
        return
    show_other_pictures(hand_in)
    if code := gallery.drawn.get(kind):
        show(code.quote(msg("figures.code")))
        fail(msg("figures.only-code"), credit=0.5)
    fail(msg("figures.missing"), nothing_handed_in=has_no_figure(hand_in))


@once
def has_no_figure(hand_in):
    return not may_hold_picture(hand_in.files, hand_in.handouts, hand_in.documents)


def show_thumbnail(shown, label):
    if shown.jpeg:
        show(shown.picture(label))


@once
def show_other_pictures(hand_in):
    """Called only when a kind is missing, since only then could they change the points."""
    gallery = findings.gallery(hand_in)
    for unread in gallery.unread:
        review(unread, parts=("figures",))
    for shown in gallery.unknown:
        show_thumbnail(shown, msg("figures.kind.unknown"))


@check(part="figures", points=0.8, fr="Une figure montre une surface de décision")
def test_figure_decision(hand_in):
    """A figure shows a decision surface."""
    shows(hand_in, "decision")


@check(part="figures", points=0.8, fr="Une figure montre des courbes d’apprentissage")
def test_figure_curves(hand_in):
    """A figure shows learning curves."""
    shows(hand_in, "curves")


@check(part="figures", points=0.8, fr="Une figure montre les poids appris")
def test_figure_weights(hand_in):
    """A figure shows the learned weights."""
    shows(hand_in, "weights")


@check(part="figures", points=0.8, fr="Une figure compare des architectures")
def test_figure_architectures(hand_in):
    """A figure compares architectures."""
    shows(hand_in, "architectures")


@check(part="figures", points=0.8, fr="Une figure montre le sur-apprentissage")
def test_figure_overfitting(hand_in):
    """A figure shows overfitting."""
    shows(hand_in, "overfitting")


@check(part="figures", points=1, fr="Le réseau est comparé au perceptron simple")
def test_figure_comparison(hand_in):
    """The network is compared with the simple perceptron."""
    if passage := findings.comparison(hand_in):
        show(passage.quote(msg("report.evidence")))
    elif "comparison" in findings.gallery(hand_in).shown | findings.gallery(hand_in).drawn:
        shows(hand_in, "comparison")
    else:
        show_other_pictures(hand_in)
        fail(msg("figures.no-comparison"), nothing_handed_in=has_no_figure(hand_in))
