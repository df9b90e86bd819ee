"""The `limits` section of the config."""

from personas.documents import Section


class LimitSettings(Section):
    pass
