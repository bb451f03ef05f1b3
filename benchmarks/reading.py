"""Time the reading of large tables against numpy.loadtxt, each in a process of its own."""

import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from multiprocessing import get_context
from pathlib import Path
from uuid import NAMESPACE_OID, uuid5

import numpy as np

from linviz.reading import preview_table, read_table

ROWS = 1_000_000
START = datetime(2020, 1, 1)
VARIANTS: dict[str, Callable[[int, str], str]] = {
    "plain": lambda row, line: line,
    "a missing cell in every 1,000th row": lambda row, line: line if row % 1000 else line[line.index(",") :],
    "a text column": lambda row, line: ("cat", "dog")[row % 2] + line[line.index(",") :],
    "a column of timestamps": lambda row, line: f"{START + timedelta(seconds=61 * row)}{line[line.index(',') :]}",
    "quoted text": lambda row, line: ('"cat, tabby"', '"dog"')[row % 2] + line[line.index(",") :],
    "a column of UUIDs": lambda row, line: f"{uuid5(NAMESPACE_OID, str(row))}{line[line.index(',') :]}",
    "semicolons and decimal commas": lambda row, line: line.replace(",", ";").replace(".", ","),
}


def random_lines(rows: int, columns: int) -> Iterator[str]:
    block = np.random.default_rng(0).normal(size=(min(rows, 10_000), columns))
    lines = [",".join(map(repr, row)) for row in block.tolist()]
    return (lines[row % len(lines)] for row in range(rows))


def write(path: Path, rows: int, columns: int, vary: Callable[[int, str], str]) -> None:
    with path.open("w") as file:
        header = ",".join(f"x{column}" for column in range(columns))
        print(header.replace(",", ";") if ";" in vary(1, "0,0") else header, file=file)
        file.writelines(vary(row, line) + "\n" for row, line in enumerate(random_lines(rows, columns)))


def loadtxt(path: Path) -> object:
    return np.loadtxt(path, delimiter=",", skiprows=1)


def measure(read: Callable[[Path], object], path: Path) -> tuple[float, float]:
    """Seconds of processor time, and the peak memory in MB."""
    start = time.process_time()
    read(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / (1e6 if sys.platform == "darwin" else 1e3)


def cost(read: Callable[[Path], object], path: Path) -> tuple[str, str]:
    # A spawned child would inherit this process's peak memory; one from the fork server starts small.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        seconds, megabytes = pool.submit(measure, read, path).result()
    return f"{seconds:.2f} s", f"{megabytes:.0f} MB"


def table() -> Iterator[tuple[str, ...]]:
    yield "Table", "Processor time", "Peak memory"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, vary in VARIANTS.items():
            write(path, ROWS, 10, vary)
            if name == "plain":
                yield f"{ROWS:,} × 10 ({path.stat().st_size / 1e6:.0f} MB) by `numpy.loadtxt`", *cost(loadtxt, path)
                yield "Its head, for the preview", *cost(preview_table, path)
            yield f"{ROWS:,} × 10, {name}", *cost(read_table, path)
        write(path, 200, 20_000, VARIANTS["plain"])
        yield "200 × 20,000", *cost(read_table, path)
