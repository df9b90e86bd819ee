"""PluralKit and its like delete a person's message and repeat it through a webhook. That is one message.

The two events come in either order. The repeat takes the place of the original, under the same author, so
that `forget` and `optout` reach it. A webhook's post that stands in for nothing stored is ignored.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cachetools import TTLCache

from bot.rooms.base import Incoming

WITHIN_SECONDS = 30
LONGEST_TAGS = 100  # What may stand around the words, to say which member speaks.


@dataclass
class Original:
    incoming: Incoming
    repeat: Incoming | None = None
    owed: Sequence[str | None] | None = None  # Once it is deleted: the answers that it did not get.

    @property
    def replacement(self) -> Incoming | None:
        if not self.repeat or self.owed is None:
            return None
        author = replace(self.incoming.author, name=self.repeat.author.name)
        return replace(self.incoming, author=author, text=self.repeat.text, post=self.repeat.post)


class Proxies:
    def __init__(self) -> None:
        self.recent: TTLCache[str, Original] = TTLCache(100, WITHIN_SECONDS)  # By post.

    def stored(self, incoming: Incoming) -> None:
        if incoming.post:
            self.recent[incoming.post.id] = Original(incoming)

    def repeated(self, repeat: Incoming) -> Original | None:
        """The message that this may stand in for. Of several, one that is deleted, and the closest."""
        words = repeat.text.strip()
        fitting = [
            each
            for each in self.recent.values()
            if each.repeat in (None, repeat)
            and words
            and words in each.incoming.text
            and len(each.incoming.text) - len(words) <= LONGEST_TAGS
        ]
        original = min(fitting, key=lambda each: (each.owed is None, len(each.incoming.text)), default=None)
        if original:
            original.repeat = repeat
        return original
