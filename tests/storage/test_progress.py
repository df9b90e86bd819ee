import io
import sys

from storage.progress import counted, progress
from tests.support.harness import until


class Terminal(io.StringIO):
    def isatty(self):
        return True


async def test_only_slow_work_at_a_terminal_is_shown(monkeypatch):
    monkeypatch.setattr(sys, "stderr", pipe := io.StringIO())
    with progress("Into a pipe"):
        monkeypatch.setattr(sys, "stderr", screen := Terminal())
        assert list(counted([1, 2], "Quick")) == [1, 2] and not screen.getvalue()
        with progress("Slow", 2000) as advance:
            advance(1500)
            await until(lambda: "1,500/2,000" in screen.getvalue())
    assert "Slow" in screen.getvalue() and not pipe.getvalue()
