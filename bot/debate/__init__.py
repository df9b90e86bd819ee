"""Turns a question into a debate: first the points are found, and then they are spoken.

`sorting` says what kind of question was raised. `searches` says which points are wanted next, and `case`
finds them by the `tasks`, with no persona in the prompt. The `ledger` keeps who holds each. `phases` says
which job is due, `speech` has a persona word it, and `closing` sums the ledger up. Nothing here stores or
posts.
"""
