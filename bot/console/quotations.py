"""Turns a report's quotations into links to the messages that they are from."""

import re
from collections import Counter
from collections.abc import Sequence

from bot.console.markup import Node
from storage import Message

_QUOTATION = re.compile(r"(“[^”]+”)")


def with_links(nodes: list[Node], said: Sequence[Message]) -> list[Node]:
    """Where several dialogues hold the same words, each quotation of them leads to the next of those."""
    seen: Counter[str] = Counter()

    def link(piece: str) -> Node:
        words = piece[1:-1].removesuffix("…") if _QUOTATION.fullmatch(piece) else ""
        holders: dict[int | None, Message] = {}
        for message in said if words else ():
            if words in message.text:
                holders.setdefault(message.dialogue, message)
        if not holders:
            return piece
        source = list(holders.values())[seen[words] % len(holders)]
        seen[words] += 1
        return ["a", {"dialogue": source.dialogue, "message": source.id}, piece]

    def walk(children: list[Node]) -> list[Node]:
        linked: list[Node] = []
        for node in children:
            if isinstance(node, str):
                linked += [link(piece) for piece in _QUOTATION.split(node) if piece]
            else:
                linked.append([*node[:2], *walk(node[2:])])
        return linked

    return walk(nodes)
