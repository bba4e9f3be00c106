"""Run the cases whose names hold any of the given words, and print Markdown tables."""

import sys
import warnings
from statistics import median

import torch

from anomaly_lib.threads import cores
from anomaly_lib.training import hardware_name
from benchmarks import svdd_cases, transformer_cases
from benchmarks.case import Case
from benchmarks.growth import GROWTH
from benchmarks.measure import Measurement, measure


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def call(number: int, rounds: list[Measurement]) -> float:
    return median(measured.seconds[number] for measured in rounds)


def compare(module: str, name: str, case: Case) -> bool:
    """Print one row of ratios, peer ÷ ours, and return whether the answers agree."""
    ours, peer, floor = [], [], []
    for _ in range(case.rounds):
        ours.append(measure(module, name, "ours", case.calls))
        peer.append(measure(module, name, "peer", case.calls))
        floor += [measure(module, name, "floor", case.calls)] if case.floor else []
    cold = [measure(module, name, "ours", 1, cold=True)] if case.compiles else ours
    agreed, detail = case.agree(ours[0].answer, peer[0].answer)
    row(
        name,
        f"{call(-1, ours):.3g}",
        f"{call(-1, peer):.3g}",
        f"**{call(-1, peer) / call(-1, ours):.3g}×**",
        f"{call(0, peer) / call(0, ours):.2g}×",
        f"{call(0, peer) / call(0, cold):.2g}×",
        f"{peer[0].peak / ours[0].peak:.1f}×",
        f"{call(-1, ours) / call(-1, floor):.2f}" if floor else "",
        detail if agreed else f"DISAGREE: {detail}",
    )
    return agreed


def main(words: list[str]) -> int:
    def chosen(name: str) -> bool:
        return not words or any(word in name for word in words)

    warnings.simplefilter("ignore")  # the peers' own
    print(
        f"{hardware_name(torch.device('cpu'))}, {cores()} threads on each side, torch "
        f"{torch.__version__}"
    )
    heading(
        "Case",
        "Ours, s",
        "Peer, s",
        "Speed",
        "First call",
        "First ever",
        "Memory",
        "Ours ÷ floor",
        "Answers",
    )
    agreed = [
        compare(module.__name__.rpartition(".")[2], name, case)
        for module in (transformer_cases, svdd_cases)
        for name, case in module.CASES.items()
        if chosen(name)
    ]
    heading("Case", "Size", "Seconds", "Peak MB", "MB added")
    for name in filter(chosen, GROWTH):
        for size in (GROWTH[name][1], 10 * GROWTH[name][1]):
            measured = measure("growth", name, str(size), 1)
            row(
                name,
                f"{size:,}",
                f"{measured.seconds[0]:.3g}",
                f"{measured.peak:.0f}",
                f"{measured.peak - measured.before:.0f}",
            )
    return int(not all(agreed))


raise SystemExit(main(sys.argv[1:]))
