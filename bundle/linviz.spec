# PyInstaller's recipe, which build.py runs. PyInstaller supplies the names in capitals, and Analysis.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtGui import QImageReader

from linviz.files.library import asset

sys.path.append(SPECPATH)
import notices
import trimming

# Models and views are found by name, as are these packages' fonts and tables, so no import leads PyInstaller to them.
FOUND_BY_NAME = ("linviz", "chardet", "latex2mathml", "ziafont", "ziamath")
OPENED = ("linviz", "csv", "tsv", "txt", "xlsx", "xls", "ods")


def is_wanted(module):
    return not module.startswith("linviz.api")


found = Analysis(
    [str(Path(SPECPATH, "start.py"))],
    hiddenimports=[module for package in FOUND_BY_NAME for module in collect_submodules(package, is_wanted)],
    datas=[*copy_metadata("linviz"), *(file for package in FOUND_BY_NAME for file in collect_data_files(package))],
    excludes=trimming.UNUSED_MODULES,
)
binaries, datas = trimming.trimmed(found.binaries, found.datas)

icon = str(Path(workpath, "icon.png"))
drawing = QImageReader(str(asset("icon.svg")))
drawing.setScaledSize(drawing.size() * (512 / drawing.size().width()))
drawing.read().save(icon)

archive = PYZ(found.pure)
# Each program carries all the Python code. On Linux no program opens a console, so one is enough.
names = ["linviz"] if sys.platform == "linux" else ["linviz", "linviz-window"]
programs = [
    EXE(archive, found.scripts, exclude_binaries=True, name=name, console=name == "linviz", icon=icon, upx=False)
    for name in names
]
stripped = [trimming.without_debug_symbols(entry, Path(workpath)) for entry in binaries]
folder = COLLECT(*programs, stripped, datas, name="linviz", upx=False)
if sys.platform == "darwin":
    # The Dock lets only the declared kinds of file be dropped.
    kinds = {"CFBundleTypeName": "Scene or table", "CFBundleTypeRole": "Viewer", "CFBundleTypeExtensions": list(OPENED)}
    plist = {"CFBundleExecutable": "linviz-window", "LSBackgroundOnly": False, "CFBundleDocumentTypes": [kinds]}
    BUNDLE(folder, name="linviz.app", icon=icon, version=version("linviz"), info_plist=plist)

sources = [Path(source) for _, source, kind in (*found.pure, *binaries) if kind != "SYMLINK" and source]
notices.write(Path(DISTPATH, "linviz", "licences"), sources)
