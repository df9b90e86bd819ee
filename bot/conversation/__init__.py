"""How a room talks, the same on every platform.

A message passes through `_hearing`, `_choosing`, `_writing` and `_posting`. Commands and platforms call the
`coordinator`, the `conductor` makes the personas speak, and `state` holds what those two share: the room's
cast, its `dialogue`, its `_budget` and its outbox.
"""

import sys

from bot.conversation._choosing import agenda, choice, steering
from bot.conversation._hearing import addressing, allowance, people
from bot.conversation._posting import outbox
from bot.conversation._writing import (
    briefing,
    chores,
    drafts,
    form,
    labels,
    prompts,
    quality,
    reasoning,
    recall,
    turns,
    writer,
)

# These were released as `bot.conversation.NAME`, and can still be imported so.
__all__ = [
    "addressing",
    "agenda",
    "allowance",
    "briefing",
    "choice",
    "chores",
    "drafts",
    "form",
    "labels",
    "outbox",
    "people",
    "prompts",
    "quality",
    "reasoning",
    "recall",
    "steering",
    "turns",
    "writer",
]
sys.modules.update({f"{__name__}.{name}": globals()[name] for name in __all__})
