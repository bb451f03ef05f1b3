"""What the programs in the folder run."""

import multiprocessing

from linviz.cli.windowed import main

if __name__ == "__main__":
    multiprocessing.freeze_support()  # the worker is this same program, started again
    raise SystemExit(main())
