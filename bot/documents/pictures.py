"""Makes a picture fit for a model: small, upright, and with no record of where it was taken."""

from io import BytesIO

from PIL import Image, ImageOps

from bot.documents.results import MAX_PIXELS, Picture, Unreadable
from storage.text.signatures import PICTURE_FORMATS

MAX_SIDE = 1024


def read_picture(content: bytes) -> Picture:
    image = _opened(content)
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode == "I;16":  # Converting would clip all but the darkest greys to white.
        image = image.point(lambda grey: grey / 256)
    image = image.convert("RGBA")
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    # A new image carries no metadata. It is white because clear pixels are mostly stored as black.
    flat = Image.new("RGB", image.size, "white")
    flat.paste(image, mask=image)
    jpeg = BytesIO()
    flat.save(jpeg, "JPEG", quality=90)
    return Picture(jpeg.getvalue())


def _opened(content: bytes) -> Image.Image:
    """Reads only the header, so that a decompression bomb is refused unopened."""
    Image.MAX_IMAGE_PIXELS = None  # It would count a JPEG's pixels before they are reduced.
    image = Image.open(BytesIO(content), formats=PICTURE_FORMATS)
    image.draft(None, (MAX_SIDE, MAX_SIDE))  # A JPEG can be decoded small.
    if image.width * image.height > MAX_PIXELS:
        raise Unreadable("too many pixels")
    return image
