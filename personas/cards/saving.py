"""Writes an imported persona as files that can be edited like any other's."""

import io
import itertools
import json
import re
import shutil
import tempfile
import unicodedata
import warnings
from dataclasses import dataclass
from pathlib import Path

import yaml
from PIL import Image, ImageOps

from personas.cards.card import Card
from personas.cards.containers import Warn
from personas.loading import load_persona
from personas.persona import Persona, fold
from storage.text.signatures import PICTURE_FORMATS

AVATAR_PIXELS = 512
MAX_PICTURE_PIXELS = 40_000_000


@dataclass(frozen=True)
class Saved:
    path: Path
    changed: bool
    earlier: Path | None = None  # The folder that now holds what it replaced.


def save_persona(
    persona: Persona, card: Card, folder: Path, warn: Warn, replacing: Path | None = None
) -> Saved:
    """The persona's file, its avatar, and the whole card, from which more can be copied into the voice."""
    path = replacing or _free_path(folder, persona.name)
    files = {f"{path.stem}.card.json": _json(card)}
    if avatar := card.picture and _avatar(card.picture, warn):
        files[f"{path.stem}.png"] = avatar
        persona = persona.model_copy(update={"avatar": Path(f"{path.stem}.png")})
    files[path.name] = _markdown(persona).encode()  # Last, since a running circle takes it up at once.
    present = [folder / name for name in files if (folder / name).exists()]
    if len(present) == len(files) and all(each.read_bytes() == files[each.name] for each in present):
        return Saved(path, changed=False)

    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as drafts:
        for name, content in files.items():
            Path(drafts, name).write_bytes(content)
        load_persona(Path(drafts, path.name))  # A file that does not load would stop the next start.
        earlier = _set_aside(present, path) if present else None
        for name in files:
            Path(drafts, name).replace(folder / name)
    return Saved(path, changed=True, earlier=earlier)


def _free_path(folder: Path, name: str) -> Path:
    """In ASCII, since a service without a locale can open no other file names."""
    plain = unicodedata.normalize("NFKD", fold(name)).encode("ascii", "ignore").decode()
    stem = "-".join(re.findall(r"\w+", plain))[:40] or "persona"
    paths = (folder / f"{stem}{f'-{n}' if n > 1 else ''}.md" for n in itertools.count(1))
    return next(path for path in paths if not path.exists() and path.stem != "readme")


def _set_aside(files: list[Path], path: Path) -> Path:
    """They may have been edited by hand."""
    folders = (path.parent / "replaced" / f"{path.stem}-{n}" for n in itertools.count(1))
    folder = next(each for each in folders if not each.exists())
    folder.mkdir(parents=True)
    for file in files:
        shutil.copy2(file, folder)
    return folder


def _markdown(persona: Persona) -> str:
    settings = persona.model_dump(mode="json", exclude_defaults=True, exclude={"voice"})
    front_matter = yaml.safe_dump(settings, allow_unicode=True, sort_keys=False, width=1000)
    return f"---\n{front_matter}---\n{persona.voice}\n"


def _json(card: Card) -> bytes:
    return json.dumps(card.original, ensure_ascii=False, indent=2).encode(errors="backslashreplace")


def _avatar(picture: bytes, warn: Warn) -> bytes | None:
    """Drawn anew, so that the card's text does not travel to a chat platform inside it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(picture), formats=PICTURE_FORMATS)
        if image.width * image.height > MAX_PICTURE_PIXELS:
            raise Image.DecompressionBombError
        side = min(*image.size, AVATAR_PIXELS)
        # Cards are portraits, with the face near the top.
        square = ImageOps.fit(
            ImageOps.exif_transpose(image).convert("RGBA"), (side, side), centering=(0.5, 0.1)
        )
    except Image.DecompressionBombError:
        warn(f"Its picture is over {MAX_PICTURE_PIXELS // 1_000_000} megapixels, so it has no avatar.")
        return None
    except Exception:  # Each of Pillow's readers raises its own kinds.
        warn("Its picture is damaged or of an unknown kind, so it has no avatar.")
        return None
    square.info.clear()
    square.save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()
