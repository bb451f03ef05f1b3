"""Edits of the model, the columns and the display. Each takes a scene and returns a new one."""

from msgspec.structs import replace

from linviz.base.notices import Refusal
from linviz.catalog import model_named
from linviz.catalog.abilities.thresholds import THRESHOLD
from linviz.catalog.common import BASIS, DEGREE, INTERCEPT, STANDARDIZE
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.core.design.features import DEGREE_TOO_HIGH, MAX_POLYNOMIAL_DEGREE
from linviz.scene.formulas.columns import ignoring_knots, target_text, without_formula
from linviz.scene.scene import BY_HAND, Columns, Scene, Transform
from linviz.scene.sources import restratified
from linviz.scene.suggestion import suggested_features


def choose_model(scene: Scene, name: str) -> Scene:
    """Switch to another model, keeping the settings that mean the same in it."""
    before = {parameter.name: parameter for parameter in model_named(scene.settings.model).parameters}
    before.pop(THRESHOLD.name, None)
    settings = _with_own_threshold(scene.settings, name)
    for parameter in model_named(name).parameters:
        try:
            parameter.check(settings[parameter])
        except Refusal:
            settings = settings.without(parameter.name)
        if before.get(parameter.name, parameter).default != parameter.default:
            settings = settings.without(parameter.name)
    if (waiting := f"{STANDARDIZE.name}:{name}") in (held := dict(settings.pairs)):  # from an older scene's panels
        settings = settings.without(waiting).set(STANDARDIZE, held[waiting])
    # Only the picture of the data keeps its scale from one model to the next.
    zooms = tuple(zoom for zoom in scene.display.zooms if zoom.view == "data" or name == scene.settings.model)
    return replace(set_display(scene, zooms=zooms), settings=settings, start=())


def _with_own_threshold(settings: Settings, model: str) -> Settings:
    """Switch models, storing the old one's threshold as `threshold:MODEL` and restoring the new one's."""
    held = dict(settings.pairs)
    if THRESHOLD.name in held:
        held[f"{THRESHOLD.name}:{settings.model}"] = held.pop(THRESHOLD.name)
    if (waiting := f"{THRESHOLD.name}:{model}") in held:
        held[THRESHOLD.name] = held.pop(waiting)
    return Settings(model=model).updated(held)


def set_value(scene: Scene, parameter: Parameter[Value], value: Value) -> Scene:
    # A line that is still on screen from the model before knows only that model's limits.
    declared = (one for one in model_named(scene.settings.model).parameters if one.name == parameter.name)
    settings = scene.settings.set(parameter, next(declared, parameter).check(value))
    if settings[BASIS] == "polynomial" and settings[DEGREE] > MAX_POLYNOMIAL_DEGREE:
        if parameter.name == DEGREE.name:
            raise Refusal(DEGREE_TOO_HIGH)
        settings = settings.set(DEGREE, MAX_POLYNOMIAL_DEGREE)
    # Centers placed by hand would overrule a new count or seed.
    restarts = scene.task == "clustering" and parameter.kind == "integer" and value != scene.settings[parameter]
    return replace(scene, settings=settings, start=() if restarts else scene.start)


def is_textbook(scene: Scene) -> bool:
    return scene.settings[INTERCEPT] == "penalized" and not scene.settings[STANDARDIZE]


def set_textbook(scene: Scene, textbook: bool) -> Scene:
    """Use unstandardized columns and a penalized intercept, or go back to the defaults."""
    if textbook:
        return replace(scene, settings=scene.settings.set(INTERCEPT, "penalized").set(STANDARDIZE, False))
    return replace(scene, settings=scene.settings.without(INTERCEPT.name, STANDARDIZE.name))


def set_fill(scene: Scene, fill: bool) -> Scene:
    return replace(scene, columns=replace(scene.columns, fill=fill))


def set_columns(scene: Scene, columns: Columns) -> Scene:
    """Change the columns, dropping zooms and start points in the old units, and pins of another target."""
    if columns == scene.columns:
        return scene
    pins = tuple(pin for pin in scene.display.pins if target_text(pin.columns) == target_text(columns))
    if ignoring_knots(columns) != ignoring_knots(scene.columns):
        scene = unzoomed(scene)
    return restratified(replace(set_display(scene, pins=pins), columns=columns, start=()), scene)


def unzoomed(scene: Scene) -> Scene:
    return set_display(scene, limits=None, zooms=())


def set_target(scene: Scene, target: str) -> Scene:
    old = without_formula(scene.columns)
    untouched = old.features == suggested_features(scene.data, old.target)
    kept = () if untouched else tuple(name for name in old.features if name != target)
    return set_columns(scene, replace(old, target=target, features=kept or suggested_features(scene.data, target)))


def set_features(scene: Scene, features: tuple[str, ...]) -> Scene:
    return set_columns(scene, replace(scene.columns, features=features, terms=None))


def set_transform(scene: Scene, column: str, transform: Transform | None) -> Scene:
    others = tuple(pair for pair in scene.columns.transforms if pair[0] != column)
    return set_columns(
        scene, replace(scene.columns, transforms=(*others, (column, transform)) if transform else others)
    )


def set_display(scene: Scene, **changes: object) -> Scene:
    return replace(scene, display=replace(scene.display, **changes))


def set_option(scene: Scene, parameter: Parameter[Value], value: Value) -> Scene:
    if parameter == BY_HAND and not value:
        scene = replace(scene, start=())  # a solver must not start from a line that is out of sight
    return set_display(scene, options=scene.display.options.set(parameter, parameter.check(value)))


def toggle_test(scene: Scene) -> Scene:
    return set_display(scene, test_revealed=not scene.display.test_revealed, limits=None)
