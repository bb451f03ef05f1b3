"""Checks that linviz installs with no compiler on every desktop, at both ends of the Pythons that it claims."""

import itertools
import os
import re
import subprocess
import tomllib
from pathlib import Path

PYPROJECT = Path(__file__).resolve().parent.parent / "pyproject.toml"
PLATFORMS = (
    "x86_64-pc-windows-msvc",
    "aarch64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    # The oldest glibc that Qt's current wheels accept.
    "x86_64-manylinux_2_34",
    "aarch64-manylinux_2_39",
)


def claimed_pythons() -> tuple[str, str]:
    claim = tomllib.loads(PYPROJECT.read_text("utf-8"))["project"]["requires-python"]
    bounds = re.fullmatch(r">=3\.(\d+),<3\.(\d+)", claim)
    if not bounds:
        raise SystemExit(f"requires-python needs both bounds, as in >=3.11,<3.16, not {claim}")
    return f"3.{bounds[1]}", f"3.{int(bounds[2]) - 1}"


def resolves(platform: str, python: str) -> bool:
    command = [os.environ.get("UV", "uv"), "pip", "compile", "--quiet", "--only-binary", ":all:", PYPROJECT]
    ended = subprocess.run([*command, "--python-platform", platform, "--python-version", python], capture_output=True)
    print(f"{platform}, Python {python}: {ended.stderr.decode() if ended.returncode else 'wheels for all'}")
    return ended.returncode == 0


if __name__ == "__main__":
    results = list(itertools.starmap(resolves, itertools.product(PLATFORMS, claimed_pythons())))
    raise SystemExit(0 if all(results) else 1)
