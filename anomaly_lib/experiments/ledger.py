"""The ledger: one line of JSON for each finished run, in one file for each data set."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from anomaly_lib.atomic import replacing
from anomaly_lib.detectors.catalogue import DETECTORS
from anomaly_lib.experiments.fingerprint import detector_code, evaluation_code
from anomaly_lib.experiments.run import Run

Record = dict[str, Any]


def code_of(run: Run) -> str:
    return f"{detector_code(run.detector)}-{evaluation_code()}"


def run_of(record: Record) -> Run:
    return Run(record["detector"], record["dataset"], record["seed"], record["parameters"])


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def current(self) -> dict[str, Record]:
        """The latest record of each run, by its key, if today's code would have written it."""
        records: dict[str, Record] = {}
        for path in sorted(self.folder.glob("*.jsonl")):
            records |= _read_current(path)
        return records

    def add(self, record: Record) -> None:
        path = self.folder / f"{record['dataset'].partition('/')[0]}.jsonl"
        with self._lock(), path.open("ab+") as file:
            file.seek(max(file.tell() - 1, 0))
            torn = file.read(1) not in (b"", b"\n")
            file.write(b"\n" * torn + _line(record).encode())
            file.flush()
            os.fsync(file.fileno())

    def tidy(self) -> None:
        """Keep only the latest record of each run, in a fixed order, so that diffs stay small."""
        with self._lock():
            for path in self.folder.glob("*.jsonl"):
                lines = [_line(record) for _, record in sorted(_read(path).items())]
                with replacing(path) as scratch:
                    scratch.write_text("".join(lines))

    def _lock(self) -> FileLock:
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / ".lock")


def _line(record: Record) -> str:
    return json.dumps(record, separators=(",", ":")) + "\n"


def _read(path: Path) -> dict[str, Record]:
    records = {}
    for line in path.read_bytes().splitlines():
        with suppress(ValueError, KeyError, TypeError):  # a line that a kill cut short
            record = json.loads(line)
            records[run_of(record).key] = record
    return records


def _read_current(path: Path) -> dict[str, Record]:
    return {
        key: record
        for key, record in _read(path).items()
        if record["detector"] in DETECTORS and record.get("code") == code_of(run_of(record))
    }
