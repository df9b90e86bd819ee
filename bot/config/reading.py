"""The `reading` section of the config."""

from pydantic import Field

from storage.settings.files import Section


class ReadingSettings(Section):
    links: bool = Field(False, description="Fetch the public web pages that people link to when they ask.")
