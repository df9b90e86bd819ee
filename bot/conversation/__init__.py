"""How a room talks, the same on every platform.

A message travels one way: room, store, force model, prompt, model, draft check, store, room.
`coordinator` takes in what people do, `conductor` makes the personas speak, and `state` is what they
share. A turn is `agenda` (what is due), `choice` (who, with what move), `prompts`, `writer`, and the checks
in `drafts` and `quality`; `turns` joins them. Those that decide things do no I/O. `setbacks` deals with
a turn that fails.
"""
