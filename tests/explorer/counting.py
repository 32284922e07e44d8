"""Stands for the work behind a summary. A worker imports this, so it is light."""

import time

from cascade_rdf.errors import StorageError


def read(folder):
    """It notes each run, and waits while the folder says so."""
    version = (folder / "version").read_text()
    with (folder / "runs").open("a") as runs:
        runs.write(version)
    while (folder / "hold").exists():
        time.sleep(0.01)
    if version == "!":
        raise StorageError("damaged")
    return version, f"summary {version}"
