"""Loads persona files: Markdown with YAML front matter. The text below the front matter is the voice."""

import re
from pathlib import Path

from personas.documents import DocumentError, parse, read_text
from personas.persona import MAX_VOICE_CHARACTERS, Cast, Persona

BUILT_IN = {"seven": Path(__file__).parent / "cast", "classic": Path(__file__).parent / "classic"}
MAX_AVATAR_BYTES = 8 * 1024 * 1024

_FRONT_MATTER = re.compile(r"\A(\s*)---[ \t]*(\n.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_PICTURE_MARKS = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"GIF87a", b"GIF89a")


def load_cast(folder: Path) -> Cast:
    """Every persona file in a folder, in the order of their file names."""
    if not folder.is_dir():
        raise DocumentError(
            f"There is no persona folder {folder}. Set 'cast.folder' to a folder of persona files, "
            f"or to one of: {', '.join(BUILT_IN)}."
        )
    files = [
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() == ".md" and path.stem.lower() != "readme" and not path.name.startswith(".")
    ]
    if not files:
        raise DocumentError(f"{folder} holds no persona files. Add one, with a name that ends in .md.")
    return Cast([load_persona(path) for path in files])


def load_persona(path: Path) -> Persona:
    match = _FRONT_MATTER.match(read_text(path))
    if not match:
        raise DocumentError(
            f"{path}: a persona file starts with its settings between two lines of '---', "
            "followed by a description of its voice."
        )
    blank_lines, front_matter, voice = match.groups()
    if not 1 <= len(voice.strip()) <= MAX_VOICE_CHARACTERS:
        raise DocumentError(
            f"{path}: describe the persona's voice below the second '---', "
            f"in {MAX_VOICE_CHARACTERS} characters at most."
        )
    document = parse("\n" * blank_lines.count("\n") + front_matter, str(path))
    persona = document.validate(Persona, {**document.values, "voice": voice})
    if persona.avatar is None:
        return persona
    avatar = path.parent / persona.avatar
    _check_avatar(avatar, document.place(("avatar",)))
    return persona.model_copy(update={"avatar": avatar})


def _check_avatar(avatar: Path, place: str) -> None:
    try:
        with avatar.open("rb") as file:
            is_picture = file.read(8).startswith(_PICTURE_MARKS)
    except OSError as error:
        raise DocumentError(
            f"{place}: cannot read the avatar {avatar} ({error.strerror}). Put it beside the persona file."
        ) from None
    if not is_picture or avatar.stat().st_size > MAX_AVATAR_BYTES:
        raise DocumentError(f"{place}: the avatar {avatar} must be a PNG, JPEG or GIF of 8 MB at most.")
