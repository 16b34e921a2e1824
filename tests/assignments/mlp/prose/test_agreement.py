"""Agreement with model-labelled reports.

The rules are tuned on both sets, which guard against regressions. A held-out figure needs new ones.
Run with `-s` to see the figures.
"""

import tomllib
from pathlib import Path

import pytest

from tests.support.reports import judged

NUMBERS = [f"1.1.{n}" for n in range(1, 6)] + ["1.2"] + [f"3.1.{n}" for n in range(1, 5)]
SECTIONS, TOPICS = 5, 12


@pytest.fixture(scope="module", params=["reports", "tuning_reports"])
def graded(request):
    folder = Path(__file__).parent.parent / request.param
    labels = tomllib.loads((folder / "labels.toml").read_text("utf-8"))
    print(f"\n{request.param}: {len(labels)} reports")
    return [(label, judged({name: (folder / name).read_bytes()})) for name, label in labels.items()]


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


def test_section_and_topic_verdicts_agree_with_the_labels(graded):
    assert len(graded) >= 30
    assert agreement(graded, {"sections": SECTIONS, "topics": TOPICS}) >= 0.95


def test_verdicts_on_answers_mostly_agree_with_the_labels(graded):
    assert agreement(graded, {"questions": len(NUMBERS)}) >= 0.9


def test_no_hollow_report_gets_more_than_a_tenth_of_the_points(graded):
    hollow = [found for label, found in graded if label["hollow"]]
    print(f"\n{len(hollow)} hollow reports: at most {max(sum(f.points) for f in hollow)} points")
    assert max(found.report for found in hollow) <= 1.5
    assert max(found.questions for found in hollow) <= 0.5
