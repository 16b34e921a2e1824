import csv
import json
import re
import shutil
import subprocess
import sys

import pytest
from openpyxl import load_workbook

from grader.gradebook import Gradebook
from tests.support import lms_files
from tests.support.assignments import HIDDEN, RIGHT, SETTINGS, SQUARES, write_files, write_tiny
from tests.support.browser import PHONE, browser, overflows, tab  # noqa: F401
from tests.support.commands import results_in
from tests.support.needs import require


def run(*arguments, **options):
    command = [sys.executable, "-m", "grader", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def scores(out):
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row["score"] for row in csv.DictReader(file)}


@pytest.fixture
def grade(tmp_path):
    write_tiny(tmp_path / "tiny")
    write_files(
        tmp_path / "in", {"ann/work.py": RIGHT, "bob.py": SQUARES, "cy/a/b.py": RIGHT + "\n"}
    )

    def grade(*options, out="out"):
        arguments = ["tiny", "in", "--out", out, "--sandbox", "none", "-j", "1", *options]
        return run("grade", *arguments, cwd=tmp_path)

    return grade


def test_two_handouts_of_one_name_both_count(grade, tmp_path):
    write_files(tmp_path, {"lab1/sheet.md": "The first sheet.", "lab2/sheet.md": "The second."})
    assert grade("--handout=lab1/sheet.md", "--handout=lab2/sheet.md").returncode == 0
    with Gradebook.open(tmp_path / "out") as book:
        assert b"The first" in book.blob("handouts") and b"The second" in book.blob("handouts")


def test_a_second_run_judges_only_what_changed(grade, tmp_path):
    assert "3 judged," in grade().stdout
    assert scores(tmp_path / "out") == {"ann": "10", "bob": "6", "cy": "10"}
    (tmp_path / "in/bob.py").write_text("# mended\n" + RIGHT)
    assert "1 judged, 2 unchanged" in grade().stdout
    assert scores(tmp_path / "out")["bob"] == "10"


@pytest.mark.slow
def test_points_scale_parts_and_language_change_with_no_code_run_again(grade, tmp_path):
    grade()
    settings = SETTINGS.replace("points = 4", "points = 4\nenabled = false")
    write_tiny(tmp_path / "tiny", settings="scale = 30" + settings)
    assert "0 rendu évalué, 3 sans changement" in grade("--lang", "fr").stdout
    assert scores(tmp_path / "out") == {"ann": "30", "bob": "10", "cy": "30"}
    assert "1 rendu évalué" in grade("--only", "bob").stdout
    assert 'lang="fr"' in (tmp_path / "out/feedback/bob.html").read_text("utf-8")


@pytest.mark.slow
def test_a_changed_check_regrades_even_those_who_left_the_folder(grade, tmp_path):
    grade()
    (tmp_path / "in/bob.py").unlink()
    write_tiny(tmp_path / "tiny", hidden=HIDDEN.replace("rng.uniform(5, 9)", "2"))
    moved = grade("--compare-with", "out", out="new")
    assert "Grades that differ from out: 1" in moved.stdout
    assert "3 judged" in grade().stdout
    assert scores(tmp_path / "out")["bob"] == "10"


def test_teams_hold_when_a_later_run_leaves_the_option_out(grade, tmp_path):
    (tmp_path / "teams.csv").write_text("student,group\nann,1\ndee,1\n")
    grade("--groups", "teams.csv")
    assert grade("--only", "ann").returncode == 0
    assert scores(tmp_path / "out")["dee"] == "10"


def test_a_mark_typed_for_a_group_reaches_its_members_when_the_roster_comes(grade, tmp_path):
    pair = lms_files.classroom(2, pairs=True)
    pair[0].files = pair[1].files = {"work.py": RIGHT}
    shutil.rmtree(tmp_path / "in")
    write_files(tmp_path / "in", lms_files.moodle_download(pair))
    (tmp_path / "worksheet.csv").write_bytes(lms_files.moodle_worksheet(pair))
    grade()
    workbook = load_workbook(tmp_path / "out/grades.xlsx")
    headings, row = workbook["grades"].rows
    row[[cell.value for cell in headings].index("manual_total")].value = 7
    workbook.save(tmp_path / "out/grades.xlsx")
    assert grade("--roster", "worksheet.csv").returncode == 0
    assert scores(tmp_path / "out") == {"4821": "7", "4822": "7"}


def test_headings_alone_undo_the_teams(grade, tmp_path):
    for rows in ("ann,1\ndee,1\n", ""):
        (tmp_path / "teams.csv").write_text("student,group\n" + rows)
        assert grade("--groups", "teams.csv").returncode == 0
    assert scores(tmp_path / "out")["dee"] == ""


def test_a_later_run_leaves_no_second_row_and_tells_who_left_the_input(grade, tmp_path):
    listed = "id,name\nann,\nbob,\ncy,\n5,Eve Late\n6,Marked Absent\n7,Other Class\n"
    (tmp_path / "list.csv").write_text(listed)
    grade("--roster", "list.csv")
    run("adjust", tmp_path / "out", "6", "--points", "0", "--reason", "absent")
    (tmp_path / "list.csv").write_text(listed.partition("6,")[0])
    (tmp_path / "in/bob.py").rename(tmp_path / "in/Eve Late.py")
    assert "--was OLD` (1): bob." in grade("--roster", "list.csv").stdout
    assert scores(tmp_path / "out") == {
        "ann": "10",
        "bob": "6",
        "cy": "10",
        "Eve Late": "6",
        "6": "0",
    }


def test_a_roster_among_the_hand_ins_is_no_student_in_a_later_run(grade, tmp_path):
    (tmp_path / "in/list.txt").write_text("id\nann\nbob\ncy\n")
    grade("--roster", "in/list.txt")
    grade()
    assert set(scores(tmp_path / "out")) == {"ann", "bob", "cy"}


@pytest.mark.parametrize("name", ["grades.csv", "feedback/ann.html"])
def test_the_users_own_file_is_never_replaced_by_an_output(grade, tmp_path, name):
    write_files(tmp_path / "out", {name: "mine"})
    done = grade()
    assert (done.returncode, (tmp_path / "out" / name).read_text()) == (2, "mine")
    assert "another --out" in done.stderr


def test_a_bug_in_a_check_leaves_that_student_ungraded_until_it_is_mended(grade, tmp_path):
    buggy = HIDDEN.replace("x = rng", "1 / (student.double(3) == 6)\n    x = rng")
    write_tiny(tmp_path / "tiny", hidden=buggy)
    first = grade()
    assert (first.returncode, "ZeroDivisionError" in first.stdout) == (1, True)
    assert json.loads((tmp_path / "out/results/bob.json").read_text())["score"] is None
    assert scores(tmp_path / "out") == {"ann": "10", "bob": "", "cy": "10"}
    write_tiny(tmp_path / "tiny")
    assert (grade().returncode, scores(tmp_path / "out")["bob"]) == (0, "6")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("tiny nowhere --out out --sandbox none", "nowhere"),
        ("nothing in --out out", "no assignment 'nothing'"),
        ("bad in --out out", "assignment.toml, line 8"),
        ("broken in --out out --sandbox none", "test_hidden.py, line 4"),
        ("tiny in --out in/out", "inside"),
        ("tiny in --out out --sandbox none --only zed", "zed"),
        ("tiny in --out out --sandbox none --handout none.pdf", "none.pdf"),
        ("tiny in --out out", "Docker"),
        pytest.param(f"tiny {'x' * 300} --out out", "the path", id="too-long"),
        pytest.param("tiny in --out out --sandbox none --only \udcff", "UTF-8", id="not-utf-8"),
    ],
)
def test_a_wrong_call_gives_one_line_with_the_cause_and_exit_2(
    grade, tmp_path, monkeypatch, arguments, cause
):
    write_tiny(tmp_path / "bad", settings=SETTINGS.replace("points = 4", "points = []"))
    write_tiny(tmp_path / "broken", hidden=HIDDEN.replace('"double"', '"triple"'))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")
    done = run("grade", *arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo, in Docker, from a built wheel and away from the checkout."""
    require("docker")
    folder = tmp_path_factory.mktemp("demo")
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "build", "--wheel", "--out-dir", folder], check=True)
    install = [
        "pip",
        "install",
        "--python",
        sys.executable,
        "--no-deps",
        "--target",
        folder / "site",
    ]
    subprocess.run([*uv, *install, *folder.glob("*.whl")], check=True)
    done = run("demo", "--out", folder / "out", "--sandbox", "docker", cwd=folder / "site")
    assert done.returncode == 0, done.stdout + done.stderr
    where = [
        sys.executable,
        "-c",
        "from grader.support.paths import bundled; print(bundled('templates'))",
    ]
    assert str(folder) in subprocess.check_output(where, cwd=folder / "site", text=True)
    return folder / "out"


@pytest.mark.slow
def test_the_demo_grades_a_varied_class_to_the_contract(demo):
    results = {
        r["student"]: r for f in demo.glob("results/*.json") if (r := json.loads(f.read_bytes()))
    }
    assert len(results) == 24
    best = results["Amina Haddad"]
    assert (best["score"], best["max_score"], best["doubts"]) == (100, 100, [])
    assert best["to_mark"] == ["report", "questions", "figures"] and best["needs_review"]
    assert (results["Wen Zhao"]["score"], results["Wen Zhao"]["diagnoses"]) == (
        0,
        ["not-implemented"],
    )
    assert results["Keiko Tanaka"]["diagnoses"] == ["derivative-of-activation", "loss-summed"]
    assert results["Théo Garnier"]["parts"]["backward"] == {"score": 30, "max_score": 30}
    assert results["Yasmine Diallo"]["doubts"]
    assert all((demo / result["feedback"]).is_file() for result in results.values())


@pytest.mark.slow
def test_no_page_of_the_demo_holds_hidden_or_reference_code(demo):
    pages = {page.stem: page.read_text("utf-8") for page in demo.glob("feedback/*.html")}
    assert len(pages) == 24
    # The demo's students start from the reference, and a slip is shown among their own lines.
    assert not [name for name, page in pages.items() if 'class="excerpt mended"' in page]
    own_lines = re.compile(r'<pre class="scroll".*?</pre>', re.DOTALL)
    pages = {name: own_lines.sub("", page) for name, page in pages.items()}
    for secret in ("random_trial", "hidden/", "self.weights.T @ delta", "maths.py"):
        assert not [name for name, page in pages.items() if secret in page]


@pytest.mark.slow
def test_a_browser_goes_from_the_class_page_to_a_students_diagnosis(demo, tab):  # noqa: F811
    tab.goto((demo / "index.html").as_uri())
    tab.locator("a[href^='feedback/hugo']").first.click()
    tab.set_viewport_size(PHONE)
    assert "weights that have already changed" in tab.locator("main").inner_text()
    assert tab.locator("math").count() >= 1
    assert tab.locator("svg[role=img]").count() >= 2
    assert (tab.errors, overflows(tab)) == ([], False)


@pytest.mark.slow
def test_marks_given_under_a_folders_former_name_hold_the_new_one_for_review(grade, tmp_path):
    grade()
    run("adjust", tmp_path / "out", "bob", "--points", "9", "--reason", "oral exam")
    (tmp_path / "in/bob.py").rename(tmp_path / "in/robert.py")
    grade()
    assert "bob" in " ".join(results_in(tmp_path / "out")["robert"]["needs_review"])
    assert run("adjust", tmp_path / "out", "robert", "--was", "bob").returncode == 0
    grade()
    found = results_in(tmp_path / "out")
    assert found["robert"]["score"] == 9 and "bob" not in found
