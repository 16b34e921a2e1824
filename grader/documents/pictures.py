"""What a picture looks like: whether it is a plot, what it says, and how to know it again."""

import hashlib
import io
import re
from typing import Any, Literal

from msgspec.structs import replace

from grader.documents import limits
from grader.documents.model import Shape, Unreadable
from grader.results import Record

THUMBNAIL = 320
MINIATURE = 40
SMALLEST = 48
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
SVG_STROKES = ("path", "line", "polyline", "polygon", "circle", "use")
MOST_SVG_WORDS = 200
TICK = re.compile(r"(?:\$\\mathdefault)?[\W\d]*\d[\W\dek]*")


class Look(Record, frozen=True):
    fingerprint: str
    """A hash of its pixels, whatever file or document holds them."""
    blank: bool = False
    plot: bool = True
    """False for a photograph, a diagram, blocks of colour or text. The kit cannot tell."""
    shapes: tuple[Shape, ...] = ()
    labels: tuple[str, ...] = ()
    """Its title, the names of its axes, and its legend."""
    miniature: bytes = b""
    jpeg: bytes = b""
    """A thumbnail. These two are empty for a drawing, which is not rendered."""

    def repeats(self, other: "Look") -> bool:
        """The same picture, even if it was resized or saved in another format."""
        if self.fingerprint == other.fingerprint or not (self.miniature and other.miniature):
            return self.fingerprint == other.fingerprint
        import numpy as np

        a, b = (np.frombuffer(x.miniature, np.uint8).astype(float) for x in (self, other))
        # Against the ink and not the area, since any two plots are mostly the same white.
        inks = (x - np.partition(x, len(x) // 2)[len(x) // 2] for x in (a, b))
        return bool(np.square(a - b).sum() < 0.01 * sum(np.square(ink).sum() for ink in inks))


def look_at_picture(data: bytes, read: Literal["nothing", "title", "all"] = "all") -> Look:
    """Runs in the capped child. `read` is what OCR reads; "title" also skips the shapes."""
    if is_svg(data):
        return _look_at_svg(data)
    if _is_other_drawing(data):
        return Look(_hashed(data), blank=len(data) < 1000)
    from PIL import Image

    picture = open_picture(data, limits.PICTURE_SIDE)
    small = picture.copy()
    small.thumbnail((THUMBNAIL, THUMBNAIL), Image.Resampling.BOX, reducing_gap=None)
    look = Look(
        _hashed(picture.tobytes()),
        blank=min(picture.size) < SMALLEST or _is_blank(small),
        miniature=picture.resize((MINIATURE, MINIATURE), Image.Resampling.BILINEAR).tobytes(),
        jpeg=_as_jpeg(small),
    )
    if look.blank or not limits.HAS_OCR:
        return look
    import numpy as np

    from grader.ocr.labels import read_labels, read_title
    from grader.ocr.layout import layout_of, white_window
    from grader.ocr.plots import is_plot
    from grader.ocr.shapes import shapes_of

    layout = layout_of(white_window(np.asarray(picture)))
    if not is_plot(layout):
        return replace(look, plot=False)
    if read == "title":
        return replace(look, labels=(read_title(layout),))
    labels = read_labels(layout) if read == "all" else []
    return replace(look, shapes=tuple(shapes_of(layout)), labels=tuple(labels))


def is_svg(data: bytes) -> bool:
    return b"<svg" in data[:2048]


def _is_other_drawing(data: bytes) -> bool:
    return data[40:44] == b" EMF" or data.startswith((b"\xd7\xcd\xc6\x9a", b"%!PS", b"VCLMTF"))


def picture_fingerprint(data: bytes) -> str:
    """That of `look_at_picture`, without the rest of its work."""
    is_drawing = is_svg(data) or _is_other_drawing(data)
    return _hashed(data if is_drawing else open_picture(data, limits.PICTURE_SIDE).tobytes())


def open_picture(data: bytes, longest: int) -> Any:
    """The right way up, in RGB on white, and reduced to at most `longest` pixels a side."""
    from PIL import Image, ImageOps

    Image.MAX_IMAGE_PIXELS = None
    picture: Any = Image.open(io.BytesIO(data), formats=FORMATS)
    if picture.width * picture.height > limits.PIXELS:
        raise Unreadable("pixels")
    picture.draft("RGB", (longest, longest))
    ImageOps.exif_transpose(picture, in_place=True)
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
    picture.thumbnail((longest, longest), Image.Resampling.BILINEAR, reducing_gap=1.0)
    return picture


def _look_at_svg(data: bytes) -> Look:
    """Matplotlib draws letters as shapes, and leaves each text beside them in a comment."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True, recover=True)
    root = etree.fromstring(data.lstrip(), parser)
    texts = [
        "".join(node.itertext()) if isinstance(node.tag, str) else node.text or ""
        for node in root.iter("{*}text", "{*}foreignObject", etree.Comment)
    ]
    labels = tuple(dict.fromkeys(" ".join(text.split()) for text in texts if text.strip()))
    strokes = sum(1 for _ in root.iter(*(f"{{*}}{name}" for name in SVG_STROKES)))
    shapes = strokes + sum(1 for _ in root.iter("{*}rect", "{*}image"))
    words = sum(word.isalpha() for label in labels for word in label.split())
    # A diagram has words and no ticks. A matrix may have no ticks either, but it is an image.
    ticked = sum(bool(TICK.fullmatch(label)) for label in labels) >= 2
    is_diagram = bool(words) and not ticked and root.find(".//{*}image") is None
    plot = bool(strokes) and words <= MOST_SVG_WORDS and not is_diagram
    return Look(_hashed(data), blank=shapes < 4, plot=plot, labels=labels[:MOST_SVG_WORDS])


def _hashed(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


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
