"""The authors' helpers, on a subject that has nothing to do with the bundled labs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.documents import Outline, Question, Topic, Words, answers_in, plain, read_documents
from grader.documents.sentences import is_prose, split_sentences

OUTLINE = Outline(
    {"aim": Words("aim|but"), "apparatus": Words("apparatus|materiel"), "data": Words("data")},
    loosely={"data": Words("readings")},
    asides=Words("references"),
)
PERIOD = Topic(Words("period"), Words(r"length|second|\d"), at_least=2)
STYLES = ["# {}", "## 2. {}", "**{}**", "{}", "{} :", "IV - {}", "3.1 {}", "{}: what we did"]


def document(text, name="a.md"):
    (found,) = read_documents({name: text.encode()}, {}).documents
    return found


def prose_by_section(report):
    return {name: [s.text for s in part if s.prose] for name, part in report.sections.items()}


@given(
    st.sampled_from(STYLES),
    st.sampled_from([str.title, str.upper]),
    st.sampled_from(["a.md", "a.txt"]),
    st.lists(st.integers(0, 3), min_size=3, max_size=3),
)
def test_each_sentence_goes_to_the_section_above_it(style, case, name, counts):
    expected = {
        section: [f"It swung {n} times in the {section} run." for n in range(count)]
        for section, count in zip(OUTLINE.sections, counts, strict=True)
    }
    text = "".join(
        "\n\n".join([style.format(case(section)), *sentences, ""])
        for section, sentences in expected.items()
    )
    (report,) = OUTLINE.reports_in(document(text, name))
    found = prose_by_section(report)
    assert {name: [s for s in found[name] if "swung" in s] for name in found} == expected


LINES = st.tuples(
    st.sampled_from([*STYLES, "- {}", "{}."]),
    st.sampled_from(["Aim", "Data", "Apparatus and data", "Readings", "References", "1.1", "?"])
    | st.text(max_size=8),
)


@given(st.lists(LINES, max_size=25))
def test_no_arrangement_of_headings_loses_or_invents_a_sentence(lines):
    whole = document("Start\n\n" + "\n\n".join(style.format(words) for style, words in lines))
    reports = OUTLINE.reports_in(whole)
    assert [sentence for report in reports for sentence in report.sentences] == whole.sentences
    for report in reports:
        assert report.sections.keys() <= OUTLINE.sections.keys()
        texts = {sentence.text for sentence in report.sentences}
        assert all(s.text in texts for part in report.sections.values() for s in part)


def test_a_loose_name_heads_a_section_only_if_no_plain_one_does():
    text = "# Aim\n\n# Readings\n\nIt swung 3 times.\n\n# References\n\nIt is in a book.\n\n"
    (report,) = OUTLINE.reports_in(document(text))
    assert prose_by_section(report) == {"aim": [], "data": ["It swung 3 times."]}
    (report,) = OUTLINE.reports_in(document(text + "# Data"))
    assert prose_by_section(report)["data"] == []


def test_a_heading_of_ones_own_goes_to_the_section_of_what_stands_under_it():
    outline = Outline(
        OUTLINE.sections, contents={"apparatus": [Topic(Words("bob"), Words("steel"))]}
    )
    text = "# Aim\n\nWe time a pendulum.\n\n# On the bench\n\nThe bob is of steel.\n\n# Data"
    (report,) = outline.reports_in(document(text))
    assert prose_by_section(report) == {
        "aim": ["We time a pendulum."],
        "apparatus": ["The bob is of steel."],
        "data": [],
    }


def test_the_closest_passage_is_given_even_when_it_does_not_cover_the_topic():
    sentences = document("We like the period. The period is in seconds. It rained.").sentences
    assert PERIOD.passage_in(sentences) is None
    assert PERIOD.closest_in(sentences).text == "The period is in seconds."


def test_a_topic_needs_its_subject_and_details_and_quotes_them():
    assert PERIOD.passage_in(document("We looked at the period with care.").sentences) is None
    text = "It was raining. The period grows with length. It took seconds. We went home."
    passage = PERIOD.passage_in(document(text).sentences)
    assert passage.text == "The period grows with length. It took seconds."
    assert PERIOD.passage_in(document("## Period\n\nIt is 2 seconds.").sentences)


def test_an_answer_is_found_under_its_question_or_its_number():
    questions = [
        Question("2.1.1", Words("mass"), Words("no\\b"), PERIOD),
        Question("2.1.2", Words("length"), Words("longer"), PERIOD),
    ]
    text = "Does the mass matter? No.\n\n## Exercise 2.1\n\n2) It takes longer."
    found = answers_in(document(text).sentences, questions)
    assert {number: passage.text for number, passage in found.items()} == {
        "2.1.1": "No.",
        "2.1.2": "2. It takes longer.",
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The bob is heavy.", True),
        ("Période : 2,1 s pour 1 m", True),
        ("Étude du pendule simple", False),
        ("la masse, la longueur, la période, l’angle et le frottement.", False),
        ("Why does it slow down?", False),
        ("This section will describe the apparatus.", False),
        ("Décrivez le montage avec soin.", False),
        ("We did not measure the angle.", False),
        ("Remember to weigh the bob again.", False),
        ("The period is in the attached notebook.", False),
        ("La mesure de la période est en attente.", False),
        ("Refaire la mesure donne la même période.", True),
        ("it is it is it is it is it is it is.", False),
    ],
)
def test_prose_states_something(text, expected):
    assert is_prose(plain(text)) is expected


@given(st.text())
def test_cutting_into_sentences_loses_no_character(text):
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())


def test_a_blank_in_angle_brackets_is_not_dropped_as_a_tag():
    found = document("It swings for <some time> at first. It then <b>slows</b> down a lot.")
    assert [(s.text, s.prose) for s in found.sentences] == [
        ("It swings for <some time> at first.", False),
        ("It then slows down a lot.", True),
    ]


@pytest.mark.parametrize(("after", "placed"), [("Data", True), ("Remarks", False)])
def test_one_topic_places_a_heading_that_fills_the_only_gap_in_the_outline(after, placed):
    topics = {"apparatus": [Topic(Words("string"), Words("long"))], "data": [PERIOD]}
    order = {**OUTLINE.sections, "end": Words("end")}
    text = (
        "# Aim\n\nWe time a pendulum.\n\n# Our pendulum\n\nIts period is 2 seconds.\n\n"
        f"The string is a metre long.\n\n# {after}\n\nIt swung 9 times."
    )
    (report,) = Outline(order, contents=topics).reports_in(document(text))
    assert ("apparatus" in report.sections) == placed
