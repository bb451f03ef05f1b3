"""The command line."""

import errno
import io
import os
import sys
from collections.abc import Sequence

THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def main(arguments: Sequence[str] | None = None) -> int:
    # With several BLAS threads, a 2 ms SVD beside a busy worker takes hundreds. This must precede numpy's import;
    # the worker inherits it, and so does the BLAS that SciPy loads later.
    for name in THREAD_VARIABLES:
        os.environ.setdefault(name, "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")

    from linviz.base.notices import Refusal
    from linviz.base.text import displayed
    from linviz.cli.commands import run

    try:
        try:
            return run(sys.argv[1:] if arguments is None else list(arguments))
        finally:
            print(end="", flush=True)  # at the interpreter's exit, a closed pipe could not be caught
    except Refusal as refusal:
        print(displayed(f"linviz: {refusal}"), file=sys.stderr)
        return 2
    except OSError as error:
        # The reader, such as `head`, has seen enough. Windows calls that an invalid argument.
        if error.errno != errno.EPIPE and (sys.platform, error.errno) != ("win32", errno.EINVAL):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
