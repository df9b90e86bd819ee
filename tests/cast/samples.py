"""Cards in the notations that people write them in, and the files that carry them."""

import base64
import io
import json
import struct
import zipfile
import zlib

from PIL import ExifTags, Image

PROSE = {
    "name": "Captain Mara Voss",
    "description": "{{char}} is a retired sea captain who sailed cargo ships for forty years. "
    "She has grey hair and wears an oilskin coat. She knows storms, tides and navigation by the stars. "
    "<BOT> distrusts <USER> at first. She speaks in short, salty sentences.",
    "personality": "gruff, stoic, practical",
    "scenario": "{{User}} meets {{CHAR}} in a harbour tavern.",
    "first_mes": '*She looks up from her mug.* "Sit down, {{user}}, you are letting the gale in."',
    "mes_example": "<START>\n{{user}}: Is it safe out there?\n{{char}}: *snorts* No sea is safe, {{user}}.",
}
W_PLUS_PLUS = {
    "name": "Basil",
    "description": '[Character("Basil")\n{Age("52")\nOccupation("pastry chef" + "bakery owner")\n'
    'Personality("cheerful" + "meticulous")\nLikes("sourdough bread" + "croissants" + "chocolate cake")\n'
    'Appearance("tall" + "brown eyes")}]',
}
LISTED = {
    "name": "Zoë",
    "description": "**Name:** Zoë\n**Age:** 34\n- Role: astronomer at a mountain observatory\n"
    "[Zoë's personality= curious, shy; Interests: telescopes, comets, black holes, the moons of Jupiter]",
}


def v2(data=PROSE, **more):
    return {"spec": "chara_card_v2", "spec_version": "2.0", "data": data | more}


def v3(data=PROSE, **more):
    return {"spec": "chara_card_v3", "spec_version": "3.0", "data": data | more}


def as_json(card):
    return json.dumps(card).encode()


def picture(kind="PNG", size=(40, 60)):
    Image.new("RGB", size, "teal").save(file := io.BytesIO(), kind)
    return file.getvalue()


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def text_chunk(card, kind="tEXt", keyword=b"chara"):
    text = card if isinstance(card, bytes) else base64.b64encode(as_json(card))
    bodies = {
        "tEXt": lambda: text,
        "zTXt": lambda: b"\0" + zlib.compress(text),
        "iTXt": lambda: b"\0\0en\0\0" + text,
        "iTXt compressed": lambda: b"\1\0\0\0" + zlib.compress(text),
    }
    return chunk(kind[:4].encode(), keyword + b"\0" + bodies[kind]())


def png(*chunks, where="after IDAT"):
    plain = picture()
    at = {"before IDAT": 33, "after IDAT": len(plain) - 12, "after IEND": len(plain)}[where]
    return plain[:at] + b"".join(chunks) + plain[at:]


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def webp(comment):
    """With a comment in its EXIF, where TavernAI keeps the card."""
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.UserComment] = comment
    Image.new("RGB", (40, 60), "teal").save(file := io.BytesIO(), "WEBP", exif=exif.tobytes())
    return file.getvalue()


def icon(uri):
    return [{"type": "icon", "uri": uri, "name": "main", "ext": "png"}]


def charx(uri="embeded://assets/icon/main.webp", folder=""):
    files = {"card.json": as_json(v3(assets=icon(uri))), "assets/icon/main.webp": picture("WEBP")}
    return zipped({folder + name: content for name, content in files.items()})
