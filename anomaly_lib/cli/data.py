"""Show which data sets are present, or download some."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sets", nargs="*", metavar="SET", help="data sets to download")


def run(options: argparse.Namespace) -> int:
    from anomaly_lib.data.catalogue import SOURCES, canonical, load, source_of
    from anomaly_lib.data.download import cache_folder
    from anomaly_lib.errors import InputError

    chosen = [canonical(key) for key in options.sets]
    print(f"Cache: {cache_folder()} (ANOMALY_LIB_DATA moves it)\n")
    incomplete = False
    for key in chosen or SOURCES:
        source = source_of(key)
        try:
            if chosen:
                load(key)
            status = source.status(key)
        except InputError as error:
            status = str(error)
        incomplete |= not status.startswith("present")
        print(f"{key:<22}{source.title:<26}{status}")
    return int(bool(chosen) and incomplete)
