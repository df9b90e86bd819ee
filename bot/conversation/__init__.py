"""How a room talks, the same on every platform.

A message passes through `_hearing`, `_choosing`, `_writing` and `_posting`. Commands and platforms call the
`coordinator`, the `conductor` makes the personas speak, and `state` holds what those two share: the room's
cast, its `dialogue`, its `_budget` and its outbox.
"""
