"""The cache of downloaded files. A file is used only if its checksum is right."""

import csv
import hashlib
import os
from functools import cache
from pathlib import Path

import requests
from platformdirs import user_cache_path
from tqdm import tqdm

from anomaly_lib.atomic import replacing
from anomaly_lib.errors import DataUnavailableError

HOST = "https://raw.githubusercontent.com"
UPSTREAM = {
    "adbench": "Minqi824/ADBench/3dac8221081e190f157d78e93bfa8867f90d0965"
    "/adbench/datasets/Classical",
    "psm": "eBay/RANSynCoders/948e61eb579815ff2a6bce721332d8220d59ca47/data",
    "smd": "NetManAIOps/OmniAnomaly/7fb0e0acf89ea49908896bcc9f9e80fcfff6baf4/ServerMachineDataset",
    "swiss-households": "cran/ResidentialEnergyConsumption"
    "/f25c0975735dfdb831b82b44048844f63586913d/data",
    "telemanom": "imperial-qore/TranAD/7ffb98d0c18189cc3d9ab732b4cb0278200a0af0/data/SMAP_MSL",
}
TIMEOUTS = (1.5, 30)  # seconds to connect to each of the host's addresses, and between chunks


def cache_folder() -> Path:
    return Path(os.environ.get("ANOMALY_LIB_DATA") or user_cache_path("anomaly_lib")).expanduser()


@cache
def checksums() -> dict[str, str]:
    """Each file's place in the cache, and its git blob hash upstream."""
    with Path(__file__).with_name("checksums.csv").open(newline="") as file:
        return {row["path"]: row["git_blob_sha1"] for row in csv.DictReader(file)}


def blob_hash(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def is_intact(file: str) -> bool:
    path = cache_folder() / file
    return path.is_file() and blob_hash(path.read_bytes()) == checksums()[file]


def url_of(file: str) -> str:
    if mirror := os.environ.get("ANOMALY_LIB_MIRROR"):
        return f"{mirror.rstrip('/')}/{file}"
    source, _, rest = file.partition("/")
    return f"{HOST}/{UPSTREAM[source]}/{rest}"


def fetch(title: str, parts: dict[str, list[str]], download: bool) -> list[str]:
    """Bring the files of each part of a set into the cache, and return the parts that are whole.

    With no network, what is already here is used. A transfer that breaks is an error, so
    that a poor connection does not quietly shrink a set.
    """
    wanted = dict.fromkeys(file for files in parts.values() for file in files)
    lacking = [file for file in wanted if not is_intact(file)]
    reason = "downloads are off"
    if lacking and download and not os.environ.get("ANOMALY_LIB_OFFLINE"):
        reason = "there is no network"
        if _download_all(title, lacking):
            lacking = []
    for file in lacking:
        if (cache_folder() / file).exists():
            raise DataUnavailableError(
                f"{title}: {cache_folder() / file} is damaged, and {reason}. "
                "Connect and run again to replace it."
            )
    whole = [part for part, files in parts.items() if set(files).isdisjoint(lacking)]
    if not whole:
        raise DataUnavailableError(f"{title} is not downloaded, and {reason}.")
    return whole


def _download_all(title: str, files: list[str]) -> bool:
    """Download the files. False means that the host could not be reached at all."""
    with (
        requests.Session() as session,
        tqdm(desc=title, unit="B", unit_scale=True, leave=False, delay=0.5) as progress,
    ):
        for done, file in enumerate(files):
            progress.set_postfix_str(f"file {done + 1} of {len(files)}", refresh=False)
            response = None
            try:
                response = session.get(url_of(file), stream=True, timeout=TIMEOUTS)
                _store(title, file, response, progress)
            except requests.RequestException as error:
                if response is None and not done:
                    return False
                raise DataUnavailableError(
                    f"{title}: the download of {url_of(file)} was cut off. Run again to resume."
                ) from error
    return True


def _store(title: str, file: str, response: requests.Response, progress: tqdm) -> None:
    if not response.ok:
        raise DataUnavailableError(f"{title}: {response.url} answered {response.status_code}.")
    content = bytearray()
    for chunk in response.iter_content(1 << 18):
        content += chunk
        progress.update(len(chunk))
    if blob_hash(bytes(content)) != checksums()[file]:
        raise DataUnavailableError(
            f"{title}: {response.url} failed its checksum and was not kept. Run again to retry."
        )
    with replacing(cache_folder() / file) as scratch:
        scratch.write_bytes(content)
