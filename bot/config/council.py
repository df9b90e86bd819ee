"""The `council` section of the config."""

from personas.documents import Section


class CouncilSettings(Section):
    pass
