"""How a room talks, the same on every platform.

A message travels one way: room, store, force model, prompt, model, draft check, store, room.
`coordinator` takes in what people do, `conductor` makes the personas speak, and `state` is what they
share. `addressing`, `agenda`, `prompts` and `drafts` decide things and do no I/O.
"""
