"""How a room talks, the same on every platform.

A message passes through `receive`, `choose`, `write` and `outbox`. Commands and platforms call the
`coordinator`, the `conductor` makes the personas speak, and `state` holds what those two share: the room's
cast, its `dialogue`, its `budget` and its outbox.
"""
