"""The `privacy` section of the config."""

from pydantic import Field

from personas.documents import Section


class PrivacySettings(Section):
    retention_days: float | None = Field(
        None, gt=0, le=36_500, description="Messages older than this are erased for good. Unset: kept."
    )
    compact_hours: float = Field(
        24, gt=0, le=8760, description="After erasures, a large store is compacted at most this often."
    )
