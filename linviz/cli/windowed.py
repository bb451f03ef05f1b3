"""`linviz-window`: the same command line, for a shortcut or a double click. On Windows it has no console."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout

from linviz import cli


def main() -> int:
    if sys.stderr is not None:
        return cli.main()
    # Without a console the streams are None, and a file that is refused would end the program without a word.
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as complaints:
        status = cli.main()
    if status and complaints.getvalue():
        from linviz.gui.application import show_refusal

        show_refusal(complaints.getvalue().strip())
    return status
