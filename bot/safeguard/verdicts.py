"""Remembers what was found in a long text, which every turn's prompt would otherwise search again."""

import functools
import threading
from collections.abc import Callable, Hashable
from typing import Any, ParamSpec

from cachetools import LRUCache

LONG = 500  # Characters.

Arguments = ParamSpec("Arguments")

_verdicts: LRUCache[Hashable, bool] = LRUCache(50_000)
_lock = threading.Lock()


def remembered(judge: Callable[Arguments, bool]) -> Callable[Arguments, bool]:
    """Texts are known by their hash, so that erased words do not live on here."""

    @functools.wraps(judge)
    def cached(*arguments: Arguments.args, **options: Arguments.kwargs) -> bool:
        if not any(map(_is_long, arguments)):
            return judge(*arguments, **options)
        key = judge, *map(hash, arguments), *options.items()
        with _lock:
            verdict = _verdicts.get(key)
        if verdict is None:
            verdict = judge(*arguments, **options)
            with _lock:
                _verdicts[key] = verdict
        return verdict

    return cached


def _is_long(argument: Any) -> bool:
    return isinstance(argument, str) and len(argument) > LONG
