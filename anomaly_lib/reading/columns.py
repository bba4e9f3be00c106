"""Which column is the time, the identifier, the label, a feature, or left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from anomaly_lib.errors import InputError
from anomaly_lib.reading.numbers import is_numeric
from anomaly_lib.reading.times import is_time

TIME_NAMES = (
    r"(date ?)?time( ?stamp)?( (s|ms|min|h|utc|local|sec|seconds))?"
    r"|date|ts|epoch|unix( ?time)?|zeit|datum"
)
ID_NAMES = (
    r"(.* )?(id|uuid|identifier)|index|vid|name"
    r"|(user|customer|meter|household|account|serial|row|record|sample|device|sensor)"
    r" ?(id|no|number|name)?"
)
LABEL_NAMES = r"labels?|(is )?(anomaly|outlier)|normal attack"
YES = {"1", "true", "yes", "y", "anomaly", "anomalous", "abnormal", "attack", "outlier"}
NO = {"0", "false", "no", "n", "normal", "ok"}
SWITCH = {"true": 1.0, "false": 0.0, "on": 1.0, "off": 0.0, "yes": 1.0, "no": 0.0}


@dataclass(frozen=True)
class ReadOptions:
    """What a user may say about a file. Anything unsaid is recognised."""

    time: str | None = None
    identifier: str | None = None
    label: str | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    sheet: str | None = None
    decimal: str | None = None
    day_first: bool | None = None


@dataclass
class Roles:
    time: str | None = None
    clock: str | None = None  # the time of day, where it has a column apart from the date
    identifier: str | None = None
    label: str | None = None
    features: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # with the reason


def folded(name: str) -> str:
    """A name without its case and punctuation: "UserID" and "user_id" are both "user id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def match(name: str, columns: Sequence[str]) -> str | None:
    """The column of this name, or the only one that differs from it just in case."""
    alike = [column for column in columns if column.casefold() == name.strip().casefold()]
    return name if name in columns else alike[0] if len(alike) == 1 else None


def assign_roles(cells: pd.DataFrame, path: Path, options: ReadOptions, strict: bool) -> Roles:
    """Without `strict`, the file may lack the columns that options name, except those to drop."""
    names = list(cells.columns)

    def named(name: str | None, required: bool = strict) -> str | None:
        found = match(name, names) if name else None
        if name and not found and required:
            raise InputError(
                f"{path} has no column {name!r}. It has {', '.join(map(repr, names[:30]))}."
            )
        return found

    roles = Roles(named(options.time), None, named(options.identifier), named(options.label))
    kept = {named(name) for name in options.keep}
    dropped = {named(name, required=True) for name in options.drop}
    for name in names:
        column, words = cells[name], folded(name)
        if name in (roles.time, roles.identifier, roles.label):
            continue
        if name in dropped:
            roles.left_out[name] = "dropped on request"
        elif name in kept:
            roles.features.append(name)
        elif column.isna().all():
            roles.left_out[name] = "empty"
        elif is_time(column) or (re.fullmatch(TIME_NAMES, words) and is_numeric(column)):
            _place_time(roles, name, cells)
        elif re.fullmatch(ID_NAMES, words) or (
            name == names[0] != names[-1] and _counts_rows(column, words)
        ):
            _place_identifier(roles, name)
        elif re.fullmatch(LABEL_NAMES, words):
            roles.left_out[name] = "looks like labels; --label uses them"
        elif is_numeric(column) or as_switch(column) is not None:
            roles.features.append(name)
        else:
            roles.left_out[name] = "text"
    _promote_text_identifier(roles, cells)
    if not roles.features:
        raise InputError(f"{path} has no column of numbers to use. --keep names one.")
    return roles


def _place_time(roles: Roles, name: str, cells: pd.DataFrame) -> None:
    def is_clock(column: str) -> bool:
        return bool(re.match(r"\d+:\d\d", str(cells[column].dropna().iloc[0])))

    if roles.time is None:
        roles.time = name
    elif (
        roles.clock is None
        and is_clock(name) != is_clock(roles.time)
        and is_time(cells[roles.time])
        and is_time(cells[name])
    ):
        roles.time, roles.clock = sorted([roles.time, name], key=is_clock)
    else:
        roles.left_out[name] = "a second time"


def _place_identifier(roles: Roles, name: str) -> None:
    if roles.identifier and not roles.identifier.startswith("column "):
        roles.left_out[name] = "a second identifier"
        return
    if roles.identifier:
        roles.left_out[roles.identifier] = "a row number"
    roles.identifier = name


def _counts_rows(column: pd.Series, words: str) -> bool:
    """Whether a column is 0, 1, 2, ..., or another even count under no name or a bare one."""
    values = pd.to_numeric(column, errors="coerce").to_numpy(float)
    steps = np.diff(values)
    return len(values) > 2 and bool(
        (steps == 1).all()
        or (words in ("t", "no", "nr", "column 1", "unnamed 0") and (steps > 0).all())
    )


def _promote_text_identifier(roles: Roles, cells: pd.DataFrame) -> None:
    """With no named identifier, a text column that tells the rows apart is one."""
    if roles.identifier or (roles.time and cells[roles.time].nunique() > len(cells) / 2):
        return
    for name in [name for name, reason in roles.left_out.items() if reason == "text"]:
        key = [column for column in (name, roles.time, roles.clock) if column]
        if cells.duplicated(key).mean() < 0.05:
            roles.identifier = name
            del roles.left_out[name]
            return


def as_switch(column: pd.Series) -> pd.Series | None:
    """A column of words such as on and off, as ones and zeros."""
    if column.dtype.kind in "iufbM" or str(column.dropna().head(1).squeeze()).lower() not in SWITCH:
        return None
    states = column.str.lower().map(SWITCH)
    return states if states.count() == column.count() else None


def to_labels(column: pd.Series, path: Path) -> np.ndarray:
    """True for anomalous rows. A column of −1 and +1 has scikit-learn's sign."""
    words = (
        column.fillna(0 if column.dtype.kind in "iuf" else "0")
        .astype(str)
        .str.lower()
        .str.replace(" ", "")
        .str.replace(",", ".")
    )
    words = words.str.replace(r"\.0+$", "", regex=True)
    if (words == "-1").any() and words.isin(["-1", "1"]).all():
        return (words == "-1").to_numpy()
    if (unknown := ~words.isin(YES | NO)).any():
        row = unknown.idxmax()
        raise InputError(
            f"{path}, column {column.name!r}, row {row}: the label {column[row]!r} is not 0 or 1."
        )
    return words.isin(YES).to_numpy()
