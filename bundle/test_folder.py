"""Tests the folder that build.py has just made, against the same linviz run by Python."""

import os
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import openpyxl
import psutil
import pytest
from PIL import Image, ImageChops

FOLDER = Path(__file__).resolve().parent.parent / "dist" / "linviz"
PROGRAMS = FOLDER.with_suffix(".app") / "Contents" / "MacOS" if sys.platform == "darwin" else FOLDER
WINDOW = PROGRAMS / ("linviz" if sys.platform == "linux" else "linviz-window")
MOST_BYTES = 250_000_000
PATIENCE = 120


@pytest.fixture(autouse=True)
def in_a_folder_apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LINVIZ_DATA", str(tmp_path))
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")


def without_python():
    """Windows needs its own folder on the PATH."""
    return os.environ | {"PATH": os.path.join(os.environ["SYSTEMROOT"], "System32") if sys.platform == "win32" else ""}


def said(program, words, environment=None):
    command = [*program, *words.split()]
    ended = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=PATIENCE, env=environment)
    return ended.returncode, ended.stdout, ended.stderr


def by_folder(words):
    return said([PROGRAMS / "linviz"], words, without_python())


def by_python(words):
    return said([sys.executable, "-m", "linviz"], words)


def test_it_is_small():
    assert sum(file.lstat().st_size for file in FOLDER.rglob("*")) < MOST_BYTES


def test_it_carries_the_licences():
    licences = FOLDER / "licences"
    assert "LESSER GENERAL PUBLIC LICENSE" in (licences / "LGPL-3.0.txt").read_text("utf-8")
    assert "Qt for Python (PySide6 and Shiboken6) 6." in (licences / "README.txt").read_text("utf-8")
    for package in ("chardet", "numpy", "pyqtgraph", "scipy", "ziamath"):
        assert list((licences / package).rglob("LICENSE*")), package
    assert "latex2mathml: MIT" in (licences / "README.txt").read_text("utf-8")
    assert "quick-xml" in (licences / "python-calamine" / "COMPONENTS.txt").read_text("utf-8")


def test_it_has_every_asset():
    installed = Path(sysconfig.get_path("purelib"), "linviz")
    wanted = [file for file in installed.rglob("*") if file.is_file() and file.suffix not in (".py", ".pyc")]
    assert wanted
    assert not [file for file in wanted if not (FOLDER / "_internal" / file.relative_to(installed.parent)).exists()]


@pytest.mark.parametrize("words", ["fit iris --model unknown", "render iris --view unknown --out a.png"])
def test_it_lists_every_model_and_view(words):
    assert by_folder(words) == by_python(words)


@pytest.mark.parametrize(
    "words",
    ["diabetes", "diabetes --model lasso", "iris --model knn", "cities.xlsx --target y", "cities.csv --target y"],
)
def test_it_fits(words):
    rows = [("café", "y"), (1, 2), (2, 5), (3, 5), (4, 9)]
    Path("cities.csv").write_text("\n".join(f"{x},{y}" for x, y in rows), "cp1252")
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("cities.xlsx")
    assert by_folder(f"fit {words}") == (0, *by_python(f"fit {words}")[1:])


@pytest.mark.parametrize("words", ["diabetes --model lasso", "iris --model knn", "weather --view working"])
def test_it_renders(words):
    assert by_folder(f"render {words} --out folder.png")[0] == by_python(f"render {words} --out python.png")[0] == 0
    ours, theirs = (Image.open(name).convert("RGB") for name in ("folder.png", "python.png"))
    assert ImageChops.difference(ours, theirs).getbbox() is None


@pytest.mark.parametrize(("name", "sign"), [("a.pdf", b"%PDF"), ("a.svg", b"<svg")])
def test_it_renders_vectors(name, sign):
    assert by_folder(f"render iris --out {name}")[0] == 0
    assert sign in Path(name).read_bytes()


@pytest.mark.parametrize("words", ["render overfitting --step 2", "render course-introduction --step 1", "report iris"])
def test_it_writes_web_pages(words):
    assert by_folder(f"{words} --out folder.html")[0] == by_python(f"{words} --out python.html")[0] == 0
    assert Path("folder.html").read_bytes() == Path("python.html").read_bytes()


def workers(window):
    return [child for child in window.children() if "--multiprocessing-fork" in child.cmdline()]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


def test_the_window_opens_and_its_worker_computes():
    with open("faults", "wb") as faults:
        window = psutil.Popen([WINDOW, "digits"], stderr=faults, env=without_python())
    try:
        (worker,) = wait_until(lambda: workers(window))
        # One that crashed would be replaced, and a job that failed would be reported.
        wait_until(lambda: worker.cpu_percent(interval=1) == 0)
        assert workers(window) == [worker]
        assert window.poll() is None
        assert "Traceback" not in Path("faults").read_text("utf-8")
    finally:
        window.kill()
    assert not psutil.wait_procs([worker], timeout=PATIENCE)[1]
