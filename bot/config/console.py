"""The `console` section of the config."""

from pydantic import Field

from personas.persona import Phrases
from storage.settings.files import Section


class ConsoleSettings(Section):
    host: str = Field("127.0.0.1", min_length=1, description="Where it listens.")
    port: int = Field(8765, ge=0, le=65535, description="0: any free port.")
    hosts: Phrases = Field((), description="Other names it is reached by, as behind a proxy.")
    name: str = Field("You", min_length=1, max_length=80, description="What the personas call you there.")
