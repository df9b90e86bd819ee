"""The `limits` section of the config."""

from pydantic import Field

from storage.settings.files import Section


class LimitSettings(Section):
    enabled: bool = Field(True, description="Off lifts every limit below. Tokens are still counted.")
    minutes: float = Field(5, gt=0, le=1440, description="The stretch of time over which rates are counted.")
    person_requests: int = Field(
        40, ge=1, description="Mentions and costly commands from one person in that time, in all rooms."
    )
    room_requests: int = Field(150, ge=1, description="The same, from everyone in one room.")
    person_messages: int = Field(
        150, ge=1, description="Other messages, edits and commands from one person in that time."
    )
    person_waiting: int = Field(5, ge=1, description="One person's messages that may wait for an answer.")
    room_waiting: int = Field(25, ge=1, description="The same, from everyone in one room.")
    total_waiting: int = Field(500, ge=1, description="The same, in all rooms together.")
    daily_tokens: int | None = Field(
        20_000_000, ge=0, description="Tokens that models may read and write in a day. null: no limit."
    )
    room_daily_tokens: int | None = Field(10_000_000, ge=0, description="The same, for one room.")
    person_share: float = Field(
        0.25, gt=0, le=1, description="The share of the smaller of those two that one member may use."
    )
