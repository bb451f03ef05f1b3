"""Prints the benchmarks as Markdown tables: all of them, or those named."""

import argparse
import importlib
import os

from linviz.cli import THREAD_VARIABLES

TABLES = (
    "window",
    "drags",
    "regression_solvers",
    "classification_solvers",
    "neighbors",
    "tuning",
    "library",
    "scaling",
    "reading",
)

if __name__ == "__main__":
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))  # for the peers too
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="|".join(TABLES))
    names = parser.parse_args().tables or TABLES
    if not set(names) <= set(TABLES):
        parser.error(f"the tables are {', '.join(TABLES)}")
    for name in names:
        for index, row in enumerate(importlib.import_module(f"benchmarks.{name}").table()):
            print("|", " | ".join(row), "|", flush=True)
            if index == 0:
                print("| --- " * len(row) + "|")
        print()
