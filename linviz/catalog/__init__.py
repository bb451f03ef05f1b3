"""Every module in `models/` is in the catalog; there is no list to extend."""

import importlib
import pkgutil
from functools import cache, lru_cache

from linviz.base.notices import Refusal
from linviz.catalog import models
from linviz.catalog.model import Model
from linviz.catalog.parameters import Settings


@cache
def all_models() -> dict[str, Model]:
    modules = pkgutil.iter_modules(models.__path__, f"{models.__name__}.")
    found: list[Model] = [importlib.import_module(module.name).MODEL for module in modules]
    return {model.name: model for model in sorted(found, key=lambda model: model.order)}


def model_named(name: str) -> Model:
    if name not in all_models():
        raise Refusal(f"There is no model called {name!r}. The models are {', '.join(all_models())}.")
    return all_models()[name]


def tunable_names() -> list[str]:
    return sorted({one.name for model in all_models().values() for one in model.parameters if one.tunable})


@lru_cache(maxsize=256)
def resolve(settings: Settings) -> Settings:
    """Every setting that has an effect on this model, checked and with defaults filled in, and no other."""
    parameters = model_named(settings.model).parameters
    checked = Settings(model=settings.model).updated({each.name: each.check(settings[each]) for each in parameters})
    given = {name for name, value in checked.pairs if value is not None}
    checked = checked.updated({each.name: 0.0 for each in parameters if each.yields_to in given})
    return checked.without(*(each.name for each in parameters if not each.applies(checked)))
