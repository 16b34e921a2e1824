"""Passages and pictures that another hand-in has too are flagged, for staff only."""

from msgspec.structs import replace

from grader.documents import Passage, read_documents
from grader.gradebook.shared_work import with_shared_work
from grader.messages import Wording
from grader.results import Author, Outcome, Picture, msg
from tests.support.gradebooks import hand_in, result

SHARED = "With thirty points only, our widest network learned the noise by heart in 300 epochs."
OWN = "Our {} network separates the two moons well before the end of its training run."
LABEL = msg("page.files")


def write(book, *students, quoted=SHARED, besides="", picture="", content=None):
    documents = read_documents({"r.md": f"{quoted}\n\n{besides}".encode()}, {})
    exhibits = (Passage.of(documents.documents[0].paragraphs[0].sentences).quote(LABEL),)
    if picture:
        exhibits += (Picture(LABEL, "a.png", b"", fingerprint=picture),)
    judged = result(extracts={"prose": documents.prose})
    outcomes = (*judged.outcomes[:-1], Outcome("explains", "passed", 1.0, exhibits=exhibits))
    hand_in(book, *students, outcome=replace(judged, outcomes=outcomes), content=content)


def flags(book, student, **options):
    grade = with_shared_work(book, book.grade(student), **options)
    return [Wording("en")(f) for e in grade.result.outcomes[-1].exhibits for f in e.flags]


def test_a_sentence_is_found_wherever_the_other_has_it_and_whatever_its_numbers(book):
    write(book, "a")
    write(book, Author("b", "Bo Li"), quoted=OWN.format("big"), besides=SHARED.replace("300", "9"))
    write(book, "c", quoted=OWN.format("small"))
    assert flags(book, "a") == ["A sentence of this passage was also handed in by Bo Li [b]."]
    assert flags(book, "b") == flags(book, "c") == []


def test_a_short_sentence_is_alike_by_chance(book):
    for student in "ab":
        write(book, student, quoted="The network solves XOR in 300 epochs.")
    assert flags(book, "a") == []


def test_two_identical_uploads_flag_each_other(book):
    for student in "ab":
        write(book, student, content=b"the same")
    assert flags(book, "a")[0].endswith("by b.") and flags(book, "b")[0].endswith("by a.")


def test_the_same_picture_is_flagged(book):
    for student, picture in (("a", "00ff"), ("b", "00ff"), ("c", "ff00")):
        write(book, student, quoted=OWN.format(student * 2), picture=picture)
    assert flags(book, "a") == ["The same picture was also handed in by b."]
    assert flags(book, "c") == []


def test_ones_own_attempts_and_past_partners_are_no_other_hand_in(book):
    write(book, "a", "b")
    write(book, "a")
    write(book, "b")
    assert flags(book, "a") == flags(book, "b") == []


def test_a_sentence_of_the_whole_class_names_only_a_few(book):
    for number in range(12):
        write(book, f"s{number}")
    (flag,) = flags(book, "s0")
    assert flag.count(" s") == 1 + 3 and "others" in flag


def test_a_marker_is_not_told_the_name_of_a_student_whom_they_may_not_see(book):
    write(book, "a")
    write(book, "secret")
    (flag,) = flags(book, "a", may_name=lambda student: student == "a")
    assert "secret" not in flag and "another course" in flag


def test_no_stored_result_or_grade_holds_the_flag(book):
    write(book, "a")
    before = book.grade("a").result
    write(book, "b")
    assert book.grade("a").result == before and book.grade("a").final
