from dataclasses import replace
from datetime import datetime

import pytest
from babel.dates import format_datetime
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import UserError
from grader.intake import read_input
from grader.intake.dates import parse_date
from grader.intake.downloads import download_formats
from grader.intake.names import lacking
from tests.support import lms_files as lms
from tests.support.lms_files import NOON, Student, classroom
from tests.support.packaging import wrapped, write_folder, zipped

DOWNLOADS = {
    "moodle": lms.moodle_download,
    "moodle-old": lambda students: lms.moodle_download(students, "old"),
    "moodle-flat": lambda students: lms.moodle_download(students, "flat"),
    "moodle-blind": lambda students: lms.moodle_download(students, blind=True),
    "canvas": lms.canvas_download,
    "brightspace": lms.brightspace_download,
    "brightspace-flat": lambda students: lms.brightspace_download(students, " - "),
    "blackboard": lms.blackboard_download,
    "blackboard-french": lambda students: lms.blackboard_download(
        students, "TP réseaux", "tentative"
    ),
}
SAVED = {
    "zip": lambda folder, files: write_folder(folder, {"d.zip": zipped(files)}) / "d.zip",
    "unpacked": write_folder,
    "wrapped": lambda folder, files: write_folder(folder, wrapped(files) | {"w.csv": b""}),
    "zip-in-a-folder": lambda folder, files: write_folder(folder, {"d.zip": zipped(files)}),
}


@pytest.fixture
def read(tmp_path):
    def read(files):
        entries = read_input(SAVED["zip"](tmp_path, files))
        return {entry.submission.authors[0].id: entry for entry in entries}

    return read


def doubts(entry):
    return [review.message.id for review in entry.submission.reviews]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", DOWNLOADS)
def test_each_download_is_recognised_and_namesakes_stay_apart(tmp_path, form, saved):
    students = [
        *classroom(2),
        Student(99, "Zoé", "Lefèvre", {"2_34_my tp.py": b"x", "n.csv": b"y"}),
    ]
    entries = read_input(SAVED[saved](tmp_path, DOWNLOADS[form](students)))
    assert {e.submission.authors[0].id: e.read() for e in entries} == {
        s.login if "blackboard" in form else str(s.number): s.files for s in students
    }
    assert {e.submission.origin.lms for e in entries} == {form.partition("-")[0]}
    assert not any(map(doubts, entries))


def test_moodles_online_text_joins_the_files_and_junk_is_dropped(read):
    [entry] = read(
        {
            "Zoé_4821_assignsubmission_file/src/tp.py": b"1",
            "Zoé_4821_assignsubmission_file_.DS_Store": b"",
            "Zoé_4821_assignsubmission_onlinetext/texteenligne.html": b"2",
        }
    ).values()
    assert entry.read() == {"src/tp.py": b"1", "texteenligne.html": b"2"}


def test_moodles_default_group_goes_to_review(read):
    [entry] = read({"Groupe par défaut_assignsubmission_file/tp.py": b"1"}).values()
    assert doubts(entry) == ["intake.unclaimed"]


def test_two_people_under_one_moodle_number_stop_the_run(read):
    with pytest.raises(UserError, match="two downloads"):
        read({f"{name}_1_assignsubmission_file/a.py": b"" for name in ("Ann", "Bob")})


def test_a_hand_in_added_to_a_download_is_graded_and_reviewed(read):
    entries = read(lms.moodle_download(classroom(2)) | {"by mail.py": b"1"})
    assert (entries["by mail"].read(), doubts(entries["by mail"])) == (
        {"by mail.py": b"1"},
        ["intake.stray"],
    )


@pytest.mark.parametrize(
    ("path", "student", "file", "late"),
    [
        ("lefèvrezoé_LATE_5012_880431_tp.py", "5012", "tp.py", True),
        ("lefevre_zoe_late_5012_880431_tp.py", "5012", "tp.py", True),
        ("lefèvrezoé_5012_880431_1_2_LATE_3_4_tp.py", "5012", "1_2_LATE_3_4_tp.py", False),
        ("late_5012_880431_tp.py", "5012", "tp.py", False),
        ("12_5012_880431_tp.py", "5012", "tp.py", False),
        ("binôme3_5012_880431_tp.py", "5012", "tp.py", False),
        ("zoe_12_345_21900123_tp.py", "12", "21900123_tp.py", False),
        ("team_3_5012_880431_tp.py", "5012", "tp.py", False),
        ("lefèvrezoé_5012_text.html", "5012", "text.html", False),
        ("anon_Xk3fQ_880431_tp.py", "anon_Xk3fQ", "tp.py", False),
        ("LATE_anon_12345_880431_tp.py", "anon_12345", "tp.py", True),
    ],
)
def test_trap_10_neither_late_nor_a_digit_in_a_name_is_taken_for_an_id(
    read, path, student, file, late
):
    entry = read({path: b"1"})[student]
    assert (entry.read(), entry.submission.late) == ({file: b"1"}, late)


def test_trap_10_a_file_that_canvas_renamed_gets_its_name_back(read):
    report = b"![](loss.png) ![](figure-1.png)"
    files = dict.fromkeys(["couche-1.py", "v-1.py", "v-2.py", "loss-2.png", "figure-1.png"], b"")
    [entry] = read(lms.canvas_download([Student(5, "A", "B", files | {"r.md": report})])).values()
    assert set(entry.read()) == {
        "couche.py",
        "v-1.py",
        "v-2.py",
        "loss.png",
        "figure-1.png",
        "r.md",
    }


def test_a_plain_folder_with_numbers_in_its_names_is_not_canvas(read):
    names = ["ann_2024_1_tp", "bob_2024_2_tp", "cy_2024_3_tp"]
    assert list(read({f"{name}.py": b"" for name in names})) == names


@pytest.mark.parametrize("form", ["brightspace", "brightspace-flat", "blackboard"])
def test_the_latest_attempt_counts_by_date_not_by_name(read, form):
    first = Student(5, "A", "B", {"old.py": b"1"}, time=datetime(2024, 3, 9, 9, 5))
    last = replace(first, files={"new.py": b"2"}, time=datetime(2024, 3, 10, 0, 30))
    [entry] = read(DOWNLOADS[form]([last, first])).values()
    assert (entry.read(), entry.submission.time, doubts(entry)) == (last.files, last.time, [])


def test_a_report_sent_after_the_code_does_not_replace_it(read):
    code = Student(5, "A", "B", {"tp.py": b"1"}, time=datetime(2024, 3, 9, 9, 5))
    [entry] = read(lms.brightspace_download([code, Student(5, "A", "B", {"r.pdf": b"2"})])).values()
    assert (set(entry.read()), doubts(entry)) == ({"tp.py", "r.pdf"}, ["intake.earlier-attempt"])


def test_attempts_whose_dates_cannot_be_read_go_to_review(read):
    files = {f"5-8 - A B - {day} Okt 2024 1405/tp.py": b"" for day in (9, 10)}
    assert doubts(read(files)["5"]) == ["intake.undated-attempts"]


def test_blackboard_without_receipts_still_finds_the_usernames(read):
    files = {f"TP_1_{who}_attempt_2024-03-12-14-05-33_tp.py": b"" for who in ("a_b", "cy")}
    assert set(read(files)) == {"a_b", "cy"}


@pytest.mark.parametrize(
    "text",
    [
        "Tuesday, 12 March 2024, 2:05 PM",
        "mardi 12 mars 2024, 14:05",
        "Mar 12, 2024 205 PM",
        "12 March, 2024 2_05\u202fp.m.",
        "12 mars 2024 à 14 h 05",
        "2024-03-12 14:05:00",
        "Mar 12, 2024 2.05.00 PM",
    ],
)
def test_dates_are_read_as_each_system_spells_them(text):
    assert parse_date(text) == NOON


@pytest.mark.parametrize("text", ["-", "03/04/2024 14:05", "31 February 2024, 14:05"])
def test_an_ambiguous_or_impossible_date_is_not_guessed(text):
    assert parse_date(text) is None


@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)),
    st.sampled_from(["EEEE, d MMMM y, h:mm a", "EEEE d MMMM y, HH:mm", "MMM d, y hmm a"]),
    st.sampled_from(["en", "fr"]),
)
def test_any_date_is_read_back(time, spelling, language):
    text = format_datetime(time, spelling, locale=language)
    assert parse_date(text) == time.replace(second=0, microsecond=0)


NAMES = st.text("abéZ -'2", min_size=1, max_size=12).map(lambda text: f"N{text}x")
BITS = ["_", "12", "LATE", " - ", "é", "_assignsubmission_file", "_attempt_", "Mar 1, 2024 105 PM"]
FILES = st.lists(st.sampled_from(BITS), max_size=6).map(lambda bits: "".join(bits) + "tp.py")


@given(st.sampled_from(sorted(DOWNLOADS)), st.integers(100, 10**6), NAMES, NAMES, FILES)
def test_whatever_the_names_the_number_and_the_file_come_back(form, number, first, last, file):
    student = Student(number, first, last, {file: b"work"})
    [path] = [path for path, data in DOWNLOADS[form]([student]).items() if data == b"work"]
    piece = download_formats()[form.partition("-")[0]].parse(path)
    assert piece.file == file
    assert piece.student.endswith(student.login) or piece.student == str(number)


@given(st.lists(st.sampled_from([*BITS, "/", "2024-13-45-99-99-99", "\n", "٣"])).map("".join))
def test_no_name_breaks_a_parser(path):
    for form in download_formats().values():
        piece = form.parse(path)
        assert piece is None or (piece.student and path.endswith(piece.file))


def test_a_students_file_name_cannot_change_which_system_it_is(read):
    students = classroom(3)
    students[0].files = {"x_1_assignsubmission_file_tp.py": b""}
    assert set(read(lms.canvas_download(students))) == {"4821", "4822", "4823"}


def test_a_folder_that_holds_a_download_among_other_things_is_refused(tmp_path):
    write_folder(tmp_path, wrapped(lms.moodle_download(classroom(2)), "tp") | {"sheet.pdf": b""})
    with pytest.raises(UserError, match="whole download"):
        read_input(tmp_path)


@pytest.mark.parametrize("form", ["moodle", "canvas"])
def test_a_zipped_download_among_other_things_is_not_graded_as_one_student(tmp_path, form):
    files = {"submissions.zip": zipped(DOWNLOADS[form](classroom(2))), "upload/grades.csv": b""}
    with pytest.raises(UserError, match="whole download"):
        read_input(write_folder(tmp_path, files))


@pytest.mark.parametrize(
    "names",
    [
        ["mlp_2_2190012_ann.zip", "mlp_2_2190013_bob.7z", "mlp_2_2190014_cy.ipynb"],
        ["mlp_1_2190012_ann.zip", "mlp_1_2190013_bob.zip", "mlp_2_2190014_cy.zip"],
        ["tp_2_2190012_ann.py", "tp_2_2190013_bob.py", "tp_2_2190014_cy.py"],
    ],
)
def test_students_whose_files_share_a_number_are_not_one_canvas_student(read, names):
    assert len(read(dict.fromkeys(names, b""))) == 3


def test_one_file_sent_again_replaces_that_file_alone(read):
    first = Student(5, "A", "B", {"a.py": b"1", "test.py": b"2"}, time=datetime(2024, 3, 9, 9, 5))
    [entry] = read(lms.brightspace_download([first, Student(5, "A", "B", {"a.py": b"3"})])).values()
    assert entry.read() == {"a.py": b"3", "test.py": b"2"}
    assert doubts(entry) == ["intake.earlier-attempt"]


@pytest.mark.parametrize(
    ("before", "after", "graded", "doubt"),
    [
        ("a.py r.pdf", "a.py answers.md", "a.py answers.md r.pdf", "earlier-attempt"),
        ("a.py test.py", "a.py r.pdf", "a.py r.pdf test.py", "earlier-attempt"),
        ("README.md", "all.zip:a.py", "README.md all.zip", "earlier-attempt"),
        ("all.zip:a.py,r.pdf", "test.py", "test.py", "earlier-dropped"),
        ("damaged.zip", "test.py", "test.py", "earlier-dropped"),
        ("a.py b.py", "a_fixed.py", "a_fixed.py", "earlier-dropped"),
        ("a.py b.py", "fix.zip:a.py", "fix.zip", "earlier-dropped"),
        ("tp.zip:a.py,b.py", "tp.zip:a.py", "tp.zip", "earlier-dropped"),
        ("v1.zip:a.py,r.pdf", "v2.zip:a.py", "v2.zip", "earlier-dropped"),
        ("a.py report.docx", "a.py appendix.docx", "a.py appendix.docx", "earlier-dropped"),
        ("a.py part-1.pdf", "a.py part-2.pdf", "a.py part-2.pdf", "earlier-dropped"),
        ("a.py r.pdf", "a.py r-1.pdf", "a.py r-1.pdf", ""),
        ("a.py REPORT.md", "a.py README.md", "README.md a.py", "earlier-dropped"),
        ("a.py test.py", "a.py plots.py", "a.py plots.py", "earlier-dropped"),
        ("a.py b.py", "a.py b_fixed.py", "a.py b_fixed.py", ""),
        ("a.py Report.docx", "a.py report_v2-final.pdf", "a.py report_v2-final.pdf", ""),
        ("a.py r.docx", "a.py r.pdf", "a.py r.pdf", ""),
        ("a.py b.py", "all.zip:src/a.py,b.py", "all.zip", ""),
        ("all.zip:a.py", "a.py", "a.py", ""),
        ("v1.zip:a.py,r.docx,r.pdf,run.log", "v2.zip:b.py,r.pdf", "v2.zip", ""),
    ],
)
def test_earlier_work_is_dropped_in_silence_only_if_something_takes_its_place(
    read, before, after, graded, doubt
):
    def files(names, content):
        return {
            name: zipped(dict.fromkeys(inside.split(","), content)) if inside else content
            for name, _, inside in (each.partition(":") for each in names.split())
        }

    first = Student(5, "A", "B", files(before, b"1"), time=datetime(2024, 3, 9))
    last = Student(5, "A", "B", files(after, b"2"))
    [entry] = read(lms.brightspace_download([first, last])).values()
    assert sorted(entry.read()) == graded.split()
    assert doubts(entry) == [f"intake.{doubt}"] * bool(doubt)


@pytest.mark.parametrize("who", ["ann_", "ann_ "])
def test_a_blackboard_username_is_never_blank(read, who):
    assert list(read({f"TP_{who}_attempt_2024-03-12-14-05-33_tp.py": b""})) == [who]


def test_a_name_that_is_only_canvass_mark_is_kept(read):
    assert read({"zoe_5_8_-1.py": b"1"})["5"].read() == {"-1.py": b"1"}


STEMS, SUFFIXES = ["tp", "test_tp", "report", "appendix"], [".py", ".pdf", ".docx", ".md", ".png"]
HANDED = st.sets(st.tuples(st.sampled_from(STEMS), st.sampled_from(SUFFIXES)).map("".join))


@given(HANDED, HANDED)
def test_a_report_is_lacking_exactly_when_no_report_has_its_name(earlier, later):
    def reports(names):
        return {name.partition(".")[0] for name in names if not name.endswith((".py", ".png"))}

    assert reports(lacking(earlier, later)) == reports(earlier) - reports(later)
    assert lacking(earlier, {f"moved/{name}" for name in earlier} | later) == []
