"""A progress bar that shows only on long work, and leaves nothing behind."""

from collections.abc import Collection, Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Collection[Item], activity: str, verbose: bool) -> Iterable[Item]:
    return tqdm(items, activity, leave=False, delay=3, mininterval=0.5) if verbose else items
