"""Settings: their schema, where they are read from, and secrets."""

from bot.config.loading import PRESETS, load_config
from bot.config.schema import Config, ForceSettings, ModelSettings, RoomSettings

__all__ = ["PRESETS", "Config", "ForceSettings", "ModelSettings", "RoomSettings", "load_config"]
