"""What a benchmark case is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Work = Callable[[], Any]  # the timed call; it returns an answer as plain numbers


@dataclass(frozen=True)
class Case:
    ours: Callable[[], Work]  # each side prepares, untimed, and returns its work
    peer: Callable[[], Work]
    agree: Callable[[Any, Any], tuple[bool, str]]  # from our answer and the peer's
    rounds: int = 3
    calls: int = 2  # in each process: a first call, then warm ones
    compiles: bool = False
    floor: Callable[[], Work] | None = None  # the matrix products alone
