"""Pictures as the browser gets them, drawn anew in the capped child from their pixels."""

import io
from typing import Any

from grader.documents import limits as reading_limits
from grader.documents.model import Unreadable
from grader.documents.pictures import FORMATS, is_svg, open_picture, picture_fingerprint
from grader.viewing import limits
from grader.viewing.model import ServedPicture

TURNED_BY_A_QUARTER = (5, 6, 7, 8)
ORIENTATION = 274  # in Exif


def is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024]


def size_of(data: bytes) -> tuple[int, int] | None:
    """Width and height, from the header: zeros for a drawing, None for what cannot be shown."""
    from PIL import Image

    if is_pdf(data) or (is_svg(data) and len(data) <= limits.SVG_BYTES):
        return 0, 0
    Image.MAX_IMAGE_PIXELS = None
    try:
        picture = Image.open(io.BytesIO(data), formats=FORMATS)
        turned = picture.format != "PNG" and picture.getexif().get(ORIENTATION)
    except (OSError, ValueError, SyntaxError):
        return None
    if picture.width * picture.height > reading_limits.PIXELS:
        return None
    return picture.size[::-1] if turned in TURNED_BY_A_QUARTER else picture.size


def fingerprint_of(data: bytes) -> str:
    try:
        return picture_fingerprint(data)
    except (OSError, ValueError, SyntaxError, Unreadable):
        return ""


def redrawn(data: bytes) -> ServedPicture:
    """A picture file. An SVG stays one: in an `img`, a browser runs and fetches nothing for it."""
    if is_svg(data) and size_of(data):
        return ServedPicture("image/svg+xml", data)
    return as_jpeg(open_picture(data, limits.PICTURE_SIDE))


def as_jpeg(picture: Any) -> ServedPicture:
    saved = io.BytesIO()
    picture.save(saved, "JPEG", quality=88, subsampling=0)  # thin coloured lines stay sharp
    return ServedPicture("image/jpeg", saved.getvalue())
