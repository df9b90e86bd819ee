"""The parsing process. It reads a charset as a line of JSON, then a file, and answers in JSON.

The answer is no pickle, so that a parser which a file has subverted cannot run code in the bot.
"""

import base64
import json
import sys
from contextlib import suppress
from dataclasses import asdict

from bot.documents.kinds import parse
from bot.documents.results import Picture, Unreadable

MEMORY_BYTES = 1024**3
CPU_SECONDS = 180  # Ends a child whose parent was killed before it could.


def _limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        limits = {
            resource.RLIMIT_AS: MEMORY_BYTES,
            resource.RLIMIT_CPU: CPU_SECONDS,
            resource.RLIMIT_CORE: 0,  # A core dump would leave the member's file on disk.
        }
        for kind, most in limits.items():
            with suppress(ValueError, OSError):  # macOS refuses some, and a lower limit may be set already.
                resource.setrlimit(kind, (most, most))


def _answer(content: bytes, charset: str | None) -> dict[str, object]:
    try:
        result = parse(content, charset)
    except Unreadable as error:
        return {"reason": error.reason}
    except MemoryError:
        return {"reason": "too large unpacked"}
    except Exception as error:  # Parsers raise every sort, and their messages may quote the file.
        return {"reason": "damaged", "error": type(error).__name__}
    return {"jpeg": base64.b64encode(result.jpeg).decode()} if isinstance(result, Picture) else asdict(result)


if __name__ == "__main__":
    _limit_resources()
    charset = json.loads(sys.stdin.buffer.readline())
    json.dump(_answer(sys.stdin.buffer.read(), charset), sys.stdout)
