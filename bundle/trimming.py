"""What PyInstaller would bundle and linviz never loads."""

import re
import subprocess
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports

Entry = tuple[str, str, str]
"""As PyInstaller lists a file: its place in the folder, its source and its kind."""

UNUSED_MODULES = [
    *("_pytest", "openpyxl", "psutil", "pygments", "pytest", "setuptools"),
    *("curses", "readline", "sqlite3", "ssl", "tkinter"),
    *("_hashlib", "linviz.api", "narwhals"),  # hashlib has code of its own, without OpenSSL
    *(f"scipy.{part}" for part in ("integrate", "interpolate", "io", "ndimage", "optimize", "signal", "stats")),
    *(f"PIL.{part}" for part in ("_avif", "_imagingcms", "_imagingft", "_imagingtk")),
    *(f"PySide6.{part}" for part in ("QtDBus", "QtNetwork", "QtTest")),
    *("pyqtgraph.examples", "pyqtgraph.opengl"),
]
USED_PLUGINS = re.compile(
    r"platforms/(lib)?q(cocoa|offscreen|wayland|windows|xcb)|iconengines/|imageformats/(lib)?qsvg"
    r"|platforminputcontexts/lib(compose|ibus)|platformthemes/libqxdg|wayland-(decoration|shell)"
)
UNUSED_FILES = re.compile(
    r"PySide6/(Qt/)?translations/|opengl32sw\.dll|pyqtgraph/icons/peegee/"
    # Every Linux desktop has these, in the versions that its graphics drivers and font settings expect.
    r"|^lib(X11|dbus-1|fontconfig|freetype|gcc_s|glib-2\.0|gthread-2\.0|stdc\+\+)\.so"
    # Only the desktop's own D-Bus and GLib link to these.
    r"|^lib(cap|gcrypt|gpg-error|lz4|pcre2-8|systemd)\.so"
)


def trimmed(binaries: list[Entry], datas: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Without the unused files, and without the libraries that only they link to."""
    unused = [entry for entry in (*binaries, *datas) if _is_unused(Path(entry[0]).as_posix())]
    libraries = {Path(place).name: source for place, source, kind in binaries if kind != "SYMLINK"}
    dropped = {Path(place).name for place, _, _ in unused}
    theirs = _linked(dropped, libraries)
    others = {name: source for name, source in libraries.items() if name not in dropped}
    needless = theirs - _linked(others.keys() - theirs, others)

    # SciPy's wheel for Linux repeats some of NumPy's libraries, which are loaded first.
    places = {place for place, _, _ in binaries}
    unused += [
        one for one in binaries if ".so" in one[0] and one[0].replace("scipy.libs", "numpy.libs") in places - {one[0]}
    ]

    def kept(entries: list[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry not in unused and Path(entry[0]).name not in needless]

    return kept(binaries), kept(datas)


def without_debug_symbols(entry: Entry, scratch: Path) -> Entry:
    """Some builds of Python for Linux are mostly these. Other libraries are left alone: `strip` can break them."""
    place, source, kind = entry
    is_python = place.startswith("libpython") or "lib-dynload" in place
    if not is_python or kind == "SYMLINK" or b".debug_info" not in Path(source).read_bytes():
        return entry
    stripped = scratch / Path(place).name
    subprocess.run(["strip", "-o", stripped, source], check=True)
    return place, str(stripped), kind


def _is_unused(place: str) -> bool:
    is_plugin = place.startswith("PySide6/") and "/plugins/" in place
    return not USED_PLUGINS.search(place) if is_plugin else bool(UNUSED_FILES.search(place))


def _linked(names: set[str], libraries: dict[str, str]) -> set[str]:
    """These libraries and all that they lead to, among those bundled."""
    reached: set[str] = set()
    while names := (names & libraries.keys()) - reached:
        reached |= names
        names = {Path(link).name for name in names for link, _ in get_imports(libraries[name])}
    return reached
