"""The `privacy` section of the config."""

from personas.documents import Section


class PrivacySettings(Section):
    pass
