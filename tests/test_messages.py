import ast
import pickle
import re
from functools import cache
from pathlib import Path

import msgspec

import grader
from grader.errors import UserError
from grader.messages import PLACEHOLDER, Wording, engine_messages, speaking, staff_messages
from grader.results import Message, msg
from grader.settings import Text
from grader.support.notebooks import cell_label

PACKAGE = Path(grader.__file__).parent
TEXTS = {
    "outer": Text(en="See {what}: {values}", fr="Voir {what} : {values}"),
    "inner": Text(en="z"),
}


def test_a_message_inside_another_reads_the_same_after_storage():
    message = msg("outer", what=msg("inner"), values=[0.5, -1.0])
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(message), type=Message)
    assert Wording("en", TEXTS)(message) == Wording("en", TEXTS)(stored) == "See z: 0.5, −1"
    assert Wording("fr", TEXTS)(stored) == "Voir z : 0,5 ; −1"


def test_braces_in_an_argument_stay_text():
    assert Wording("en", TEXTS)("outer", what="{values}", values=1) == "See {values}: 1"


def test_a_message_that_counts_chooses_its_form_in_each_language():
    said = [Wording(lang)("class.students", n=n) for lang in ("en", "fr") for n in (0, 1, 9)]
    assert said[:3] == ["0 students", "1 student", "9 students"]
    assert said[3:] == ["0 étudiant", "1 étudiant", "9 étudiants"]


def test_a_notebook_cell_is_named_in_the_language():
    place = msg("page.place", file=cell_label("tp.ipynb", 7), line=2)
    assert Wording("en")(place) == "In `tp.ipynb (cell 7)`, line 2"
    assert Wording("fr")(place) == "Dans `tp.ipynb (cellule 7)`, ligne 2"


def test_an_error_is_worded_when_it_is_read_even_in_another_process():
    error = pickle.loads(pickle.dumps(UserError(msg("input.no-such-path", path=Path("x")))))
    assert str(error) == "there is no file or folder x. Check the path."
    with speaking("fr"):
        assert str(error) == Wording("fr")(error.message) != Wording("en")(error.message)
    assert Wording("fr")(UserError("For {authors}.").message) == "For {authors}."


def test_no_french_message_needs_an_elision_before_a_name():
    before_a_person = r"\b(de|que) \{(student|students|who|person|author|partners?|graded|other)\}"
    for name, text in {**engine_messages(), **staff_messages()}.items():
        assert not re.search(before_a_person, text.fr), name


def calls(*functions):
    for file in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(parsed(file)):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in functions:
                yield file.relative_to(PACKAGE).as_posix(), node


@cache
def parsed(file):
    return ast.parse(file.read_text("utf-8"))


def test_every_note_that_the_code_asks_for_exists_and_gets_its_arguments():
    staff_kinds = {name.partition(".")[0] for name in staff_messages()}
    checked = 0
    for file, call in calls("tell", "msg"):
        name = getattr(call.args[0], "value", None)
        if isinstance(name, str) and (call.func.id == "tell" or name.split(".")[0] in staff_kinds):
            given = {keyword.arg for keyword in call.keywords}
            text = Wording("en").text_of(name, {})
            assert text and set(PLACEHOLDER.findall(text.en)) <= given, (file, name)
            checked += 1
    assert checked > 300


def test_no_error_that_staff_meet_is_written_in_one_language():
    for_staff = ("intake/", "gradebook/", "marking/", "outputs/", "delivery/", "lms/", "pipeline/")
    for_authors = ("lms/lti/", "pipeline/catalogue.py")
    assert [
        f"{file}:{call.lineno}"
        for file, call in calls("UserError")
        if file.startswith(for_staff) and not file.startswith(for_authors)
        if isinstance(call.args[0], ast.Constant | ast.JoinedStr | ast.BinOp)
    ] == []
