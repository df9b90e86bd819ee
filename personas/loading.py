"""Loads persona files: Markdown with YAML front matter. The text below the front matter is the voice."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from personas.persona import MAX_VOICE_CHARACTERS, Persona, fold
from storage.settings.files import MAX_BYTES, Document, DocumentError, decode, parse, read_text
from storage.text.signatures import picture_format

BUILT_IN = {"seven": Path(__file__).parent / "cast", "classic": Path(__file__).parent / "classic"}
MAX_AVATAR_BYTES = 8 * 1024 * 1024

_ENDINGS = (".md", ".markdown", ".md.txt")  # Notepad adds the last by itself.
# Headings and blank lines may stand above it. Word processors turn three hyphens into a dash.
_FRONT_MATTER = re.compile(
    r"\A((?:[^\S\n]*+(?:#[^\n]*+)?\n)*+)[^\S\n]*+(?:-{3,}+|—-?)[^\S\n]*+"
    r"(\n.*?)^(?:-{3,}+|—-?|\.\.\.)[^\S\n]*+$(.*)",
    re.DOTALL | re.MULTILINE,
)


def cast_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise DocumentError(
            f"There is no persona folder {folder}. Set 'cast.folder' to a folder of persona files, "
            f"or to one of: {', '.join(BUILT_IN)}."
        )
    if not (files := persona_files(folder)):
        raise DocumentError(
            f"{folder} holds no persona files. Add one, with a name that ends in .md. "
            "For a character card, use `circle personas import`."
        )
    return files


def persona_files(folder: Path) -> list[Path]:
    """Not the READMEs, nor what editors keep beside an open file."""
    return [
        path
        for path in (sorted(folder.iterdir()) if folder.is_dir() else [])
        if path.name.lower().endswith(_ENDINGS)
        and not path.name.lower().startswith((".", "~$", "readme."))
        and not path.is_dir()
    ]


def load_personas(files: Iterable[Path]) -> dict[Path, Persona]:
    """No two may answer to one name."""
    personas: dict[Path, Persona] = {}
    holders: dict[str, Path] = {}
    for path in files:
        personas[path] = persona = load_persona(path)
        for name in persona.names:
            if (holder := holders.setdefault(fold(name), path)) != path:
                raise DocumentError(
                    f"The personas {personas[holder].name} and {persona.name} both answer to '{name}'. "
                    f"Change the name or alias in {holder} or in {path}."
                )
    return personas


def load_persona(path: Path) -> Persona:
    persona, document = _parsed(read_text(path), str(path))
    if persona.avatar is None:
        return persona
    # By way of bytes, or a program without a locale could not open zoë.png.
    avatar = _as_on_disk(path.parent / os.fsdecode(str(persona.avatar).replace("\\", "/").encode()))
    _check_avatar(avatar, document.place(("avatar",)))
    return persona.model_copy(update={"avatar": avatar})


def parse_persona(content: bytes, name: str) -> Persona:
    """Of a file that is not on this machine, so it has no avatar."""
    if len(content) > MAX_BYTES:
        raise DocumentError(f"{name} is larger than 1 MB. Is it the right file?")
    return _parsed(decode(content, name), name)[0].model_copy(update={"avatar": None})


def _parsed(text: str, path: str) -> tuple[Persona, Document]:
    if not (match := _FRONT_MATTER.match(text)):
        raise DocumentError(
            f"{path}, line 1: a persona file starts with its settings between two lines of '---', "
            "followed by a description of its voice."
        )
    above, front_matter, voice = match.groups()
    if not 1 <= len(voice.strip()) <= MAX_VOICE_CHARACTERS:
        line = text.count("\n", 0, match.start(3)) + 1
        raise DocumentError(
            f"{path}, line {line}: describe the persona's voice below the second '---', "
            f"in {MAX_VOICE_CHARACTERS} characters at most. It has {len(voice.strip())}."
        )
    document = parse("\n" * above.count("\n") + front_matter, path, Persona)
    if "voice" in document.values:
        raise DocumentError(f"{document.place(('voice',))}: move the voice below the second '---'.")
    persona = document.validate(
        Persona, {**document.values, "voice": re.sub(r"(?m)(?<![ \t])[ \t]+$", "", voice)}
    )
    return persona, document


def _as_on_disk(path: Path) -> Path:
    """A folder made on Windows or a Mac may call Ada.PNG ada.png."""
    with suppress(OSError):
        if not path.exists():
            return next((each for each in path.parent.iterdir() if fold(each.name) == fold(path.name)), path)
    return path


def _check_avatar(avatar: Path, place: str) -> None:
    try:
        with avatar.open("rb") as file:
            is_picture = picture_format(file.read(8)) in ("PNG", "JPEG", "GIF")
    except OSError as error:
        raise DocumentError(
            f"{place}: cannot read the avatar {avatar} ({error.strerror}). Put it beside the persona file."
        ) from None
    if not is_picture or avatar.stat().st_size > MAX_AVATAR_BYTES:
        raise DocumentError(f"{place}: the avatar {avatar} must be a PNG, JPEG or GIF of 8 MB at most.")
