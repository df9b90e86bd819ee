"""A council: members deliberate as a tree and reach one answer. See docs/council.md.

`deliberation` is the procedure, and does no I/O. It gets its replies from the `clerk`, who calls the model
and stores them. A `sitting` joins the two, for a room (`chat`) or for a caller (`standalone`).
"""

from bot.council.result import Result
from bot.council.saved import rescore
from bot.council.standalone import convene, convene_async

__all__ = ["Result", "convene", "convene_async", "rescore"]
