"""Brings the character of a card into the cast of a data directory."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from bot.cast.card_sheets import draft_of
from bot.config import Config
from bot.config.loading import IMPORTED, available_personas
from bot.errors import SetupError
from personas import Persona
from personas.cards import VOICE_BYTES, Saved, Sheet, adapt, read_card, save_persona
from personas.cards.containers import Warn
from personas.persona import MAX_CAST, fold
from storage.settings.files import DocumentError


def import_card(
    config: Config,
    file: Path,
    warn: Warn,
    *,
    name: str | None = None,
    voice_size: int | None = None,
    write: Callable[[Persona], Sheet | None] | None = None,
) -> tuple[Persona, Saved]:
    """It replaces an imported persona of the same name. If it is refused, nothing is written.

    `write` asks a model for the lens, voice and topics. With a `voice_size`, the voice stays the card's own.
    """
    card, folder = read_card(file, warn), config.data_dir / IMPORTED
    others = available_personas(config.cast)
    try:
        wanted = fold(adapt(card, lambda _: None, name=name).name)
        imported = [path for path in others if path.parent.resolve() == folder.resolve()]
        replacing = next((path for path in imported if fold(others[path].name) == wanted), None)
        taken = {fold(each) for path, other in others.items() if path != replacing for each in other.names}
        draft = draft_of(card, name, taken)
    except DocumentError as error:
        raise DocumentError(f"{file}: {error}") from None

    if draft is None:
        raise SetupError(f"{file} describes a child and has sexual content. Circle does not import that.")
    if draft.child:
        warn(f"{draft.name} seems to be a child, and is kept out of sexual talk.")
    members = {fold(each) for each in config.cast.members}
    if members and members.isdisjoint(map(fold, draft.names)):
        warn(f"'cast.members' says who takes part. Add {draft.name} to it.")
    elif not members and not replacing and len(others) >= MAX_CAST:
        raise SetupError(
            f"The cast is full: it has {MAX_CAST} personas. Delete a file in {folder}, or choose who takes "
            "part with 'cast.members'."
        )
    if (sheet := write(draft) if write else None) and voice_size:
        sheet = replace(sheet, voice=None)
    persona = adapt(card, warn, name=name, taken=taken, size=voice_size or VOICE_BYTES, sheet=sheet)
    persona = persona.model_copy(update={"child": draft.child})
    config.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    return persona, save_persona(persona, card, folder, warn, replacing)
