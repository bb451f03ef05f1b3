"""Returns freed memory to the system while the user is idle."""

import ctypes
import platform

REST_SECONDS = 1.0
"""Memory that was handed back is slow to touch again, so it is kept from one gesture to the next."""


def trim_heap() -> None:
    """glibc keeps what arrays have freed: tens of megabytes a process, with a large table or after a long lecture."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
