"""Ways to hand in a dict of files (path → bytes). Each of `FORMS` gives an upload for `unpack`."""

import io
import struct
import tarfile
import unicodedata
import zipfile
import zlib

JUNK = {
    ".DS_Store": b"\0\0\0\1Bud1",
    "__MACOSX/._main.py": b"\0\5\x16\7",
    ".git/HEAD": b"ref: refs/heads/main\n",
    ".ipynb_checkpoints/old-checkpoint.py": b"class Old: ...\n",
    "__pycache__/main.cpython-311.pyc": b"\xa7\r\r\n",
    "env/pyvenv.cfg": b"home = /usr/bin\n",
    "env/bin/activate": b"export VIRTUAL_ENV=env\n",
    "env/bin/activate_this.py": b"import site\n",
    "env/lib/python3.11/site-packages/numpy/__init__.py": b"raise ImportError\n",
}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return buffer.getvalue()


def old_zip(files, encoding="cp850"):
    """With no UTF-8 flag, as Windows Explorer (cp850) and macOS (utf-8) write it."""

    class Unflagged(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding), self.flag_bits & ~0x800

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(Unflagged(name), data)
    return buffer.getvalue()


def tarred(files, compression="gz", format=tarfile.PAX_FORMAT):
    """A value may be a TarInfo, for a link."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}", format=format) as archive:
        for name, data in files.items():
            if isinstance(data, tarfile.TarInfo):
                data.name = name
                archive.addfile(data)
            else:
                info = tarfile.TarInfo(name)
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def seven_zipped(files, **options):
    import py7zr

    buffer = io.BytesIO()
    with py7zr.SevenZipFile(buffer, "w", **options) as archive:
        for name, data in files.items():
            archive.writestr(data, name)
    return buffer.getvalue()


def rarred(files):
    """RAR 5 with its files stored: no free program writes the format."""

    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)

    def block(body):
        body = number(len(body)) + body
        return struct.pack("<I", zlib.crc32(body)) + body

    out = b"Rar!\x1a\7\1\0" + block(b"\1\0\0")
    for name, data in files.items():
        size, raw = number(len(data)), name.encode()
        header = b"\2\2" + size + b"\4" + size + number(0o100644)
        header += struct.pack("<I", zlib.crc32(data)) + b"\0\1" + number(len(raw)) + raw
        out += block(header) + data
    return out + block(b"\5\0\0")


def wrapped(files, folder="TP 2 & rapport, Zoé"):
    return {f"{folder}/{name}": data for name, data in files.items()}


def renamed(files, change):
    return {change(name): data for name, data in files.items()}


def write_folder(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


FORMS = {
    "loose": dict,
    "wrapped": wrapped,
    "junk": lambda files: files | JUNK,
    "decomposed": lambda files: renamed(wrapped(files), lambda n: unicodedata.normalize("NFD", n)),
    "zip": lambda files: {"rendu.zip": zipped(files)},
    "zip-of-mac": lambda files: {"Archive.zip": old_zip(wrapped(files | JUNK), "utf-8")},
    "zip-of-windows": lambda files: {
        "RENDU.ZIP": old_zip(renamed(wrapped(files), lambda name: name.replace("/", "\\")))
    },
    "zip-without-extension": lambda files: {"rendu": zipped(files)},
    "tar": lambda files: {"rendu.tar": tarred(files, "", tarfile.GNU_FORMAT)},
    "tar.gz": lambda files: {"rendu.tar.gz": tarred(wrapped(files, "."))},
    "tar.bz2": lambda files: {"rendu.tar.bz2": tarred(files, "bz2")},
    "tar.xz": lambda files: {"rendu.txz": tarred(files, "xz")},
}
"""Quick, and they compose: `FORMS["zip"](FORMS["tar"](files))`."""

SLOW_FORMS = {
    "7z": lambda files: {"rendu.7z": seven_zipped(files)},
    "zip-bzip2": lambda files: {"rendu.zip": zipped(files, zipfile.ZIP_BZIP2)},
    "rar": lambda files: {"rendu.rar": rarred(files)},
    "rar-called-zip": lambda files: {"rendu.zip": rarred(files)},
}
"""Each starts a process. The rar forms need `require("bsdtar")`."""
