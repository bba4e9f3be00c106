"""Find the anomalies in your own file, and explain them."""

import argparse
from pathlib import Path

from anomaly_lib.errors import InputError

SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="CSV, TSV, Excel, Parquet or .npy")
    source = parser.add_mutually_exclusive_group().add_argument
    source("--train", type=Path, metavar="FILE", help="normal rows to learn from (default: FILE)")
    source("--model", type=Path, metavar="FILE", help="the model.npz of an earlier run")
    add("--method", choices=["transformer", "svdd"], help="for a time series, or for a table")
    add("--out", type=Path, required=True, metavar="DIR", help="where the four results go")
    add("--overwrite", action="store_true", help="replace earlier results in DIR")

    add = parser.add_argument_group("the detector").add_argument
    add("--false-alarm-rate", type=float, metavar="SHARE", help="of normal rows (default: 0.01)")
    add("--window", type=int, metavar="ROWS", help="the transformer's (default: up to 100)")
    add("--device", help="the transformer's: auto (default), cpu or cuda")
    add("--seed", type=int, dest="random_state", metavar="N", help="default: 0")

    add = parser.add_argument_group("the file (recognised unless given)").add_argument
    add("--time", metavar="COLUMN", help="the time column")
    add("--id", dest="identifier", metavar="COLUMN", help="the identifier column")
    add(
        "--label", metavar="COLUMN", help="true labels: they add metrics, and never reach the model"
    )
    add("--drop", action="append", default=[], metavar="COLUMN", help="leave a column out")
    add("--keep", action="append", default=[], metavar="COLUMN", help="make a column a feature")
    add("--sheet", metavar="NAME", help="the sheet of a workbook that has several")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--dates", choices=["day-first", "month-first"], help="how to read 01/02/2024")


def run(options: argparse.Namespace) -> int:
    from anomaly_lib.own_data import ReadOptions, detect
    from anomaly_lib.presentation.report import check_free, write_report

    check_free(options.out, options.overwrite)
    given = {name: value for name, value in vars(options).items() if value is not None}
    parameters = {
        n: given[n] for n in ("false_alarm_rate", "window", "device", "random_state") if n in given
    }
    if options.method == "svdd" and {"window", "device"} & set(parameters):
        raise InputError("--window and --device are for --method transformer.")
    about_file = ("time", "identifier", "label", "drop", "keep", "sheet", "decimal")
    reading = ReadOptions(
        **{name: given[name] for name in about_file if name in given},
        day_first=options.dates == "day-first" if options.dates else None,
    )
    findings = detect(
        options.file,
        options.method,
        train=options.train,
        model=options.model,
        options=reading,
        verbose=True,
        **parameters,
    )
    write_report(findings, options.out, options.overwrite)

    lines = [findings.headline]
    if len(findings.intervals):
        top = findings.intervals.head(SHOWN).drop(columns="filled")
        lines += ["", *top.to_string(index=False, float_format="{:.3g}".format).splitlines()]
    lines += ["", *findings.notes]
    if findings.metrics:
        measured = ", ".join(f"{name} {value:.3f}" for name, value in findings.metrics.items())
        lines.append(f"Against the labels: {measured}.")
    for line in [*lines, f"Report: {options.out / 'report.html'}"]:
        print(
            "".join(c if c.isprintable() else " " for c in line)
        )  # a name must not steer the terminal
    return 0
