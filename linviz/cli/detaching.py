"""Starts the window for the library, and ends once it is open.

The window is then no descendant of the caller. A Jupyter kernel on Windows ends all its descendants when it restarts.
"""

import os
import subprocess
import sys


def detach(words: list[str]) -> int:
    """The window takes over this process's standard input and error. Returns its status if it never opens."""
    window = subprocess.Popen(
        [sys.executable, "-P", "-m", "linviz", *words],
        stdin=sys.stdin,
        stdout=subprocess.PIPE,
        stderr=sys.stderr,
        env=os.environ | {"LINVIZ_ANNOUNCE": "1"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    assert window.stdout
    return 0 if any(line.strip() == b"open" for line in window.stdout) else window.wait() or 1


if __name__ == "__main__":
    os._exit(detach(sys.argv[1:]))  # without a warning that the window still runs
