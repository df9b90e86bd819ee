"""Brings the character of a card into the cast of a data directory."""

from pathlib import Path

from bot.config import Config
from bot.config.loading import IMPORTED, available_personas
from bot.errors import SetupError
from bot.safeguard import is_sexual
from bot.safeguard.children import describes_a_child
from personas import DocumentError, Persona
from personas.cards import VOICE_BYTES, Saved, adapt, read_card, save_persona
from personas.cards.containers import Warn
from personas.persona import MAX_CAST, fold


def import_card(
    config: Config, file: Path, warn: Warn, *, name: str | None = None, voice_size: int | None = None
) -> tuple[Persona, Saved]:
    """It replaces an imported persona of the same name. If it is refused, nothing is written."""
    card, folder = read_card(file, warn), config.data_dir / IMPORTED
    others = available_personas(config.cast)
    try:
        wanted = fold(adapt(card, lambda _: None, name=name).name)
        imported = [path for path in others if path.parent.resolve() == folder.resolve()]
        replacing = next((path for path in imported if fold(others[path].name) == wanted), None)
        taken = {fold(each) for path, other in others.items() if path != replacing for each in other.names}
        persona = adapt(card, warn, name=name, taken=taken, size=voice_size or VOICE_BYTES)
    except DocumentError as error:
        raise DocumentError(f"{file}: {error}") from None

    if describes_a_child(persona, card.portrait):
        if any(is_sexual(text, civic_too=False) for text in card.texts):
            raise SetupError(f"{file} describes a child and has sexual content. Circle does not import that.")
        persona = persona.model_copy(update={"child": True})
        warn(f"{persona.name} seems to be a child, and is kept out of sexual talk.")
    members = {fold(each) for each in config.cast.members}
    if members and members.isdisjoint(map(fold, persona.names)):
        warn(f"'cast.members' says who takes part. Add {persona.name} to it.")
    elif not members and not replacing and len(others) >= MAX_CAST:
        raise SetupError(
            f"The cast is full: it has {MAX_CAST} personas. Delete a file in {folder}, or choose who takes "
            "part with 'cast.members'."
        )
    config.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    return persona, save_persona(persona, card, folder, warn, replacing)
