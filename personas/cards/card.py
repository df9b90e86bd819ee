"""A card's fields, whichever version wrote them and however far from the specification."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from personas.cards.containers import FORMATS, Unreadable, Warn, parse_json, unpack
from storage.settings.files import DocumentError

MAX_FIELD_CHARACTERS = 100_000
MAX_ITEMS = 500  # Of a list: tags, greetings, lorebook entries.

# Each field, with the names that Pygmalion, text-generation-webui and other tools give it.
_TEXTS = {
    "name": ("char_name",),
    "nickname": (),
    "description": ("char_persona", "context"),
    "personality": (),
    "scenario": ("world_scenario",),
    "first_mes": ("char_greeting", "greeting", "first_message"),
    "mes_example": ("example_dialogue",),
    "system_prompt": (),
    "post_history_instructions": (),
}
_VERSIONS = {"chara_card_v2": "2", "chara_card_v3": "3"}


@dataclass(frozen=True)
class Lore:
    keys: list[str]
    content: str
    constant: bool


@dataclass(frozen=True)
class Card:
    """Its texts still hold their placeholders. The creator's notes are not for a model, and are not read."""

    name: str
    nickname: str
    description: str
    personality: str
    scenario: str
    examples: str
    greetings: list[str]
    instructions: list[str]
    tags: list[str]
    lore: list[Lore]
    talkativeness: float | None  # As SillyTavern has it: 0 to 1.
    picture: bytes | None
    original: Any

    @property
    def portrait(self) -> list[str]:
        """What it says about who the character is."""
        return [self.description, self.personality, self.scenario, *self.instructions]

    @property
    def texts(self) -> list[str]:
        lore = [text for entry in self.lore for text in (*entry.keys, entry.content)]
        return [self.name, *self.portrait, self.examples, *self.greetings, *self.tags, *lore]


def read_card(path: Path, warn: Warn) -> Card:
    try:
        original, picture = unpack(path, warn)
        fields = _Fields(_data(original, warn), warn)
    except Unreadable as error:
        raise DocumentError(f"{path} {error}.") from None
    texts = {key: fields.text(key, *older) for key, older in _TEXTS.items()}
    extensions = fields.section("extensions")
    notes = [texts["system_prompt"], texts["post_history_instructions"]]
    return Card(
        name=texts["name"],
        nickname=texts["nickname"],
        description=texts["description"],
        personality=texts["personality"],
        scenario=texts["scenario"],
        examples=texts["mes_example"],
        greetings=[
            *fields.texts("group_only_greetings"),
            texts["first_mes"],
            *fields.texts("alternate_greetings"),
        ],
        instructions=[*notes, extensions.section("depth_prompt", "prompt").text("prompt")],
        tags=fields.texts("tags", separator=","),
        lore=_lore(fields.section("character_book", "entries")),
        talkativeness=(extensions if extensions.get("talkativeness") is not None else fields).share(
            "talkativeness"
        ),
        picture=picture,
        original=original,
    )


def _data(card: Any, warn: Warn) -> dict[str, Any]:
    """V1 has its fields at the top, and later versions under `data`. Many cards have both."""
    if isinstance(card, list) and len(card) == 1:
        warn("The card is wrapped in a list.")
        card = card[0]
    top = _folded(card)
    inner = top.get("data")
    if isinstance(inner, str) and inner.lstrip().startswith("{"):
        warn("'data' should be an object, and was read from the text that it is.")
        inner = parse_json(inner)
    data = top | {key: value for key, value in _folded(inner).items() if value is not None}
    described = [key for field, older in _TEXTS.items() if "name" not in field for key in (field, *older)]
    spec = str(top.get("spec", "")).lower()
    if not any(_key(key) in data for key in described) and not (spec.startswith("chara") and "name" in data):
        raise Unreadable(f"is no character card: it has no description, personality or greeting. {FORMATS}")
    if spec and not isinstance(top.get("data"), dict | str):
        warn("It has a 'spec' but no 'data', and was read as a V1 card.")
    elif spec and not re.fullmatch(rf"{_VERSIONS.get(spec)}(\.0)?", str(top.get("specversion", "")).strip()):
        warn("Its 'spec' and 'spec_version' are of no version that Circle knows. It was read as V3.")
    return data


def _lore(book: "_Fields") -> list[Lore]:
    return [
        Lore(entry.texts("keys", "key", separator=","), entry.text("content"), entry.flag("constant"))
        for entry in book.sections("entries")
        if entry.flag("enabled", default=True) and not entry.flag("disable")
    ]


def _key(key: str) -> str:
    return re.sub(r"[\s_-]", "", key.lower())


def _folded(section: Any) -> dict[str, Any]:
    return {_key(key): value for key, value in section.items()} if isinstance(section, dict) else {}


class _Fields:
    """Each method gives the type that it promises, and warns if the card had another."""

    def __init__(self, values: Any, warn: Warn) -> None:
        self._values = _folded(values)
        self._warn = warn

    def get(self, key: str, *older: str) -> Any:
        found = (self._values.get(_key(each)) for each in (key, *older))
        return next((value for value in found if value not in (None, "")), None)

    def text(self, key: str, *older: str) -> str:
        value = self.get(key, *older)
        if not isinstance(value, str | None):
            self._mended(key, "text")
        if len(text := _as_text(value)) > MAX_FIELD_CHARACTERS:
            self._warn(f"Of '{key}', only the first {MAX_FIELD_CHARACTERS} characters were read.")
        return text[:MAX_FIELD_CHARACTERS]

    def texts(self, key: str, *older: str, separator: str | None = None) -> list[str]:
        value = self.get(key, *older)
        if not isinstance(value, list | None) or not all(isinstance(each, str) for each in value or []):
            self._mended(key, "a list of texts")
        if not isinstance(value, list):
            value = value.split(separator) if separator and isinstance(value, str) else [value]
        texts = (_as_text(each)[:MAX_FIELD_CHARACTERS].strip() for each in self._first(key, value))
        return [text for text in texts if text]

    def section(self, key: str, main_key: str | None = None) -> "_Fields":
        """What stands in place of the section is taken for the value of its `main_key`."""
        value = self.get(key)
        if value and not isinstance(value, dict):
            self._mended(key, "an object")
            value = {main_key: value} if main_key else None
        return _Fields(value, self._warn)

    def sections(self, key: str) -> list["_Fields"]:
        value = self.get(key) or []
        if not isinstance(value, list):
            self._mended(key, "a list")
            value = list(value.values()) if isinstance(value, dict) else []
        return [_Fields(each, self._warn) for each in self._first(key, value) if isinstance(each, dict)]

    def flag(self, key: str, default: bool = False) -> bool:
        if not isinstance(value := self.get(key), bool | None):
            self._mended(key, "true or false")
        return default if value is None else str(value).lower() in ("true", "yes", "1")

    def share(self, key: str) -> float | None:
        """SillyTavern itself writes these as text."""
        if (value := self.get(key)) is None:
            return None
        try:
            number = float(_as_text(value).replace(",", "."))
        except ValueError:
            number = math.nan
        if not 0 <= number <= 1:
            self._mended(key, "a number from 0 to 1")
        return None if math.isnan(number) else min(max(number, 0), 1)

    def _first(self, key: str, items: list[Any]) -> list[Any]:
        if len(items) > MAX_ITEMS:
            self._warn(f"Of '{key}', only the first {MAX_ITEMS} were read.")
        return items[:MAX_ITEMS]

    def _mended(self, key: str, wanted: str) -> None:
        self._warn(f"'{key}' should be {wanted}, and was read as well as it could be.")


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        return "\n".join(f"{key}: {text}" for key, each in value.items() if (text := _as_text(each)))
    if isinstance(value, list):
        texts = [text for each in value if (text := _as_text(each))]
        return ("\n" if any(len(text) > 40 for text in texts) else ", ").join(texts)
    return "" if value is None else str(value)
