"""Passages and pictures that another hand-in has too are flagged, for staff only."""

import os
import re

from msgspec.structs import replace

from grader.documents import Passage, read_documents
from grader.gradebook.shared_work import with_shared_work
from grader.messages import Wording
from grader.outputs import write_outputs
from grader.outputs.forgetting import forget
from grader.outputs.render import student_files
from grader.results import Author, Outcome, Picture, Quote, msg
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


def test_of_several_others_the_first_three_are_named(book):
    for student in "kjihgfedcba":
        write(book, student)
    (flag,) = flags(book, "a")
    assert re.search(r"by b, c, d\W.*among others", flag)


def test_a_sentence_of_the_whole_class_names_nobody(book):
    for number in range(12):
        write(book, f"s{number}")
    (flag,) = flags(book, "s0")
    assert flag.endswith("also handed in by more than 10 others.")


def test_a_sentence_of_the_whole_class_does_not_hide_who_has_the_next_one(book):
    for number in range(11):
        write(book, f"s{number}")
    for student in ("y", "z"):
        write(book, student, quoted=f"{SHARED} {OWN.format('big')}")
    (flag,) = flags(book, "y")
    assert re.search(r"by z\W.*among others", flag)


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


def pages(book, student):
    kinds = (("staff", "html"), ("feedback", "html"), ("results", "json"))
    return [(book.folder / kind / f"{student}.{end}").read_text("utf-8") for kind, end in kinds]


def test_only_the_staff_page_shows_the_flag_and_it_follows_the_class(book):
    write(book, "a", picture="00ff")
    write_outputs(book)
    write(book, Author("b", "<i>Bo Liddell"), picture="00ff")
    write_outputs(book)
    staff, *students = pages(book, "a")
    assert staff.count("also handed in by &lt;i&gt;Bo Liddell") == 2
    assert not any("Liddell" in page or "also handed in" in page for page in students)


def test_forgetting_a_person_erases_their_fingerprints_and_their_name_in_flags(book):
    write(book, "a")
    alone = book.query("SELECT * FROM fingerprints")
    write(book, Author("b", "Bo Liddell"), besides=OWN.format("big"))
    write_outputs(book)
    forget(book, book.find("b"))
    assert book.query("SELECT * FROM fingerprints") == alone != []
    assert flags(book, "a") == [] and "Liddell" not in pages(book, "a")[0]


def test_a_students_page_has_no_flag_and_no_passage_that_is_for_the_marker(book):
    flagged = Quote(LABEL, "We reach 140 %.", "r.pdf", "Trials", page=3, flags=(msg("page.got"),))
    closest = Quote(LABEL, "A passing remark.", "r.pdf", for_staff=True)
    explains = Outcome("explains", "passed", 1.0, exhibits=(flagged, closest))
    hand_in(book, "a", outcome=replace(result(), outcomes=(*result().outcomes[:-1], explains)))
    write_outputs(book)
    staff, student, _ = pages(book, "a")
    assert "A passing remark." in staff and 'class="tag flag"' in staff
    assert "A passing remark." not in student and 'class="tag flag"' not in student
    assert "r.pdf</bdi>, page 3 · <bdi>Trials" in student


def test_a_new_flag_rewrites_the_staff_page_alone(book):
    write(book, "a")
    write_outputs(book)
    files = student_files(book.folder, "a")
    for file in files:
        os.utime(file, (0, 0))
    write(book, "b")
    write_outputs(book)
    assert [file.parent.name for file in files if file.stat().st_mtime] == ["staff"]
