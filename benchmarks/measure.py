"""One measurement, in a process of its own so that its memory and first call are its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple


class Measurement(NamedTuple):
    seconds: list[float]  # of each call
    before: float  # peak megabytes before the first call
    peak: float
    answer: Any


def measure(module: str, name: str, side: str, calls: int, cold: bool = False) -> Measurement:
    """`cold` starts with an empty Numba cache, as on the first call after installing."""
    with tempfile.TemporaryDirectory() as scratch:  # pyswarms writes a log where it runs
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
        environment |= {"NUMBA_CACHE_DIR": scratch} if cold else {}
        command = [
            sys.executable,
            "-W",
            "ignore",
            "-m",
            "benchmarks.measure",
            module,
            name,
            side,
            str(calls),
        ]
        printed = subprocess.check_output(command, cwd=scratch, env=environment, text=True)
    return Measurement(*json.loads(printed.splitlines()[-1]))


def peak_megabytes() -> float:
    """Linux's high-water mark. `getrusage` would report the parent's where that is higher."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def main(module: str, name: str, side: str, calls: str) -> None:
    cases = import_module(f"benchmarks.{module}")
    work = (
        cases.GROWTH[name][0](int(side)) if side.isdecimal() else getattr(cases.CASES[name], side)()
    )
    before, seconds = peak_megabytes(), []
    for _ in range(int(calls)):
        start = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - start)
    print(json.dumps(Measurement(seconds, before, peak_megabytes(), answer)))


if __name__ == "__main__":
    main(*sys.argv[1:])
