"""What the window and its worker hold. The allocator's own figures come from glibc, so this needs Linux."""

import ctypes
import gc
from typing import NamedTuple

import psutil
from PySide6.QtWidgets import QApplication


class Usage(NamedTuple):
    window_megabytes: float
    """Resident, with the heap that is free but kept."""
    in_use_megabytes: float
    """Handed out by malloc and not freed. Python's small objects are counted instead."""
    worker_megabytes: float
    qt_objects: int
    python_objects: int
    threads: int


class Mallinfo(ctypes.Structure):
    NAMES = ("arena", "ordblks", "smblks", "hblks", "hblkhd", "usmblks", "fsmblks", "uordblks", "fordblks", "keepcost")
    _fields_ = tuple((name, ctypes.c_size_t) for name in NAMES)


def bytes_in_use():
    mallinfo = ctypes.CDLL("libc.so.6").mallinfo2
    mallinfo.restype = Mallinfo
    heap = mallinfo()
    return heap.uordblks + heap.hblkhd


def family_size(parent):
    return 1 + sum(map(family_size, parent.children()))


def usage(window):
    gc.collect()
    process, worker = psutil.Process(), window.engine.worker.process
    sizes = process.memory_info().rss, bytes_in_use(), psutil.Process(worker.pid).memory_info().rss if worker else 0
    tops = (top for top in QApplication.topLevelWidgets() if top.parent() is None)
    counts = sum(map(family_size, tops)), len(gc.get_objects()), process.num_threads()
    return Usage(*(round(size / 1e6, 1) for size in sizes), *counts)
