from io import BytesIO

import pytest
from PIL import ExifTags, Image

from bot.documents import read_file
from tests.documents.samples import picture, refusal, saved

RED = pytest.approx((255, 0, 0), abs=8)


async def seen(content):
    return Image.open(BytesIO((await read_file("a.txt", content)).jpeg), formats=["JPEG"])


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF"])
async def test_each_kind_becomes_a_small_jpeg(kind):
    image = await seen(picture(kind, (3000, 1500)))
    assert image.size == (1024, 512) and image.getpixel((5, 5)) == RED


async def test_a_photo_is_turned_upright_and_loses_its_metadata():
    photo = Image.new("RGB", (80, 40), "blue")
    photo.paste("red", (0, 0, 40, 40))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "Ada"
    image = await seen(saved(photo.save, "JPEG", exif=exif, comment="Ada", xmp=b"Ada", icc_profile=b"Ada"))
    assert image.size == (40, 80) and image.getpixel((20, 5)) == RED
    assert all(key.startswith("jfif") for key in image.info)


@pytest.mark.parametrize(
    ("kind", "mode", "colour", "expected"),
    [
        ("PNG", "RGBA", (0, 0, 0, 0), (255, 255, 255)),
        ("PNG", "I;16", 32768, (128, 128, 128)),
        ("JPEG", "CMYK", (0, 255, 255, 0), (255, 0, 0)),
    ],
)
async def test_colours_stay_as_they_looked(kind, mode, colour, expected):
    image = await seen(picture(kind, mode=mode, colour=colour))
    assert image.getpixel((5, 5)) == pytest.approx(expected, abs=8)


async def test_an_animation_gives_its_first_frame():
    content = picture("GIF", save_all=True, append_images=[Image.new("RGB", (40, 20), "blue")])
    assert (await seen(content)).getpixel((5, 5)) == RED


async def test_the_largest_picture_fits_the_memory_cap():
    assert (await seen(picture("PNG", (8000, 8000), "RGBA", compress_level=1))).size == (1024, 1024)


@pytest.mark.parametrize("side", [8001, 14_000])
async def test_a_decompression_bomb_is_refused(side):
    assert await refusal(read_file("a", picture("PNG", (side, side), "1", 0))) == "too many pixels"


async def test_broken_and_other_pictures_say_so():
    assert await refusal(read_file("a", picture("PNG", (400, 400))[:200])) == "damaged"
    assert await refusal(read_file("a", picture("BMP"))) == "unknown kind"
    assert await refusal(read_file("a", picture("TIFF"))) == "unknown kind"


async def test_a_photo_of_108_megapixels_is_read():
    assert (await seen(picture("JPEG", (12_000, 9000), "L", 128))).size == (1024, 768)
