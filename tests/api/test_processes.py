"""What happens in other processes: figures, the window, the example notebook."""

import io
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import nbformat
import psutil
import pytest
from nbclient import NotebookClient

import linviz
from linviz.api import processes
from linviz.gui.theme import THEMES
from tests.waiting import wait_until

NOTEBOOK = Path(__file__).parents[2] / "docs" / "notebook.ipynb"
UNGUARDED = """\
import os, sys, linviz, psutil
assert "numpy" not in sys.modules
linviz.show(linviz.fit({"x": [1, 2, 4], "y": [1, 3, 2]}))
print(len(psutil.Process().children(recursive=True)), "PySide6" in sys.modules)
"""


def test_the_example_notebook(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert {"text/html", "image/png"} <= {kind for output in outputs for kind in output.get("data", ())}
    assert not [output for output in outputs if output.get("name") == "stderr"]


def test_a_figure_is_refused_with_the_commands_sentence(tmp_path):
    fit = linviz.fit("stackloss")
    with pytest.raises(linviz.Refusal, match="no view called pth"):
        fit.figure("pth")
    with pytest.raises(linviz.Refusal, match=r"^A figure's name must end in"):
        fit.figure("data").save(tmp_path / "figure.doc")


def test_the_window_is_no_descendant_of_the_script_outlives_it_and_leaves_no_file(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    (tmp_path / "script.py").write_text(UNGUARDED)
    homes = {"TMPDIR": str(scratch), "LINVIZ_DATA": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, tmp_path / "script.py"], env=os.environ | homes)
    left = [
        one for one in psutil.process_iter(["environ"]) if (one.info["environ"] or {}).get("TMPDIR") == str(scratch)
    ]
    for process in left:
        with suppress(psutil.NoSuchProcess):  # the worker ends with its window
            process.kill()
    assert left
    assert printed.split() == [b"0", b"False"]
    wait_until(lambda: not list(scratch.iterdir()))  # on Windows a temporary file has a name for as long as it is open


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_a_missing_display_is_reported(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    with pytest.raises(linviz.Refusal, match="no display"):
        linviz.show("iris")


def test_figures_share_a_process_which_is_replaced_when_it_dies(monkeypatch, tmp_path):
    processes._stop_servers()
    monkeypatch.setattr(subprocess, "Popen", start := Mock(wraps=subprocess.Popen))
    figures = [linviz.fit("stackloss").figure("data"), linviz.fit("iris").figure("data")]
    figures[0].save(tmp_path / "first.png")
    monkeypatch.chdir(tmp_path)
    figures[1].save("other.png")
    figures[0].save("again.png")
    assert start.call_count == 1
    assert start.call_args.kwargs["creationflags"] == processes.NO_CONSOLE
    [server] = processes._idle[os.getpid()]
    server.process.kill()
    server.process.wait()
    figures[1].save("anew.png")
    first, other, again, anew = (Path(f"{name}.png").read_bytes() for name in ("first", "other", "again", "anew"))
    assert first == again != other == anew


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: fit.figure(["data", "path"]), "one name"),
        (lambda fit: fit.figure(theme="nope"), f"The themes are {', '.join(THEMES)}[.]"),
        (lambda fit: fit.figure().save(io.BytesIO()), "file's name"),
    ],
)
def test_a_figure_is_refused_before_it_is_drawn(call, message):
    with pytest.raises(linviz.Refusal, match=message):
        call(linviz.fit("stackloss"))


def test_the_bare_solvers_come_with_the_package():
    subprocess.run([sys.executable, "-c", "import linviz; linviz.core.fit_ridge"], check=True)
