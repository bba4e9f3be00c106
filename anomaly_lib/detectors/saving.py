"""The model file: a NumPy archive of arrays and one JSON header. It holds no pickle."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import anomaly_lib
from anomaly_lib.atomic import replacing
from anomaly_lib.errors import InputError

FORMAT, VERSION = "anomaly_lib model", 1
KINDS = ("AnomalyTransformer", "PSOSVDD", "SVDD")
MOST_BYTES = 4 * 2**30


def save(model: Any, path: Path) -> None:
    if type(model).__name__ not in KINDS:
        raise TypeError(f"Only {', '.join(KINDS)} can be saved, not {type(model).__name__}.")
    header = {
        "format": FORMAT,
        "version": VERSION,
        "kind": type(model).__name__,
        "parameters": dict(_plain(model.get_params())),
        "columns": [str(name) for name in getattr(model, "feature_names_in_", [])],
        "n_columns": model.n_features_in_,
        "threshold": model.threshold_,
    }
    arrays = dict(_flattened(model._state()))
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, header=np.array(json.dumps(header)), allow_pickle=False, **arrays)


def load(path: str | Path) -> Any:
    """The detector that `save` wrote to this file, ready to score."""
    header, state = _read(Path(path))
    try:
        model = getattr(anomaly_lib, header["kind"])(**header["parameters"])
        model.n_features_in_ = int(header["n_columns"])
        if header["columns"]:
            model.feature_names_in_ = np.array(header["columns"], object)
        model._check_parameters()
        model._restore(state)
        model.threshold_ = float(header["threshold"])
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{path} is damaged: its parts do not fit together ({reason}).") from error
    return model


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    foreign = InputError(f"{path} is not a model saved by anomaly_lib.")
    with path.open("rb") as file:
        if not b"PK\3\4".startswith(file.read(4)):
            raise foreign
        try:
            if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MOST_BYTES:
                raise InputError(f"{path} unpacks to more than {MOST_BYTES >> 30} GB.")
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                if "header" not in archive:
                    raise foreign
                arrays = dict(archive)
            header = json.loads(str(arrays.pop("header")))
        except InputError:
            raise
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            ValueError,
            RuntimeError,
        ) as error:
            raise InputError(f"{path} is cut short or damaged ({error}).") from error
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise foreign
    if header.get("version") != VERSION or header.get("kind") not in KINDS:
        raise InputError(
            f"{path} holds {header.get('kind')!r} in format version {header.get('version')}, from "
            "a "
            f"newer anomaly_lib. This one reads version {VERSION}: upgrade it."
        )
    state: dict[str, Any] = {}
    for name, array in arrays.items():
        *groups, leaf = name.split("/")
        group = state
        for key in groups:
            group = group.setdefault(key, {})
        group[leaf] = array
    return header, state


def _flattened(state: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    for name, value in state.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}/")
        else:
            yield prefix + name, np.asarray(value)


def _plain(parameters: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Parameters for JSON. A generator, a device or a function served only the fit."""
    for name, value in parameters.items():
        if isinstance(value, np.generic):
            yield name, value.item()
        elif isinstance(value, str | int | float | None):
            yield name, value
