"""The library, whose names `linviz` exports. Whatever needs Qt happens in another process."""

from linviz.api.figures import Figure
from linviz.api.fits import Fit, fit
from linviz.api.window import show
from linviz.base.notices import Refusal

__all__ = ["Figure", "Fit", "Refusal", "fit", "show"]
