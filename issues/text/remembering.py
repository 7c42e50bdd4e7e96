"""Remember what a pure function made of a text, within a bound on the texts' length."""

from collections.abc import Callable, Hashable
from functools import wraps
from threading import Lock
from typing import Any, Concatenate, ParamSpec, TypeVar

from cachetools import LRUCache

Others = ParamSpec("Others")
Result = TypeVar("Result")

_OVERHEAD_CHARACTERS = 200


def remembering(
    max_characters: int,
) -> Callable[
    [Callable[Concatenate[str, Others], Result]], Callable[Concatenate[str, Others], Result]
]:
    """The key is all the arguments, so a result cannot be stale, or be another reader's."""

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        kept: LRUCache[Hashable, tuple[int, Result]] = LRUCache(max_characters, lambda one: one[0])
        lock = Lock()

        @wraps(function)
        def remembered(text: str, *arguments: Any, **options: Any) -> Result:
            key = (text, *arguments, *options.items())
            with lock:
                found = kept.get(key)
            if found is None:
                found = (len(text) + _OVERHEAD_CHARACTERS, function(text, *arguments, **options))
                if found[0] <= max_characters // 10:
                    with lock:
                        kept[key] = found
            return found[1]

        return remembered

    return decorate
