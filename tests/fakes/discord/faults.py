"""Failures armed for the next matching REST request."""

import asyncio
from dataclasses import dataclass, field

from .errors import Refusal
from .routes import ROUTES


@dataclass(eq=False)
class Fault:
    route: str
    after: bool = False
    times: float = 1
    when: object = None
    refusal: Refusal | None = None
    drop: bool = False
    gate: asyncio.Event | None = None
    hits: list = field(default_factory=list)

    def release(self):
        """Stop matching, and let held requests go on."""
        self.times = 0
        if self.gate:
            self.gate.set()


class Faults:
    """Each fault takes `times` (math.inf for always) and `when`, a predicate on the Request."""

    def __init__(self, world):
        self._world = world
        self._armed = []

    def fail(self, route, status=None, *, code=None, after=False, **matching):
        """Answer with an error. With `after`, the request takes effect first."""
        if code is None:
            refusal = Refusal(0, status=status or 500, message="Injected failure")
        else:
            refusal = Refusal(code, status=status)
        return self._arm(Fault(route, after, refusal=refusal, **matching))

    def rate_limit(self, route, retry_after=0.01, *, is_global=False, **matching):
        refusal = Refusal(0, status=429, message="You are being rate limited.")
        refusal.body |= {"retry_after": retry_after, "global": is_global}
        return self._arm(Fault(route, refusal=refusal, **matching))

    def drop(self, route, *, after=True, **matching):
        """Cut the TCP connection without answering."""
        return self._arm(Fault(route, after, drop=True, **matching))

    def hold(self, route, *, after=False, **matching):
        """Keep the request waiting until `release()`. With `after`, the echo overtakes the response."""
        return self._arm(Fault(route, after, gate=asyncio.Event(), **matching))

    def refuse_name(self, word):
        """Refuse webhook names that contain `word`, as Discord's unpublished rules might."""
        self._world.refused_names.add(word.lower())

    def clear(self):
        for fault in self._armed:
            fault.release()
        self._world.refused_names.clear()

    def take(self, request):
        for fault in self._armed:
            if fault.times > 0 and fault.route == request.route and (not fault.when or fault.when(request)):
                fault.times -= 1
                fault.hits.append(request)
                return fault
        return None

    def _arm(self, fault):
        assert fault.route in ROUTES, f"no route is named {fault.route!r}; there are {sorted(ROUTES)}"
        self._armed.append(fault)
        return fault
