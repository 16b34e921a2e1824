"""What a picture looks like: enough to tell a blank one, a repeated one, and to show it small."""

import hashlib
import io
import re
from typing import Any

from grader.documents.model import Unreadable
from grader.results import Record

MAX_PIXELS = 80_000_000
THUMBNAIL = 240
PRINT = 40
SMALLEST = 48
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
SVG_SHAPE = re.compile(rb"<(?:\w+:)?(?:path|line|polyline|polygon|circle|rect|use|image)\b")


class Look(Record, frozen=True):
    blank: bool
    fingerprint: bytes
    """A tiny colour copy; or a hash, for a drawing that is not rendered."""
    jpeg: bytes = b""

    def repeats(self, other: "Look") -> bool:
        """The same picture, even if it was resized or saved in another format."""
        if self.fingerprint == other.fingerprint or not (self.jpeg and other.jpeg):
            return self.fingerprint == other.fingerprint
        import numpy as np

        a, b = (np.frombuffer(x.fingerprint, np.uint8).astype(float) for x in (self, other))
        # Against the ink and not the area, since any two plots are mostly the same white.
        ink = np.square(a - np.median(a)).sum() + np.square(b - np.median(b)).sum()
        return bool(np.square(a - b).sum() < 0.01 * ink)


def decode_picture(data: bytes) -> Look:
    """Runs in the capped child."""
    from PIL import Image

    if b"<svg" in data[:2048]:
        return Look(len(SVG_SHAPE.findall(data)) < 4, hashlib.sha256(data).digest())
    if data[40:44] == b" EMF" or data.startswith((b"\xd7\xcd\xc6\x9a", b"%!PS", b"VCLMTF")):
        return Look(len(data) < 1000, hashlib.sha256(data).digest())
    Image.MAX_IMAGE_PIXELS = None
    picture: Any = Image.open(io.BytesIO(data), formats=FORMATS)
    if picture.width * picture.height > MAX_PIXELS:
        raise Unreadable("size")
    tiny = min(picture.size) < SMALLEST
    picture.draft("RGB", (THUMBNAIL, THUMBNAIL))
    if picture.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        picture = picture.convert("I").point(lambda level: level / 256)
    if picture.mode not in ("RGB", "RGBA"):
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    if picture.mode == "RGBA" and picture.getchannel("A").getextrema()[0] == 255:
        picture = picture.convert("RGB")
    elif picture.mode == "RGBA":
        page = Image.new("RGB", picture.size, "white")
        page.paste(picture, mask=picture)
        picture = page
    picture = picture.reduce(max(1, max(picture.size) // THUMBNAIL))
    fingerprint = picture.resize((PRINT, PRINT), Image.Resampling.BILINEAR).tobytes()
    return Look(tiny or _is_blank(picture), fingerprint, _as_jpeg(picture))


def _is_blank(picture: Any) -> bool:
    """One colour; or a pair of axes with nothing between them."""
    # A curve that converges at once keeps to the axes, and only its colour tells it from them.
    greyest, brightest = picture.convert("HSV").getchannel("S").getextrema()
    if brightest - greyest > 64:
        return False
    width, height = picture.size
    inside = picture.crop((width * 0.16, height * 0.16, width * 0.86, height * 0.84))
    return all(lightest - darkest < 12 for darkest, lightest in inside.getextrema())


def _as_jpeg(picture: Any) -> bytes:
    saved = io.BytesIO()
    picture.convert("RGB").save(saved, "JPEG", quality=70)
    return saved.getvalue()
