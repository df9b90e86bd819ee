"""What a persona and a cast are."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from storage.settings.files import DocumentError, Section

MAX_CAST = 15  # Discord allows 15 webhooks in a channel.
MAX_VOICE_CHARACTERS = 4000

BackendName = Literal["ollama", "openai", "embedded"]
Unit = Annotated[float, Field(ge=0, le=1)]
Signed = Annotated[float, Field(ge=-1, le=1)]
Mass = Annotated[float, Field(gt=0, le=1000)]


def fold(name: str) -> str:
    """The form in which names are compared: letter case and Unicode composition do not count."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())


def _comma_separated(value: Any) -> Any:
    """Or separated by lines or semicolons, between which a comma is just a comma."""
    if not isinstance(value, str):
        return value
    separator = next((mark for mark in "\n;" if mark in value.strip()), "[,，、]")
    return [part for part in re.split(separator, value) if part.strip()]


def _with_scheme(url: str) -> str:
    whole = url if "://" in url else f"http://{url}"
    try:
        parts = urlsplit(whole)
        if url and (parts.scheme not in ("http", "https") or " " in parts.netloc or parts.port == 0):
            raise ValueError
    except ValueError:
        raise ValueError("this is no server's address. Write it like http://localhost:11434") from None
    return whole.rstrip("/")


Phrases = Annotated[tuple[Annotated[str, Field(min_length=1)], ...], BeforeValidator(_comma_separated)]
Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
ServerUrl = Annotated[str, AfterValidator(_with_scheme)]


class Traits(Section):
    """The Big Five, each from 0 to 1."""

    openness: Unit = 0.5
    conscientiousness: Unit = 0.5
    extraversion: Unit = 0.5
    agreeableness: Unit = 0.5
    neuroticism: Unit = 0.5


class ModelChoice(Section):
    """A persona's own model. What it leaves out comes from the circle's `model` settings."""

    name: str | None = None
    backend: Annotated[BackendName | None, Lower] = None
    url: ServerUrl | None = None
    api_key_env: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _accept_bare_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value


class Persona(Section):
    name: str = Field(min_length=1, max_length=80)
    aliases: Phrases = ()
    lens: str = Field(min_length=1, max_length=200)
    topics: Phrases = ()
    looks_for: str | None = Field(None, max_length=200)  # What others miss in a debate. Unset: its lens.
    openers: Phrases = ()  # How it leads in to a point. They give a small model its voice.
    voice: str = Field(min_length=1, max_length=MAX_VOICE_CHARACTERS)
    traits: Traits = Traits()
    mass: Mass = 1.0
    talkativeness: float = Field(1.0, ge=0, le=10)
    anchor: bool = False  # Asks when the talk grows abstract, and is held to plain words.
    child: bool = False  # Kept out of sexual talk. A persona described as under 18 is, whatever this says.
    tone: Signed = 0.0
    position: Signed | None = None
    colour: str = "#8a8f98"
    avatar: Path | None = None
    model: ModelChoice = ModelChoice()
    caveat: str | None = Field(None, max_length=100)  # For `help`: what it must not be taken for.

    @field_validator("name")
    @classmethod
    def _fit_for_a_webhook(cls, name: str) -> str:
        # Found at load time, since Discord would otherwise refuse it in the middle of a dialogue.
        for banned in ("discord", "clyde", "@", "#", ":", "```", "\n"):
            if banned in name.casefold():
                raise ValueError(f"Discord refuses names that contain {banned!r}; choose another name")
        if name.casefold() in ("everyone", "here"):
            raise ValueError("Discord reserves this name; choose another")
        return name

    @field_validator("colour")
    @classmethod
    def _hexadecimal(cls, colour: str) -> str:
        if not re.fullmatch("#?[0-9a-fA-F]{6}", colour):
            raise ValueError('write it in quotes and in six hexadecimal digits, like "#e9b92e"')
        return f"#{colour.removeprefix('#')}"

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)


class Cast:
    """The personas of a room, in a fixed order, each found by name or alias."""

    def __init__(self, personas: Sequence[Persona]) -> None:
        if not 1 <= len(personas) <= MAX_CAST:
            raise DocumentError(
                f"A cast has 1 to {MAX_CAST} personas, and this one has {len(personas)}. "
                "Remove a persona's file, or choose who takes part with 'cast.members'."
            )
        self._personas = tuple(personas)
        self._by_name: dict[str, Persona] = {}
        for persona in personas:
            for name in persona.names:
                holder = self._by_name.setdefault(fold(name), persona)
                if holder is not persona:
                    raise DocumentError(
                        f"The personas {holder.name} and {persona.name} both answer to '{name}'. "
                        "Change the name or alias in one of their files."
                    )

    def __iter__(self) -> Iterator[Persona]:
        return iter(self._personas)

    def __len__(self) -> int:
        return len(self._personas)

    def __getitem__(self, name: str) -> Persona:
        return self._by_name[fold(name)]

    @property
    def names(self) -> list[str]:
        return [persona.name for persona in self]

    def find(self, name: str) -> Persona | None:
        return self._by_name.get(fold(name.strip().removeprefix("@")))
