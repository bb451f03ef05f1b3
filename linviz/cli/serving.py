"""Runs one command after another for the library, so that only its first figure waits for Qt to load."""

import io
import os
import pickle
import sys
from contextlib import redirect_stderr, suppress

from linviz.cli import main


def serve() -> None:
    """A request is a command's words and its standard input. The answer is its exit status and its standard error."""
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not pass for an answer
    os.chdir(sys.prefix)  # Windows cannot delete a folder that a process stands in
    with suppress(EOFError):
        while True:
            words, piped = pickle.load(requests)
            sys.stdin = io.TextIOWrapper(io.BytesIO(piped))
            with redirect_stderr(io.StringIO()) as errors:
                status = main(words)
            pickle.dump((status, errors.getvalue().encode()), answers)
            answers.flush()


if __name__ == "__main__":
    serve()
