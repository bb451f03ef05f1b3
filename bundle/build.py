"""Builds dist/linviz, a folder that runs with no Python, and tests it. Start it with uv, on any system:

uv run --no-project bundle/build.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
UV = os.environ.get("UV", "uv")


def run(*command: str | Path, folder: Path = PROJECT) -> None:
    if status := subprocess.run(command, cwd=folder).returncode:
        raise SystemExit(status)


def main() -> None:
    # An environment of its own, from the wheel: PyInstaller would bundle any optional library that it found in ours.
    with tempfile.TemporaryDirectory() as name:
        scratch, here = Path(name), PROJECT / "bundle"
        python = scratch / "env" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
        run(UV, "build", "--quiet", "--out-dir", scratch)
        run(UV, "venv", "--quiet", scratch / "env")
        run(UV, "pip", "install", "--quiet", "--python", python, "--group", "package", *scratch.glob("*.whl"))
        options = ("--noconfirm", "--log-level", "WARN", "--distpath", PROJECT / "dist")
        run(python, "-m", "PyInstaller", *options, here / "linviz.spec", folder=scratch)
        run(python, "-m", "pytest", "--quiet", "-o", "addopts=", here / "test_folder.py")
    print(f"Built and tested in {PROJECT / 'dist'}")


if __name__ == "__main__":
    main()
