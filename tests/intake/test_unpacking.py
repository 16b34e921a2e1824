import gzip
import io
import lzma
import os
import random
import struct
import tarfile
import zipfile

import py7zr
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.intake import limits, programs, readers, unpack, unpacking
from grader.intake.archives import open_archive
from grader.intake.names import free_name, leads_outside, normalised
from grader.messages import Wording
from grader.results import Findings
from tests.support.needs import require
from tests.support.packaging import (
    FORMS,
    JUNK,
    SLOW_FORMS,
    old_zip,
    rarred,
    seven_zipped,
    tarred,
    wrapped,
    write_folder,
    zipped,
)

WORK = {
    "couche.py": b"class Layer: ...\n",
    "src/__init__.py": b"",
    "figures/coût & précision, é.png": bytes(range(256)),
}


def refusal(upload):
    """What is left of the upload, and the one review's words."""
    files, findings = unpack(upload)
    [review] = findings.reviews
    assert findings.notes == (review.message,)
    return files, Wording("en")(review.message)


def link(target, kind=tarfile.SYMTYPE):
    info = tarfile.TarInfo()
    info.type, info.linkname = kind, target
    return info


@pytest.mark.parametrize("form", FORMS | SLOW_FORMS)
def test_every_packaging_gives_the_clean_files(form):
    if "rar" in form:
        require("bsdtar")
    files, findings = unpack((FORMS | SLOW_FORMS)[form](WORK | JUNK))
    assert files == WORK
    assert not findings.reviews


@given(st.lists(st.sampled_from(sorted(set(FORMS) - {"junk", "decomposed"})), max_size=4))
def test_packagings_combine(forms):
    upload = WORK
    for form in forms:
        upload = FORMS[form](upload) | JUNK
    files, findings = unpack(upload)
    assert (files, findings.reviews) == (WORK, ())
    assert unpack(files)[0] == files


@pytest.mark.parametrize("encoding", ["cp850", "utf-8"])
def test_names_in_an_old_zip_keep_their_accents(encoding):
    files = {"Éléments.py": b"1", "données.csv": b"2"}
    assert unpack({"a.zip": old_zip(files, encoding)})[0] == files


@pytest.mark.parametrize("name", ["tp.py", "tp.ipynb", "rapport.pdf"])
def test_a_lone_file_is_the_hand_in(name):
    assert unpack({name: b"x"})[0] == {name: b"x"}


@pytest.mark.parametrize("name", ["r.docx", "r.odt", "n.xlsx", "w.npz", "R.DOCX", "model.pt"])
def test_documents_and_data_are_not_taken_for_archives(name):
    upload = {name: zipped({"content.xml": b"<a/>"}), "data.csv.gz": gzip.compress(b"1,2")}
    assert unpack(upload)[0] == upload


@pytest.mark.parametrize(
    "upload",
    [
        {"tp.py.gz": gzip.compress(b"x")},
        {"tp.py.xz": lzma.compress(b"x")},
        {"tp.py.gz": b"x"},  # a browser has decompressed it
        {"rendu.zip.gz": gzip.compress(zipped({"tp.py": b"x"}))},
        {"rendu.tar.lzma": lzma.compress(tarred({"tp.py": b"x"}, ""), lzma.FORMAT_ALONE)},
    ],
)
def test_work_that_was_compressed_by_itself_is_opened(upload):
    assert unpack(upload) == ({"tp.py": b"x"}, Findings())


def test_a_compressed_file_that_is_cut_short_or_too_large_is_refused():
    packed = gzip.compress(b"x" * 100)
    files, findings = unpack({"a.py": b"x", "r.pdf.gz": packed[:-4]})
    assert (list(files), len(findings.reviews)) == (["a.py"], 1)
    with pytest.raises(limits.ArchiveRefused, match="too-large"):
        open_archive("r.pdf.gz", packed, limits.UnpackingBudget(size=99))


def test_a_word_file_without_its_extension_stays_whole():
    upload = {"rapport": zipped({"[Content_Types].xml": b"", "word/document.xml": b""})}
    assert unpack(upload)[0] == upload


def test_a_renamed_zip_that_holds_a_word_file_is_opened():
    files = {"a.py": b"1", "r.docx": zipped({"[Content_Types].xml": b""})}
    assert unpack({"rendu.txt": zipped(files, zipfile.ZIP_STORED)})[0] == files


def test_work_saved_inside_a_virtual_environment_is_kept():
    own = {"main.py": b"1", "lib/layer.py": b"2", "Scripts/train.py": b"3", "share/notes.md": b"4"}
    installed = {"pyvenv.cfg": b"", "Scripts/pip.exe": b"", "Lib/site-packages/a.py": b""}
    assert unpack(wrapped(own | installed, "venv"))[0] == own


def test_a_conda_environment_is_ignored():
    conda = {"env/conda-meta/history": b"", "env/Lib/os.py": b""}
    assert unpack({"a.zip": zipped(WORK | conda)})[0] == WORK


def test_junk_in_a_zip_is_neither_counted_nor_read():
    many = {f".venv/lib/site-packages/m{n}.py": b"" for n in range(limits.MAX_FILES + 1)}
    data = zipped({".git/pack": b"precious"} | WORK | many, zipfile.ZIP_STORED)
    assert unpack({"a.zip": data.replace(b"precious", b"garbled!")})[0] == WORK


def test_an_archive_beside_its_own_contents_adds_nothing():
    assert unpack(WORK | {"copy.zip": zipped(wrapped(WORK))})[0] == WORK


def test_an_archive_beside_another_version_loses_neither():
    files, _ = unpack({"tp/a.py": b"new", "tp.zip": zipped({"a.py": b"old"})})
    assert files == {"tp/a.py": b"new", "tp (2)/a.py": b"old"}


def test_a_file_and_a_folder_of_one_name_are_both_kept():
    files, _ = unpack({"a.zip": zipped({"x": b"1", "x/y.py": b"2"})})
    assert files == {"x (2)": b"1", "x/y.py": b"2"}


@pytest.mark.parametrize("upload", [{}, JUNK, {"a.zip": zipped({})}, {"a.tgz": tarred({})}])
def test_nothing_goes_to_review(upload):
    assert refusal(upload) == ({}, "The hand-in holds no file.")


@pytest.mark.parametrize("path", ["../a.py", "/a.py", "x/../../a.py", "..\\a.py", "C:\\a.py"])
@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_path_that_leads_outside_refuses_the_archive_and_the_rest_is_graded(pack, path):
    files, words = refusal({"a.zip": pack({path: b"", "b.py": b""}), "report.md": b"r"})
    assert files == {"report.md": b"r"}
    assert "leads outside" in words


def test_a_path_that_leads_outside_a_rar_is_refused():
    require("bsdtar")
    assert "leads outside" in refusal({"a.rar": rarred({"../a.py": b"1"})})[1]


def test_an_uploaded_name_that_leads_outside_is_left_out():
    files, words = refusal({"../a.py": b"1", "b.py": b"2"})
    assert (files, "../a.py" in words) == ({"b.py": b"2"}, True)


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE])
@pytest.mark.parametrize("target", ["/made/up", "../../made-up"])
def test_a_link_that_leads_outside_refuses_the_archive(kind, target):
    assert "leads outside" in refusal({"a.tgz": tarred({"d/a.py": link(target, kind)})})[1]


def test_a_link_in_a_zip_that_leads_outside_refuses_it():
    buffer, info = io.BytesIO(), zipfile.ZipInfo("a.py")
    info.external_attr = 0o120777 << 16
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(info, "../made-up")
    assert "leads outside" in refusal({"a.zip": buffer.getvalue()})[1]


def test_links_inside_are_followed_and_those_of_an_environment_ignored():
    environment = {
        "env/pyvenv.cfg": b"",
        "env/bin/python": link("/made/up"),
        "env/lib64": link("lib"),
    }
    data = tarred({"a.py": b"1", "d/b.py": link("../a.py"), "loop": link("loop")} | environment)
    files, findings = unpack({"a.tgz": data})
    assert (files, findings.reviews) == ({"a.py": b"1", "d/b.py": b"1"}, ())


def claiming(data, size):
    """A zip whose first file is said to have this size."""
    at = data.index(b"PK\1\2") + 24
    return data[:at] + struct.pack("<I", size) + data[at + 4 :]


def test_a_zip_bomb_is_refused_by_its_listing():
    assert "200 MB" in refusal({"a.zip": claiming(zipped({"a": b"0"}), 2**31)})[1]


def test_a_zip_that_understates_its_size_is_not_expanded():
    assert "damaged" in refusal({"a.zip": claiming(zipped({"a": bytes(10**6)}), 10)})[1]


@pytest.mark.parametrize(
    ("name", "kind", "cause"),
    [
        ("a", tarfile.REGTYPE, "200 MB"),
        (".git/a", tarfile.REGTYPE, "3000 MB"),
        ("a", b"x", "damaged"),
    ],
)
def test_a_tar_bomb_is_refused_by_its_header(name, kind, cause):
    info = tarfile.TarInfo(name)
    info.size, info.type = 4 * 10**9, kind
    assert cause in refusal({"a.tgz": gzip.compress(info.tobuf() + bytes(1024))})[1]


def test_the_limits_hold_over_all_the_archives_of_a_hand_in():
    half = zipped(dict.fromkeys(map(str, range(limits.MAX_FILES // 2 + 1)), b""))
    files, words = refusal({"a.zip": half, "b.zip": half, "code.zip": zipped({"a.py": b"1"})})
    assert files["code/a.py"] == b"1"
    assert "b.zip" in words and "5000 files" in words


def test_nesting_is_limited():
    upload = WORK
    for _ in range(limits.MAX_NESTING):
        upload = FORMS["zip"](upload)
    assert unpack(upload)[0] == WORK
    assert "nested more than 5" in refusal(FORMS["zip"](upload))[1]


def test_an_encrypted_zip_goes_to_review():
    data = bytearray(zipped(WORK))
    data[data.index(b"PK\1\2") + 8] |= 1
    assert "password" in refusal({"a.zip": bytes(data)})[1]


def test_a_zip_in_deflate64_goes_to_review_with_what_to_do():
    data = bytearray(zipped(WORK))
    data[data.index(b"PK\1\2") + 10] = 9
    assert "make an ordinary zip" in refusal({"a.zip": bytes(data)})[1]


@pytest.mark.parametrize("name", ["a.tar.zst", "a.tzst", "a.zip"])
def test_a_tar_in_zstandard_goes_to_review_and_compressed_data_does_not(name):
    empty = bytes.fromhex("28b52ffd2000010000")
    files, words = refusal({name: empty, "data.csv.zst": empty})
    assert (list(files), "make an ordinary zip" in words) == (["data.csv.zst"], True)


@pytest.mark.parametrize("names_too", [False, True])
def test_an_encrypted_7z_goes_to_review(names_too):
    data = seven_zipped(WORK, password="made-up", header_encryption=names_too)
    assert "password" in refusal({"a.7z": data})[1]


@pytest.mark.parametrize("form", ["zip", "tar", "tar.gz", "tar.xz", "7z", "rar"])
def test_an_archive_cut_short_goes_to_review(form):
    if form == "rar":
        require("bsdtar")
    [(name, data)] = (FORMS | SLOW_FORMS)[form](WORK).items()
    assert "damaged" in refusal({name: data[: 1100 if form == "tar" else len(data) // 2]})[1]


def test_a_tar_gz_with_a_wrong_checksum_goes_to_review():
    data = gzip.compress(tarred({"a.py": b"x = 1"}, ""), compresslevel=0)
    assert "damaged" in refusal({"a.tgz": data.replace(b"x = 1", b"x = 2")})[1]


@given(st.sampled_from(["zip", "tar", "tar.gz", "tar.bz2", "tar.xz"]), st.data())
def test_a_garbled_archive_never_raises_and_never_vanishes_unnoticed(form, data):
    [(name, content)] = FORMS[form](WORK).items()
    at = data.draw(st.integers(0, min(len(content), 3000) - 1))
    garbled = content[:at] + data.draw(st.binary(max_size=4)) + content[at + 1 :]
    files, findings = unpack({name: garbled})
    assert len(files) == len(WORK) or findings.reviews


def test_without_bsdtar_a_rar_goes_to_review_and_is_graded_again_once_it_is_there(monkeypatch):
    require("bsdtar")
    with_it = readers()
    monkeypatch.setattr(programs, "bsdtar", lambda: None)
    assert "needs the program bsdtar" in refusal({"a.rar": rarred(WORK)})[1]
    assert readers() != with_it


def test_a_reader_that_takes_too_much_memory_is_ended(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMORY", 0)
    assert "MB" in refusal({"a.7z": seven_zipped(WORK)})[1]


@pytest.mark.parametrize("pack", [seven_zipped, tarred])
def test_a_reader_that_takes_too_long_is_ended(pack):
    with pytest.raises(limits.ArchiveRefused) as refused:
        open_archive("work", pack(WORK), limits.UnpackingBudget(seconds=1e-9))
    assert refused.value.cause.id == "intake.cause.too-slow"


def test_the_number_of_archives_is_limited():
    upload = {f"{n:03}.zip": zipped({"a": b"%03d" % n}) for n in range(limits.MAX_ARCHIVES + 1)}
    files, words = refusal(upload)
    assert (len(files), "50 archives" in words) == (limits.MAX_ARCHIVES, True)


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
@pytest.mark.parametrize(("target", "inside"), [("a.py", True), ("../made-up", False)])
def test_a_link_in_a_7z_is_followed_only_inside_it(tmp_path, target, inside):
    write_folder(tmp_path, {"made-up": b"2", "tp/a.py": b"1"})
    (tmp_path / "tp/b.py").symlink_to(target)
    with py7zr.SevenZipFile(tmp_path / "a.7z", "w") as archive:
        for name in ("a.py", "b.py"):
            archive.write(tmp_path / "tp" / name, name)
    files, findings = unpack({"a.7z": (tmp_path / "a.7z").read_bytes()})
    assert files == ({"a.py": b"1", "b.py": b"1"} if inside else {})
    assert bool(findings.reviews) != inside


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_the_working_folder_has_no_bearing_on_a_7z(tmp_path, monkeypatch):
    data = seven_zipped(WORK)
    monkeypatch.chdir(write_folder(tmp_path / "here", {"py7zr.py": b"raise SystemExit(1)"}))
    (tmp_path / "here/couche.py").symlink_to(tmp_path)
    assert unpack({"a.7z": data})[0] == WORK


def test_text_that_happens_to_spell_a_tars_mark_stays_text():
    upload = {"tp.py": b"#".ljust(255) + b"ajustar los pesos\n"}
    assert unpack(upload) == (upload, Findings())


def test_a_zip_that_was_to_be_split_but_fits_one_part_is_opened():
    assert unpack({"a.zip": b"PK\7\x08" + zipped(WORK)}) == (WORK, Findings())


@pytest.mark.parametrize("name", ["...zip", "..zip", "d/...zip", "d/.zip", "C:.zip"])
def test_an_archives_name_makes_no_path_that_leads_elsewhere(name):
    files, _ = unpack({name: zipped({"a.py": b"1"}), "r.md": b"2"})
    assert sorted(files.values()) == [b"1", b"2"]
    assert all(path == normalised(path) and not leads_outside(path) for path in files)


def test_a_wrapping_folder_stays_if_a_drive_would_come_first():
    upload = {"w/C:/a.py": b"1", "w/b.py": b"2"}
    assert unpack(upload)[0] == upload


def test_two_archives_never_write_over_each_other():
    upload = {"a.zip": zipped({"b/x.py": b"1", "y": b"2"}), "a/b.zip": zipped({"x.py": b"3"})}
    assert sorted(unpack(upload)[0].values()) == [b"1", b"2", b"3"]


def test_an_archive_in_an_archive_is_not_counted_beside_its_contents(monkeypatch):
    monkeypatch.setattr(
        unpacking, "UnpackingBudget", lambda: limits.UnpackingBudget(size=1500, nested=1500)
    )
    work = {"data.bin": random.Random(0).randbytes(1000)}
    upload = FORMS["zip"](FORMS["zip"](work))
    assert unpack(upload) == (work, Findings())
    assert "200 MB" in refusal(FORMS["zip"](FORMS["zip"](upload)))[1]


def test_a_zips_entries_are_counted_in_its_listing_alone(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LISTED", 5)
    work = {"a.bin": b"PK\1\2" * 6 + bytes(100)}
    assert unpack({"a.zip": zipped(work, zipfile.ZIP_STORED)})[0] == work
    assert "5 files" in refusal({"a.zip": zipped(JUNK)})[1]


@given(st.sets(st.integers(2, 40)))
def test_a_free_name_is_never_taken(numbers):
    taken = {"a.tar.gz", *(f"a ({number}).tar.gz" for number in numbers)}
    assert free_name("a.tar.gz", taken) not in taken


def test_one_name_many_times_is_numbered_in_order():
    taken = {}
    for _ in range(20):
        taken[free_name("a.py", taken)] = None
    assert list(taken) == ["a.py", *(f"a ({number}).py" for number in range(2, 21))]
