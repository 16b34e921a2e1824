"""Agreement with reports that a model wrote and labelled. Run with `-s` to see the figures.

These guard against a step back, and are no measure of accuracy: see docs/reports.md for that.
The labels count a topic only in its own section, and an answer even when it is woven into prose,
so the rules differ from them on purpose in both.
"""

import tomllib
from pathlib import Path

import pytest

from tests.support.reports import judged

NUMBERS = [f"1.1.{n}" for n in range(1, 6)] + ["1.2"] + [f"3.1.{n}" for n in range(1, 5)]
SECTIONS, TOPICS = 5, 12
LEAST_AGREEMENT = {"reports": 0.97, "tuning_reports": 0.92}


def graded_in(name):
    folder = Path(__file__).parent.parent / name
    labels = tomllib.loads((folder / "labels.toml").read_text("utf-8"))
    print(f"\n{name}: {len(labels)} reports")
    return [(label, judged({file: (folder / file).read_bytes()})) for file, label in labels.items()]


@pytest.fixture(scope="module", params=list(LEAST_AGREEMENT))
def graded(request):
    return graded_in(request.param)


def verdicts(found):
    topics = {
        name.removeprefix("report_").replace("_", "-")
        for name, credit in found.credit.items()
        if name.startswith("report_") and credit == 1
    }
    answered = [credit for name, credit in found.credit.items() if name.startswith("question_")]
    return {
        "sections": {q.label.id.rpartition(".")[2] for q in found.exhibits["report_sections"]},
        "topics": topics - {"sections"},
        "questions": {number for number, credit in zip(NUMBERS, answered, strict=True) if credit},
    }


def agreement(graded, sizes):
    pairs = [(set(label[kind]), verdicts(found)[kind]) for label, found in graded for kind in sizes]
    missed = sum(len(labelled - given) for labelled, given in pairs)
    extra = sum(len(given - labelled) for labelled, given in pairs)
    total = len(graded) * sum(sizes.values())
    print(f"\n{', '.join(sizes)}: {total} verdicts, {missed} missed, {extra} wrongly given")
    return 1 - (missed + extra) / total


def test_section_and_topic_verdicts_agree_with_the_labels(graded, request):
    least = LEAST_AGREEMENT[request.node.callspec.params["graded"]]
    assert len(graded) >= 30
    assert agreement(graded, {"sections": SECTIONS, "topics": TOPICS}) >= least


def test_verdicts_on_answers_mostly_agree_with_the_labels(graded):
    assert agreement(graded, {"questions": len(NUMBERS)}) >= 0.92


def test_no_hollow_report_is_proposed_a_point(graded):
    hollow = [found for label, found in graded if label["hollow"]]
    assert {found.points for found in hollow} == {(0, 0, 0)}


def test_hard_reports_raise_no_doubt_and_seldom_get_a_point_that_their_labels_deny():
    graded = graded_in("fresh_reports")
    agreement(graded, {"sections": SECTIONS, "topics": TOPICS})
    wrongly_given = sum(
        len(given - set(label[kind]))
        for label, found in graded
        for kind, given in verdicts(found).items()
    )
    assert wrongly_given <= 10
    assert not any(found.reviews for _, found in graded)
