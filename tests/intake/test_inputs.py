import os

import pytest

from grader.errors import GraderFault, UserError
from grader.intake import limits, read_input, read_upload, unpack
from tests.support.packaging import JUNK, tarred, wrapped, write_folder, zipped


def read(path):
    return {e.submission.authors[0].id: unpack(e.read())[0] for e in read_input(path)}


def doubts(entry):
    return [review.message.id for review in entry.submission.reviews]


CLASS = {
    "ann/src/a.py": b"1",
    "bob.zip": zipped({"a.py": b"2"}),
    "cy.b.tar.gz": tarred({"a.py": b"3"}),
    "dee.ipynb": b"4",
    "e.dupont/a.py": b"5",
    "Zoe\u0301 & co, 2.py": b"6",
}
EXPECTED = {
    "ann": {"a.py": b"1"},
    "bob": {"a.py": b"2"},
    "cy.b": {"a.py": b"3"},
    "dee": {"dee.ipynb": b"4"},
    "e.dupont": {"a.py": b"5"},
    "Zoé & co, 2": {"Zoé & co, 2.py": b"6"},
}


def test_a_students_id_is_the_name_without_its_extension(tmp_path):
    extras = {".DS_Store": b"", ".gitignore": b"", "out/gradebook.sqlite": b"", "out/a.csv": b""}
    assert read(write_folder(tmp_path, CLASS | extras)) == EXPECTED


@pytest.mark.parametrize("wrap", [dict, wrapped])
def test_a_zipped_class_reads_like_its_folder(tmp_path, wrap):
    (tmp_path / "class.zip").write_bytes(zipped(wrap(CLASS) | {"__MACOSX/._ann": b""}))
    assert read(tmp_path / "class.zip") == EXPECTED


def test_a_class_unpacked_into_a_folder_of_its_own_name_is_not_one_student(tmp_path):
    assert read(write_folder(tmp_path / "class", wrapped(CLASS, "class"))) == EXPECTED


def test_two_entries_with_one_id_lose_nothing(tmp_path):
    files = {"ann/a.py": b"1", "ann.zip": zipped({"a.py": b"2"}), "bob.py": b"3", "bob.pdf": b"4"}
    found = read(write_folder(tmp_path, files))
    assert sorted(found["ann"].values()) == [b"1", b"2"]
    assert found["bob"] == {"bob.py": b"3", "bob.pdf": b"4"}


def test_an_archive_that_cannot_be_opened_is_still_under_its_students_id(tmp_path):
    assert list(read(write_folder(tmp_path, {"ann.tar.zst": b"", "bob.tzst": b""}))) == [
        "ann",
        "bob",
    ]


def test_an_empty_folder_is_still_a_student(tmp_path):
    write_folder(tmp_path / "ann", {})
    write_folder(tmp_path / "bob", JUNK)
    assert read(tmp_path) == {"ann": {}, "bob": {}}


def test_a_class_of_one_is_a_class(tmp_path):
    files = {"main.py": b"", "README.md": b""}
    assert read(write_folder(tmp_path, wrapped(files, "ann"))) == {"ann": files}


def test_a_conda_environment_does_not_hide_its_student(tmp_path):
    write_folder(tmp_path, {"ann/conda-meta/history": b"", "ann/lib/os.py": b"", "ann/a.py": b"1"})
    assert read(tmp_path) == {"ann": {"a.py": b"1"}}


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": b"", "src/a.py": b"", "tests/t.py": b"", "requirements.txt": b""},
        {"layer.py": b"", "network.py": b"from layer import Layer\n", "notes.txt": b""},
    ],
)
def test_one_hand_in_is_not_taken_for_a_class(tmp_path, files):
    (tmp_path / "ann.zip").write_bytes(zipped(wrapped(files)))
    for path in (write_folder(tmp_path / "ann", files), tmp_path / "ann.zip"):
        with pytest.raises(UserError, match="one student's hand-in"):
            read_input(path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("nowhere", None, "no file or folder"),
        ("", None, "holds no hand-in"),
        ("tp.py", b"", "one file, not a class"),
        ("class.zip", b"PK\3\4", "Download it again"),
        ("class.zip", zipped({"../a.py": b""}), "leads outside"),
        ("class.tar.gz", tarred(CLASS), "Unpack"),
    ],
)
def test_unusable_input_names_its_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=cause):
        read_input(tmp_path / name)


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_links_are_followed_only_inside_the_students_own_folder(tmp_path):
    write_folder(tmp_path, {"secret/key.py": b"no", "class/ann/a.py": b"1", "class/bob/b.py": b"2"})
    links = {
        "ann/same.py": "a.py",
        "ann/loop": ".",
        "bob/file.py": tmp_path / "secret/key.py",
        "bob/folder": tmp_path / "secret",
        "bob/copied.py": "../ann/a.py",
        "cy": "ann",
    }
    for name, target in links.items():
        (tmp_path / "class" / name).symlink_to(target)
    ann, bob, cy = read_input(tmp_path / "class")
    assert (ann.read(), doubts(ann)) == ({"a.py": b"1", "same.py": b"1"}, [])
    assert (bob.read(), doubts(bob)) == ({"b.py": b"2"}, ["intake.links"])
    assert (cy.read(), doubts(cy)) == ({}, ["intake.links"])
    assert read_upload(tmp_path / "class/bob") == {"b.py": b"2"}


def sparse(path, size):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.truncate(size)


def test_junk_is_not_counted_and_a_huge_file_is_left_out_with_a_review(tmp_path):
    write_folder(tmp_path, {"ann/a.py": b"1", "bob/a.py": b"2"})
    sparse(tmp_path / "ann/.venv/lib/site-packages/torch.so", limits.MAX_SIZE + 1)
    sparse(tmp_path / "bob/mnist.bin", limits.MAX_SIZE + 1)
    ann, bob = read_input(tmp_path)
    assert (ann.read(), doubts(ann)) == ({"a.py": b"1"}, [])
    assert (bob.read(), doubts(bob)) == ({"a.py": b"2"}, ["intake.excess"])
    with pytest.raises(UserError, match=r"mnist\.bin"):
        read_upload(tmp_path / "bob")


def test_of_too_many_files_the_code_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 5)
    write_folder(tmp_path / "ann", {f"data/{n}.png": b"" for n in range(9)} | {"z.py": b"1"})
    [ann] = read_input(tmp_path)
    assert (len(ann.read()), ann.read()["z.py"], doubts(ann)) == (5, b"1", ["intake.excess"])


@pytest.mark.parametrize("unpacked", [5000, limits.MAX_SIZE])
def test_a_large_zip_comes_without_its_junk(tmp_path, monkeypatch, unpacked):
    monkeypatch.setattr(limits, "MAX_SIZE", unpacked)
    monkeypatch.setattr(limits, "SLIM_ABOVE", 1000)
    monkeypatch.setattr(limits, "MAX_ARCHIVE", unpacked)
    heavy = zipped(JUNK | {"a.py": b"1", ".git/pack": os.urandom(9000)})
    write_folder(tmp_path / "class", {"ann.zip": heavy, "bob.zip": heavy[:3000]})
    (tmp_path / "class.zip").write_bytes(zipped({"ann.zip": heavy, "bob.zip": heavy[:3000]}))
    for path in ("class", "class.zip"):
        ann, bob = read_input(tmp_path / path)
        assert len(ann.read()["ann.zip"]) < 1000
        assert (unpack(ann.read())[0], doubts(ann)) == ({"a.py": b"1"}, [])
        assert bob.read() == {"bob.zip": heavy[:3000]}


def test_shedding_junk_never_makes_a_zip_larger(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SLIM_ABOVE", 100)
    data = zipped(JUNK | {"data.csv": b"0," * 50_000})
    [ann] = read_input(write_folder(tmp_path, {"ann.zip": data}))
    assert ann.read() == {"ann.zip": data}


def test_a_file_that_cannot_be_read_is_our_fault_and_only_for_its_student(tmp_path):
    ann, bob = read_input(write_folder(tmp_path, {"ann/a.py": b"1", "bob/a.py": b"2"}))
    (tmp_path / "ann/a.py").unlink()
    with pytest.raises(GraderFault, match="cannot read"):
        ann.read()
    assert bob.read() == {"a.py": b"2"}


def test_a_folder_that_cannot_be_listed_is_our_fault_and_only_for_its_student(
    tmp_path, monkeypatch
):
    write_folder(tmp_path, {"ann/a.py": b"1", "bob/a.py": b"2"})

    def scandir(path, real=os.scandir):  # permissions do not stop root, who runs CI
        if path.name == "ann":
            raise PermissionError(13, "Permission denied")
        return real(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        ann, bob = read_input(tmp_path)
    with pytest.raises(GraderFault, match="Permission denied"):
        ann.read()
    assert bob.read() == {"a.py": b"2"}


def test_a_file_is_read_as_it_is_when_its_turn_comes(tmp_path):
    [ann] = read_input(write_folder(tmp_path, {"ann/a.py": b"1"}))
    (tmp_path / "ann/a.py").write_bytes(b"longer")
    assert ann.read() == {"a.py": b"longer"}


def test_one_upload_is_a_folder_an_archive_or_a_file(tmp_path):
    write_folder(tmp_path, {"tp/a.py": b"1", "tp/.git/HEAD": b"", "tp.zip": b"PK"})
    assert read_upload(tmp_path / "tp") == read_upload(tmp_path / "tp/a.py") == {"a.py": b"1"}
    assert read_upload(tmp_path / "tp.zip") == {"tp.zip": b"PK"}
