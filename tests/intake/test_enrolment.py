import io
from dataclasses import replace
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from grader.errors import GraderFault, UserError
from grader.intake import enrol, read_input, unpack
from grader.intake.roster import read_roster
from grader.messages import set_staff_language
from grader.results import Author
from tests.support import lms_files as lms
from tests.support.lms_files import NOON, Student, as_csv, classroom
from tests.support.packaging import write_folder, zipped

ROWS = [["id", "name", "group"], ["007", "Zoé Lefèvre", "A"], ["8", "=1+1", "A"], ["9", "<b>", ""]]
PLAIN = {"ann/tp.py": b"1", "cy/tp.py": b"3"}


@pytest.fixture
def enrolled(tmp_path):
    def enrolled(files, roster=None, groups=None):
        lists = {name: data for name, data in (("r", roster), ("g", groups)) if data is not None}
        write_folder(tmp_path, lists)
        paths = [tmp_path / name if name in lists else None for name in "rg"]
        return enrol(read_input(write_folder(tmp_path / "class", files)), *paths)

    return enrolled


def teams(found):
    return [[author.id for author in entry.submission.authors] for entry in found.entries]


def doubts(found):
    return [review.message.id for entry in found.entries for review in entry.submission.reviews]


def workbook(*sheets):
    book, buffer = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
            for cell in sheet[sheet.max_row]:
                cell.data_type = "s" if cell.data_type == "f" else cell.data_type
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        as_csv(ROWS),
        as_csv(ROWS, "cp1252", delimiter=";"),
        as_csv(ROWS, "utf-16", delimiter="\t"),
        as_csv([["Liste, groupe 2"], [], ["", "", ""], *ROWS, [], ["Total", "3"]], delimiter=";"),
        as_csv([[" N° étudiant", "NOM COMPLET ", "Binôme"], *ROWS[1:]]),
        as_csv([["student", "name", "team"], *ROWS[1:], ROWS[1]], lineterminator="\r"),
        b"```\n" + as_csv(ROWS, "utf-8").replace(b"8", b"8.0") + b"```\n",
        b"sep=;\n" + as_csv(ROWS, "utf-8", delimiter=";"),
        workbook([["Notes"]], [["Class list"], [], *ROWS[:3], [9.0, "<b>"]]),
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(data):
    assert [[p.id, p.name, p.group] for p in read_roster(data, "r").people] == ROWS[1:]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"ann\nbob\n", "row of headings"),
        (b"id,name\n", "lists no student"),
        (b"id,name\n1,Ann\n1,Bob\n", "lines 2 and 3"),
        (b"id,name\n1,Roux, Ann\n", "line 2: more cells"),
        (b'id,name\n1,"Ann\n2,Bob\n', "quote"),
        (b'id,name\n1,"Ann\n2,"Bob\n', "quote"),
        (b"PK\3\4", "neither CSV nor xlsx"),
        (b"Identifier,Last modified (submission)\nParticipant 1,03/04/2024 10:00", "which date"),
    ],
)
def test_a_bad_roster_names_its_cause(data, cause):
    with pytest.raises(UserError, match=cause):
        read_roster(data, "r")


CELLS = ["id", "Student", "ID", "Section", "Participant 1", "group", ",", ";", '"', "\n", "é", "\0"]


@given(st.lists(st.sampled_from(CELLS), max_size=20).map("".join))
def test_any_text_is_a_roster_or_a_clear_error(text):
    try:
        assert all(person.id for person in read_roster(text.encode(), "r").people)
    except UserError as error:
        assert str(error).startswith("r")


def test_a_roster_shows_who_is_missing_unlisted_or_a_draft(enrolled):
    students = classroom(4)
    students[0].draft, students[1].files = True, {}
    found = enrolled(lms.moodle_download(students), lms.moodle_worksheet(students[:3], "fr"))
    assert found.missing == [Author("4822", "Léo Lefèvre")]
    assert sorted(doubts(found)) == ["intake.draft", "intake.not-on-roster"]
    assert found.notes == [
        "Not on the roster (1): Jean-Noël Lefèvre [4824].",
        "Drafts (1): Zoé Lefèvre [4821].",
    ]


def test_drafts_are_listed_in_the_language_of_the_staff(enrolled):
    students = classroom(2)
    students[0].draft = True
    set_staff_language("fr")
    try:
        found = enrolled(lms.moodle_download(students), lms.moodle_worksheet(students))
    finally:
        set_staff_language("en")
    assert [note.partition(" (")[0] for note in found.notes] == ["Brouillons"]


def test_a_hand_in_that_the_download_lacks_is_pointed_out(enrolled):
    students = classroom(2)
    [note] = enrolled(lms.moodle_download(students[:1]), lms.moodle_worksheet(students)).notes
    assert "not in the download" in note and "4822" in note


@pytest.mark.parametrize("language", ["en", "fr"])
def test_times_late_marks_and_extensions_come_from_the_worksheet(enrolled, language):
    students = classroom(2)
    students[0].late, students[1].extension = True, datetime(2024, 8, 1, 23, 59)
    found = enrolled(lms.moodle_download(students), lms.moodle_worksheet(students, language))
    handed = {entry.submission.authors[0].id: entry.submission for entry in found.entries}
    assert (handed["4821"].time, handed["4821"].late) == (NOON, True)
    assert (handed["4822"].late, handed["4822"].origin.due) == (False, datetime(2024, 8, 1, 23, 59))


def test_a_worksheet_with_no_late_mark_excuses_nobody(enrolled):
    students = classroom(3)
    students[0].late, students[1].extension = True, datetime(2024, 8, 1, 23, 59)
    found = enrolled(lms.moodle_download(students), lms.moodle_worksheet(students))
    origins = {e.submission.authors[0].id: e.submission.origin for e in found.entries}
    assert not any(origin.on_time for origin in origins.values())
    assert [id for id, origin in origins.items() if origin.no_late_mark] == ["4823"]


def test_folders_match_a_roster_by_id_login_or_name(enrolled):
    roster = b"id,login,nom,prenom\n007,a,Roux,Ann\n8,BOB,Li,Bob\n9,c,N'Diaye,C\xc3\xa9line\n"
    found = enrolled({"7/a.py": b"", "bob/a.py": b"", "ndiaye_celine/a.py": b""}, roster)
    assert [entry.submission.authors for entry in found.entries] == [
        (Author("7", "Ann Roux"),),
        (Author("bob", "Bob Li"),),
        (Author("ndiaye_celine", "Céline N'Diaye"),),
    ]


def test_lists_saved_in_the_class_folder_are_not_students(tmp_path):
    write_folder(tmp_path, PLAIN | {"list.csv": b"id\nann\ncy\n"})
    assert teams(enrol(read_input(tmp_path), tmp_path / "list.csv", None)) == [["ann"], ["cy"]]


def namesakes():
    return [Student(n, "Zoé", "Roux", {"tp.py": b"%d" % n}) for n in (11, 12)]


@pytest.mark.parametrize(("handed", "listed"), [(1, 2), (2, 1), (2, 2)])
def test_trap_1_namesakes_known_only_by_name_stop_the_run(enrolled, handed, listed):
    download = lms.brightspace_download(namesakes()[:handed])
    with pytest.raises(UserError, match="ambiguous"):
        enrolled(download, lms.brightspace_grades(namesakes()[:listed]))


def test_trap_2_a_plain_lists_numbers_are_not_participant_numbers(enrolled):
    students = classroom(2, start=1)
    roster = as_csv(
        [["id", "name"], [1, "Ann Other"], [2, students[0].name], [3, students[1].name]]
    )
    found = enrolled(lms.moodle_download(students), roster)
    assert {e.submission.authors[0] for e in found.entries} == {
        Author(str(s.number), s.name) for s in students
    }
    assert found.missing == [Author("1 (roster)", "Ann Other")]


@pytest.mark.parametrize("blind", [False, True])
def test_trap_2_a_groups_number_is_not_a_participants(enrolled, blind):
    students = classroom(4, pairs=True, start=69)
    found = enrolled(lms.moodle_download(students), lms.moodle_worksheet(students, blind=blind))
    assert teams(found) == [["69", "70"], ["71", "72"]]
    assert [entry.read() for entry in found.entries] == [students[0].files, students[2].files]


@pytest.mark.parametrize("old", [False, True])
def test_trap_3_a_moodle_group_is_graded_once_with_a_row_each(enrolled, old):
    students = classroom(4, pairs=True)
    students[0].group = students[1].group = "L'équipe_A & B"
    download = lms.moodle_download(students, old_groups=old)
    found = enrolled(download, lms.moodle_worksheet(students, "fr"))
    assert (sorted(teams(found)), doubts(found)) == ([["4821", "4822"], ["4823", "4824"]], [])


def without_groups(old, work=b"1"):
    """Three students with no group, of whom one has handed in: a download, and its worksheet."""
    students = [replace(s, group="Groupe par défaut", files={"tp.py": work}) for s in classroom(3)]
    download = {"Groupe par défaut_assignsubmission_file/tp.py": work}
    if old:
        download = lms.moodle_download(students, old_groups=True)
    return download, lms.moodle_worksheet(students, "fr")


@pytest.mark.parametrize("old", [False, True])
def test_the_work_of_students_with_no_group_is_only_theirs_whom_staff_name(enrolled, old):
    download, worksheet = without_groups(old)
    found = enrolled(download, worksheet)
    assert (teams(found), doubts(found)) == ([["default-group"]], ["intake.unclaimed"])
    assert [person.id for person in found.missing] == ["4821", "4822", "4823"]
    team = found.entries[0].submission.reviews[0].message.args["team"]
    [note] = found.notes
    assert team in note and "4823" in note

    groups = as_csv([["student", "group"], ["4822", team]])
    found = enrolled(download, worksheet, groups)
    assert (teams(found), doubts(found), found.notes) == ([["4822"]], [], [])
    assert (found.entries[0].read(), found.entries[0].submission.time) == ({"tp.py": b"1"}, NOON)
    # Another of them replaces the files.
    assert teams(enrolled(*without_groups(old, b"2"), groups)) == [["default-group"]]


def test_two_groups_of_one_name_stop_the_run(enrolled):
    students = [replace(s, group="Binôme") for s in classroom(4, pairs=True)]
    with pytest.raises(UserError, match="ambiguous"):
        enrolled(lms.moodle_download(students), lms.moodle_worksheet(students))


def test_a_canvas_group_without_its_members_is_pointed_out(enrolled):
    students = classroom(2, pairs=True)
    found = enrolled(lms.canvas_download(students), lms.canvas_gradebook(students))
    assert "need `grader grade --groups`" in found.notes[-1]


def test_a_renamed_canvas_student_is_not_called_a_group(enrolled):
    students = classroom(3)
    download = lms.canvas_download([replace(students[0], last="Garnier"), students[1]])
    assert enrolled(download, lms.canvas_gradebook(students[:2])).notes == []
    [note] = enrolled(download, lms.canvas_gradebook(students)).notes
    assert "A renamed student needs nothing" in note and "Zoé [4821] → garnierzoé" in note


@pytest.mark.parametrize(
    "other",
    [classroom(6, start=9000), [replace(s, number=4826 - at) for at, s in enumerate(classroom(6))]],
)
def test_the_worksheet_of_another_assignment_is_refused(enrolled, other):
    with pytest.raises(UserError, match="another assignment"):
        enrolled(lms.moodle_download(classroom(6)), lms.moodle_worksheet(other))


def test_another_systems_file_is_refused(enrolled):
    with pytest.raises(UserError, match="comes from Canvas"):
        enrolled(lms.moodle_download(classroom(2)), lms.canvas_gradebook(classroom(2)))


@pytest.mark.parametrize(
    "groups",
    [
        b"student,group\nann,G1\nbob,G1\ncy,\n",
        "Équipes\n\nGROUPE;Étudiant\ng1;ANN\nG1;bob\n".encode("cp1252"),
        b"member1,member2\nann,bob\ncy\n",
        b'team,members\n1,"ann, bob"\n',
        b"student,partner\nann,bob\nbob,ann\n",
        b"ann,bob\ncy\n",
        b"ann;Bob Li\n",
        b"group,student,partner\n1,ann,bob\n",
        b"id,partner,team\nann,bob,A\ncy,-,\n",
        b"student,partner\nann,bob\ncy,aucun\n",
        b"student,partner\nann,bob\ncy,n/a\n",
        b"id,member1,member2\n1,ann,bob\n2,cy\n",
        b"id,id2\nann,bob\n",
        b"team,members\n1,Ann Roux et Bob Li\n",
        b"team,members\n1,ann / bob\n",
        b"team,members\n1,ann+bob\nsolo,cy\n",
        b"```csv\nmember1,member2\nann,bob\n```\n",
    ],
)
def test_groups_are_read_in_each_shape(enrolled, groups):
    found = enrolled(PLAIN, b"id,name\nann,Ann Roux\nbob,Bob Li\ncy,Cy\n", groups)
    assert (teams(found), found.missing, doubts(found)) == ([["ann", "bob"], ["cy"]], [], [])


def test_a_partners_number_is_read_as_a_spreadsheet_left_it(enrolled):
    found = enrolled({"11/a.py": b""}, groups=b"member1,member2\n11,12.0\n13,\n")
    assert teams(found) == [["11", "12"]]


def test_without_a_roster_a_partner_is_named_by_the_groups_file(enrolled):
    found = enrolled(PLAIN, groups=b"student,name,group\nann,Ann R,1\nbob,Bob L,1\ndee,Dee,2\n")
    assert found.entries[0].submission.authors == (Author("ann", "Ann R"), Author("bob", "Bob L"))
    assert found.missing == [Author("dee", "Dee")]


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        (b"student,group\nann,1\nann,2\n", "in two teams"),
        (b"student,group\nanne,1\n", "line 2: who is 'anne'"),
        (b"id,name\nann,Ann\n", "no column for the groups"),
        (b"G1,ann,cy\n", "Give it the headings"),
        (b'member1,member2\n\n"ann\ncy\n', "after line 1: a quote is not closed"),
    ],
)
def test_bad_groups_name_their_cause(enrolled, groups, cause):
    with pytest.raises(UserError, match=cause):
        enrolled(PLAIN, b"id\nann\ncy\n", groups)


def test_a_tutorial_group_is_not_taken_for_a_team(enrolled):
    roster = as_csv([["id", "group"], *([id, "TD 1"] for id in ["ann", "cy", *"12345"])])
    found = enrolled(PLAIN, roster)
    assert (teams(found), len(found.missing)) == ([["ann"], ["cy"]], 5)
    assert "not taken for teams" in found.notes[0]


PAIR = b"student,group\n4821,1\n4822,1\n"


def handed_by_both(enrolled, first, second):
    ann, bob = classroom(2)
    ann.files, bob.files, bob.time, bob.late = first, second, datetime(2024, 3, 13), True
    return enrolled(lms.moodle_download([ann, bob]), lms.moodle_worksheet([ann, bob]), PAIR)


def test_the_same_work_from_both_partners_counts_once_from_the_first(enrolled):
    found = handed_by_both(enrolled, {"a.py": b"1"}, {"x.zip": zipped({"tp/a.py": b"1"})})
    assert (teams(found), doubts(found)) == ([["4821", "4822"]], [])
    assert (found.entries[0].submission.time, found.entries[0].submission.late) == (NOON, False)


def test_of_a_teams_differing_work_the_latest_counts_and_goes_to_review(enrolled):
    found = handed_by_both(enrolled, {"old.py": b"longer", "r.pdf": b"r"}, {"a.py": b"2"})
    assert unpack(found.entries[0].read())[0] == {"a.py": b"2", "r.pdf": b"r"}
    assert doubts(found) == ["intake.team-differs"]


def test_a_partners_empty_folder_changes_nothing(enrolled):
    found = enrolled({"ann/.DS_Store": b"", "bob/a.py": b"1"}, groups=b"ann,bob\n")
    assert (found.entries[0].read(), doubts(found)) == ({"a.py": b"1"}, [])


def test_a_partners_unreadable_file_is_a_fault_for_that_team_only(tmp_path):
    entries = read_input(write_folder(tmp_path / "class", PLAIN | {"bob/tp.py": b"2"}))
    (tmp_path / "class/bob/tp.py").unlink()
    pair, cy = enrol(entries, None, write_folder(tmp_path, {"g": b"ann,bob"}) / "g").entries
    with pytest.raises(GraderFault):
        pair.read()
    assert cy.read() == {"tp.py": b"3"}


def test_trap_2_a_folder_named_by_a_number_that_two_people_have_stops_the_run(enrolled):
    worksheet = b"Identifier,Full name,ID number\nParticipant 1,Ann,2\nParticipant 2,Bob,3\n"
    with pytest.raises(UserError, match="ambiguous"):
        enrolled({"2/a.py": b""}, worksheet)


def test_the_worksheet_of_another_assignment_with_the_same_groups_is_refused(tmp_path):
    students = classroom(2, pairs=True)
    worksheets = dict.fromkeys(
        ["Notes-M1-TP 2--41 (1).csv", "Notes-M1-TP 1-40.csv"], lms.moodle_worksheet(students)
    )
    write_folder(tmp_path, worksheets | {"M1-TP 2-41.zip": zipped(lms.moodle_download(students))})
    entries, (own, other) = read_input(tmp_path / "M1-TP 2-41.zip"), worksheets
    assert teams(enrol(entries, tmp_path / own, None)) == [["4821", "4822"]]
    with pytest.raises(UserError, match="another assignment"):
        enrol(entries, tmp_path / other, None)


def test_students_who_work_alone_are_not_a_team_called_solo(enrolled):
    assert teams(enrolled(PLAIN, groups=b"team,members\nsolo,ann\nsolo,cy\n")) == [["ann"], ["cy"]]


def test_ids_that_read_like_headings_are_never_dropped(enrolled):
    files = {f"student{n}/a.py": b"" for n in (1, 2, 3)}
    with pytest.raises(UserError, match="headings or students"):
        enrolled(files, groups=b"student1,student2\n")
    found = enrolled(files, groups=b"member1,member2\nstudent1,student2,student3\n")
    assert teams(found) == [["student1", "student2", "student3"]]


def test_one_students_long_online_text_does_not_stop_the_class():
    rows = [[*row, "x = 1\n" * 30_000] for row in lms.moodle_rows(classroom(2))]
    rows[0][-1] = "Online text"
    assert [person.id for person in read_roster(as_csv(rows), "r").people] == ["4821", "4822"]


def test_a_remark_of_several_lines_is_not_taken_for_a_stray_quote():
    rows = [["id", "remark"], ["ann", "Absent.\nSeen on Monday, excused."]]
    assert [person.id for person in read_roster(as_csv(rows), "r").people] == ["ann"]


def test_a_tutorial_group_in_an_lmss_grade_file_is_not_taken_for_a_team(enrolled):
    students = classroom(7)
    lines = lms.brightspace_grades(students).decode("utf-8-sig").splitlines()
    roster = "\n".join([f"Groupe,{lines[0]}", *(f"TD 1,{line}" for line in lines[1:])])
    assert len(enrolled(lms.brightspace_download(students), roster.encode()).entries) == 7


@pytest.mark.parametrize("given_as", ["roster", "groups"])
def test_beside_a_column_of_teams_the_groups_are_tutorial_groups(enrolled, given_as):
    rows = "id;Groupe;N° de binôme\nann;TD1;1\nbob;TD1;1\ndee;TD1;\ncy;TD1;2\n"
    assert teams(enrolled(PLAIN, **{given_as: rows.encode()})) == [["ann", "bob"], ["cy"]]


@pytest.mark.parametrize("given_as", ["roster", "groups"])
def test_one_teams_name_in_two_tutorial_groups_stops_the_run(enrolled, given_as):
    with pytest.raises(UserError, match="line 3: team 1 is in both TD1 and TD2"):
        enrolled(PLAIN, **{given_as: b"id,group,team\nann,TD1,1\nbob,TD2,1\n"})


@pytest.mark.parametrize("word", ["Monôme", "individuel", "sans binôme", "no partner"])
def test_someone_absent_gets_no_grade_from_another_who_works_alone(enrolled, word):
    found = enrolled(PLAIN, f"id,binôme\nann,{word}\nbob,{word}\ncy,\n".encode())
    assert (teams(found), found.missing) == ([["ann"], ["cy"]], [Author("bob")])


@pytest.mark.parametrize(
    "rows",
    [
        "id,binôme\nann,1\nbob,\ncy,2\ndee,\n",
        "étudiant,binôme\nann,bob\ncy,dee\n",
        "groupe,étudiant,étudiant\n1,ann,bob\n2,cy,dee\n",
    ],
    ids=["merged cells", "the partner for a name", "one heading twice"],
)
def test_partners_are_not_dropped_in_silence(enrolled, rows):
    with pytest.raises(UserError, match="no team has two members"):
        enrolled(PLAIN, groups=rows.encode())
    assert "two members" in enrolled(PLAIN, roster=rows.encode()).notes[0]


def test_teams_are_listed_whether_or_not_they_handed_in(enrolled):
    roster = b"id,team\nann,1\nbob,1\ncy,\ndan,2\neve,2\n"
    assert enrolled(PLAIN, roster).teams == [("ann", "bob"), ("dan", "eve")]


@pytest.mark.parametrize("with_roster", [False, True])
def test_a_canvas_download_says_who_is_not_marked_late(enrolled, with_roster):
    students = [replace(s, late=not at) for at, s in enumerate(classroom(2))]
    roster = lms.canvas_gradebook(students) if with_roster else None
    handed = [e.submission for e in enrolled(lms.canvas_download(students), roster).entries]
    assert {(s.late, s.origin.no_late_mark) for s in handed} == {(True, False), (False, True)}


@pytest.mark.parametrize(
    "mended",
    ["Étudiant;Binôme\n2;A\nEva Roux;A", "Nom;Binôme;User ID\nLea Martin;A;2\nEva Roux;A;"],
)
def test_a_namesake_in_the_groups_file_is_to_be_mended_there(enrolled, tmp_path, mended):
    files, roster = {"2/tp.py": b""}, b"id,name\n1,Lea Martin\n2,Lea Martin\n3,Eva Roux"
    with pytest.raises(UserError) as refused:
        enrolled(files, roster, "Étudiant;Binôme\nLea Martin;A\nEva Roux;A".encode())
    assert str(refused.value).startswith(f"{tmp_path / 'g'}, line 2: Lea Martin is ambiguous")
    assert teams(enrolled(files, roster, mended.encode())) == [["2", "3"]]


@pytest.mark.parametrize(
    ("rows", "missing"),
    [
        ([["Student, Test", 9, "", "abc"]], []),
        ([["test, Étudiant", 9, "", "0f" * 20]], []),
        ([["Student, Test", 9, "E9", "tstudent"]], ["9"]),
        ([["Roux, Éva", 8, "", "1e" * 20], ["Student, Test", 9, "", "0f" * 20]], ["8"]),
    ],
)
def test_canvass_test_student_is_not_missing(enrolled, rows, missing):
    students = classroom(2)
    roster = lms.canvas_gradebook(students) + as_csv([[*row, "A"] for row in rows], "utf-8")
    found = enrolled(lms.canvas_download(students), roster)
    assert [person.id for person in found.missing] == missing


def test_staff_can_try_the_grader_as_canvass_test_student(enrolled):
    roster = lms.canvas_gradebook(classroom(2)) + b'"Student, Test",9,,abc,A\n'
    found = enrolled({"studenttest_9_901_tp.py": b""}, roster)
    assert (teams(found), doubts(found)) == ([["9"]], [])
