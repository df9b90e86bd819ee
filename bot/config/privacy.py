"""The `privacy` section of the config."""

from pydantic import Field

from storage.settings.files import Section


class PrivacySettings(Section):
    retention_days: float | None = Field(
        None, gt=0, le=36_500, description="Messages older than this are erased for good. Unset: kept."
    )
    policy_url: str | None = Field(
        None,
        pattern=r"^https?://\S+$",
        description="The address of your privacy policy, which help and enable show.",
    )
    removal_days: float = Field(
        7,
        ge=0,
        le=365,
        description="A room that is deleted, or that Circle is removed from, is erased after this.",
    )
    compact_hours: float = Field(
        24, gt=0, le=8760, description="After erasures, a large store is compacted at most this often."
    )
