"""Rules for the detectors' parameters. scikit-learn's own are private."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any


@dataclass(frozen=True)
class Rule:
    wording: str
    holds: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(f"{self.wording} or {other.wording}", lambda x: self.holds(x) or other.holds(x))

    def check(self, name: str, value: Any) -> None:
        if not self.holds(value):
            raise ValueError(f"{name} must be {self.wording}, not {value!r}.")


def one_of(*options: Any) -> Rule:
    return Rule(" or ".join(map(repr, options)), lambda x: x in options)


def whole(least: int, most: float = math.inf) -> Rule:
    span = f"from {least}" + (f" to {most}" if most < math.inf else "")
    return Rule(
        f"a whole number {span}", lambda x: isinstance(x, Integral) and least <= int(x) <= most
    )


def _number(wording: str, holds: Callable[[float], bool]) -> Rule:
    return Rule(wording, lambda x: isinstance(x, Real) and holds(float(x)))


POSITIVE = _number("a positive number", lambda x: 0 < x < math.inf)
NON_NEGATIVE = _number("a number from 0", lambda x: 0 <= x < math.inf)
SHARE = _number("a share between 0 and 1", lambda x: 0 < x < 1)
BOOLEAN = one_of(True, False)
AUTO = one_of("auto")
NONE = one_of(None)
