"""The `console` section of the config."""

from personas.documents import Section


class ConsoleSettings(Section):
    pass
