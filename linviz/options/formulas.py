"""--formula, which stands in place of --target, --features, --basis and --degree."""

from msgspec.structs import replace

from linviz.base.notices import Refusal, option
from linviz.catalog import model_named
from linviz.options.declared import Options
from linviz.scene import edits, sources
from linviz.scene.formulas.columns import without_formula
from linviz.scene.scene import Scene
from linviz.scene.terms import formula_for, task_of, with_formula

REPLACED = ("target", "features", "basis", "degree")


def with_given_formula(scene: Scene, text: str, options: Options, *, is_table: bool) -> Scene:
    if both := [name for name in REPLACED if name in options.given]:
        raise Refusal(option("formula") + " stands in place of " + option(both[0]) + ". Give one or the other.")
    formula = formula_for(text, scene.data)
    if not formula.has_intercept and (intercept := options.settings.get("intercept")) not in (None, "none"):
        raise Refusal("The formula removes the intercept, but " + option("intercept", intercept) + " asks for one.")
    model = None if options.model is None else model_named(options.model.lower())
    task = model.task if model else task_of(formula, scene)
    changed = with_formula(scene, text, task, model)
    if is_table:  # it was never in another task
        changed = Scene(changed.data, changed.columns, replace(changed.settings, model=sources.FIRST_MODEL[task]))
    return edits.choose_model(changed, model.name) if model else changed


def without_replaced_formula(scene: Scene, options: Options) -> Scene:
    """Any option in `REPLACED` removes a scene's formula. Its left side stays, unless --target is among them."""
    columns = scene.columns
    if options.given.keys().isdisjoint(REPLACED):
        return scene
    if options.target is None:
        return edits.set_columns(scene, replace(columns, terms=None))
    has_formula = columns.terms is not None or columns.response
    return edits.set_columns(scene, replace(without_formula(columns), transforms=())) if has_formula else scene
