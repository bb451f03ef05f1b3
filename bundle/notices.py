"""Gathers the licence of everything in the folder."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import Distribution, distribution, distributions, version
from pathlib import Path
from string import Template

from linviz.files.library import asset

LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|\.spdx$", re.IGNORECASE)


def write(folder: Path, sources: list[Path]) -> None:
    """`sources` are the files that were bundled."""
    shutil.copytree(Path(__file__).parent / "licences", folder)
    bundled = set(sources)
    packages = [one for one in distributions() if bundled & {Path(file.locate()) for file in one.files or ()}]
    # PyInstaller's own part is the program that starts Python.
    by_name = {one.name: one for one in (*packages, distribution("pyinstaller")) if one.name != "linviz"}
    for package in by_name.values():
        _copy_package_licences(package, folder / package.name)
    # conda's Python calls it LICENSE_PYTHON.txt.
    homes = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    shutil.copy(next(file for home in homes for file in home.glob("LICENSE*.txt")), folder / "Python.txt")
    shutil.copy(str(asset("fonts", "LICENSE.txt")), folder / "DejaVu.txt")
    if shutil.which("dpkg-query"):
        _copy_debian_licences(sources, folder / "system")
    notice = folder / "README.txt"
    listing = "\n".join(f"  {name} {by_name[name].version}" for name in sorted(by_name, key=str.lower))
    text = Template(notice.read_text("utf-8")).substitute(qt=version("PySide6-Essentials"), packages=listing)
    notice.write_text(text, "utf-8")


def _copy_package_licences(package: Distribution, folder: Path) -> None:
    """With its metadata, which names the authors and the licence even where a wheel has no licence file."""
    for file in package.files or ():
        if file.parts[0].endswith(".dist-info") and (file.name == "METADATA" or LICENCE_FILE.search(str(file))):
            copy = folder.joinpath(*file.parts[1:])
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file.locate(), copy)
        elif file.name.endswith(".cyclonedx.json"):
            folder.mkdir(exist_ok=True)
            with open(folder / "COMPONENTS.txt", "a", encoding="utf-8") as listing:
                listing.writelines(map(_component_notice, json.loads(file.read_text("utf-8")).get("components", ())))


def _component_notice(component: dict) -> str:
    """One entry of a wheel's bill of materials, such as a Rust crate that is compiled into it."""
    licences = (one.get("expression") or one["license"].get("id") for one in component.get("licenses", ()))
    lines = [component.get("author"), *licences, *(one["url"] for one in component.get("externalReferences", ()))]
    return "\n  ".join([f"{component['name']} {component.get('version', '')}", *filter(None, lines)]) + "\n"


def _copy_debian_licences(sources: list[Path], folder: Path) -> None:
    """On Linux, PyInstaller also takes libraries from the system that it runs on."""
    libraries = [
        f"*/{source.name}" for source in sources if source.parts[1] in ("lib", "usr") and ".so." in source.name
    ]
    owners = subprocess.run(["dpkg-query", "--search", *libraries], capture_output=True, text=True).stdout
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    for owner in {line.split(":")[0] for line in owners.splitlines()}:
        shutil.copy(Path("/usr/share/doc", owner, "copyright"), folder / f"{owner}.txt")
