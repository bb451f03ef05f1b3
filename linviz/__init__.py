"""See linear models: `fit` a table, and `show` a fit or a table in the window. Bad input raises `Refusal`.

These names, `linviz.core.__all__` and the command line are public.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from linviz import core as core
    from linviz.api import Figure, Fit, Refusal, fit, show

__all__ = ["Figure", "Fit", "Refusal", "fit", "show"]


def __getattr__(name: str) -> object:
    # On first use, so that this import is instant and the command line can set BLAS up before NumPy loads.
    if name in __all__:
        return getattr(import_module("linviz.api"), name)
    if name == "core":
        return import_module("linviz.core")
    raise AttributeError(f"module 'linviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
