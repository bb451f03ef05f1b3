"""A scene's terms: what views ask about them, their formula, and edits. The degree is kept where it says the same."""

from collections.abc import Iterable

from msgspec.structs import replace

from linviz.base.notices import Refusal
from linviz.catalog import model_named
from linviz.catalog.common import BASIS, DEGREE, INTERCEPT
from linviz.catalog.model import Model, Task
from linviz.scene.edits import set_columns, set_transform
from linviz.scene.formulas.columns import (
    as_transformed,
    columns_in,
    factors_in,
    feature_terms,
    listed_terms,
    read_by_target,
    target_column,
    target_text,
    transformed_text,
    unused_settings,
    with_target,
    with_terms,
)
from linviz.scene.formulas.expressions import names_in
from linviz.scene.formulas.factors import Factor, factor_from
from linviz.scene.formulas.formula import Formula, read_formula
from linviz.scene.formulas.syntax import MAX_CHARACTERS, Call, Mistake, Name, quoted_name
from linviz.scene.scene import Columns, Dataset, Scene, Term, Transform
from linviz.scene.sources import is_supervised, switch_task
from linviz.scene.suggestion import task_for
from linviz.scene.tables.roles import may_be_a_quantity, role_of


def suitable_columns(data: Dataset) -> list[str]:
    """What `.` may stand for."""
    return [
        column.name
        for column in data.unedited.columns
        if column.name not in (data.split.column, data.dealing.groups)
        and not column.is_index
        and (role_of(column) in ("number", "date", "category", "groups", "constant") or may_be_a_quantity(column))
    ]


def formula_for(text: str, data: Dataset) -> Formula:
    return read_formula(text, data.table, suitable_columns(data))


def _has_setting(scene: Scene, name: str) -> bool:
    return any(parameter.name == name for parameter in model_named(scene.settings.model).parameters)


def _numeric(scene: Scene) -> list[str]:
    return [name for name in scene.columns.features if scene.data.table[name].kind != "text"]


def _expansion(scene: Scene) -> tuple[str, int]:
    """The basis and the degree that apply."""
    if unused_settings(scene.columns) or not _has_setting(scene, DEGREE.name):
        return "polynomial", 1
    return scene.settings[BASIS], scene.settings[DEGREE]


def is_expanded(scene: Scene) -> bool:
    """Whether the basis and the degree make columns that `terms_of` does not list."""
    basis, degree = _expansion(scene)
    return basis != "polynomial" or degree == 0 or (degree > 1 and len(_numeric(scene)) > 1)


def terms_of(scene: Scene) -> tuple[Term, ...]:
    """As the list of terms shows them. The degree of a lone numeric feature is written as poly()."""
    terms, degree = listed_terms(scene.columns), _expansion(scene)[1]
    if degree == 1 or is_expanded(scene):
        return terms
    numeric = _numeric_texts(scene)
    return tuple((f"poly({text}, {degree})" if text in numeric else text,) for (text,) in terms)


def is_first_degree(scene: Scene) -> bool:
    """Whether each feature enters the design as it is."""
    return _expansion(scene) == ("polynomial", 1) and listed_terms(scene.columns) == feature_terms(scene.columns)


def has_splines(scene: Scene) -> bool:
    return any(factor.is_spline for factor in factors_in(scene.columns.terms).values())


def has_plain_inputs(scene: Scene) -> bool:
    """Whether the design, at degree 1, has exactly the input columns. A formula's inputs hold every level."""
    return scene.columns.terms is None or scene.columns.terms == tuple((text,) for text in _numeric_texts(scene))


def _numeric_texts(scene: Scene) -> list[str]:
    return [transformed_text(scene.columns, name) for name in _numeric(scene)]


def _powers_of(texts: list[str], degree: int) -> str:
    return Factor("poly", tuple(factor_from(text).arguments[0] for text in texts), degree).text


def _written_terms(scene: Scene) -> list[str]:
    """A basis that no formula can say stands under its own name, as in fourier(x, 5), so that the line is true."""
    terms = [":".join(term) for term in terms_of(scene)]
    if not is_expanded(scene):
        return terms
    numeric, (basis, degree) = _numeric_texts(scene), _expansion(scene)
    if basis == "polynomial" and degree:
        return [_powers_of(numeric, degree), *(one for one in terms if one not in numeric)]
    return [f"{basis}({one}, {degree})" if one in numeric else one for one in terms] if degree else []


def formula_text(scene: Scene) -> str:
    columns, terms = scene.columns, _written_terms(scene)
    right = " + ".join(terms) or "1"
    if len(right) > MAX_CHARACTERS // 2:
        taken = read_by_target(columns, scene.data.table)
        every = dict.fromkeys(quoted_name(name) for name in suitable_columns(scene.data) if name not in taken)
        added = " + ".join([".", *(term for term in terms if term not in every)])
        right = min(right, " - ".join([added, *sorted(every.keys() - terms)]), key=len)
    through_origin = _has_setting(scene, INTERCEPT.name) and scene.settings[INTERCEPT] == "none"
    return f"{target_text(columns)} ~ {right}{' - 1' if through_origin else ''}".strip()


def columns_for(formula: Formula, scene: Scene) -> Columns:
    table = scene.data.table
    columns = with_terms(Columns(None, (), label=scene.columns.label, fill=scene.columns.fill), formula.terms, table)
    return with_target(columns, formula.target, table)


def with_formula(scene: Scene, text: str, task: Task | None = None, model: Model | None = None) -> Scene:
    """Unless it is given, the task follows the target. `model` is one that is about to replace the scene's."""
    formula = formula_for(text, scene.data)
    columns = columns_for(formula, scene)
    task = task or _task_for(formula.target, columns, scene)
    if is_supervised(task) and formula.target is None:
        raise Mistake("Name the target before the ~. Only kmeans and pca do without one.", (0, text.index("~") + 1))
    if formula.target and not is_supervised(task):
        raise Mistake("This model has no target, so its formula starts with ~, as in ~ a + b.", (0, text.find("~")))
    if task != scene.task and scene.data.recipe:
        raise Mistake(f"These points are drawn for {scene.task}, which this target does not suit.", (0, text.find("~")))
    scene = _without_degree(set_columns(switch_task(scene, task, lambda scene, task: columns), columns))
    if not formula.has_intercept:
        model = model or model_named(scene.settings.model)
        if model.linear and all(parameter.name != INTERCEPT.name for parameter in model.parameters):
            raise Refusal(f"{model.title} always has an intercept, so its formula cannot remove it.")
        return replace(scene, settings=scene.settings.set(INTERCEPT, "none"))
    was_without = scene.settings[INTERCEPT] == "none"
    return replace(scene, settings=scene.settings.without(INTERCEPT.name)) if was_without else scene


def task_of(formula: Formula, scene: Scene) -> Task:
    return _task_for(formula.target, columns_for(formula, scene), scene)


def _task_for(target: Factor | None, columns: Columns, scene: Scene) -> Task:
    if target is None or not is_supervised(scene.task):
        return scene.task
    if target.kind == "factor":
        return "classification"
    if target_text(columns) == target_text(scene.columns):
        return scene.task
    return (
        "regression"
        if columns.target in dict(columns.transforms)
        else task_for(target_column(columns, scene.data.table))
    )


def _without_degree(scene: Scene) -> Scene:
    return replace(scene, settings=scene.settings.without(BASIS.name, DEGREE.name))


def simplified(scene: Scene) -> Scene:
    """As features with transforms and a degree if that says the same, so that the knobs come back."""
    columns, table = scene.columns, scene.data.table
    if columns.terms is None or any(len(term) > 1 for term in columns.terms):
        return scene
    factors = [factor_from(term[0]) for term in columns.terms]
    numeric = [
        one for one in factors if one.reference is not None or not (one.column and table[one.column].kind == "text")
    ]
    is_polynomial = len(numeric) == 1 and numeric[0].kind == "poly" and _has_setting(scene, DEGREE.name)
    read = [as_transformed(argument) for one in factors for argument in one.arguments]
    transforms = dict(filter(None, read))
    if len(transforms) < len(read) or not (is_polynomial or all(one.kind == "value" for one in numeric)):
        return scene
    if tuple(transforms) != columns.features or any(table[n].kind != "number" for n, t in transforms.items() if t):
        return scene
    pairs = (*columns.transforms, *((name, transform) for name, transform in transforms.items() if transform))
    settings = scene.settings.set(DEGREE, numeric[0].degree) if is_polynomial else scene.settings
    return replace(scene, columns=replace(columns, terms=None, transforms=pairs), settings=settings)


def set_terms(scene: Scene, terms: Iterable[Term]) -> Scene:
    columns = with_terms(scene.columns, terms, scene.data.table)
    changed = simplified(_without_degree(replace(scene, columns=columns)))
    return replace(set_columns(scene, changed.columns), settings=changed.settings)


def tick_terms(scene: Scene, terms: Iterable[Term], ticked: bool) -> Scene:
    """Main effects that stand in the table's order stay in it."""
    table, now, terms = scene.data.table, list(terms_of(scene)), list(terms)
    if not ticked:
        gone = set(map(frozenset, terms))
        return _keeping_degree(scene, [term for term in now if frozenset(term) not in gone])
    places = {name: place for place, name in enumerate(table.by_name)}

    def place(term: Term) -> tuple[int, int]:
        return len(term), places[columns_in([term], table)[0]] if len(term) == 1 else 0

    more = [*now, *(term for term in terms if term not in now)]
    return _keeping_degree(scene, sorted(more, key=place) if now == sorted(now, key=place) else more)


def _keeping_degree(scene: Scene, terms: list[Term]) -> Scene:
    changed = set_terms(scene, terms)
    if not is_expanded(scene):
        return changed
    if changed.columns.terms is None and changed.settings[DEGREE] == 1:
        return replace(changed, settings=scene.settings)
    return set_terms(scene, _with_powers(scene, terms))


def _with_powers(scene: Scene, terms: list[Term]) -> list[Term]:
    """A formula has no degree, so the features that the edit leaves alone take theirs along in a poly."""
    kept = [text for text in _numeric_texts(scene) if (text,) in terms]
    if not kept:
        return terms
    basis, degree = _expansion(scene)
    if basis != "polynomial" or not degree:
        raise Refusal("A formula cannot keep this basis and degree. Choose a polynomial of degree 1 or more first.")
    if any(len(term) > 1 and text in term for term in terms for text in kept):
        raise Refusal("The degree makes terms of all numeric features at once. Write this interaction in the formula.")
    powers = (_powers_of(kept, degree),)
    return [powers if term[0] in kept else term for term in terms]


def reshape(scene: Scene, old: str, new: Factor) -> Scene:
    """Replace one factor by another in every term, as log(x) for x. A factor that is in none is ticked."""
    terms = terms_of(scene)
    if not any(old in term for term in terms):
        return tick_terms(scene, [(new.text,)], True)
    changed = [tuple(dict.fromkeys(new.text if text == old else text for text in term)) for term in terms]
    return _keeping_degree(scene, changed)


def transform_column(scene: Scene, name: str, transform: Transform | None) -> Scene:
    """In a formula, it acts wherever a factor takes the column as it is."""
    columns = scene.columns
    if columns.response and name == columns.target and transform:
        raise Refusal(f"The target is {columns.response}. Write its {transform} in the formula.")
    if columns.terms is None or name == columns.target:
        return set_transform(scene, name, transform)
    if transform and scene.data.table[name].kind != "number":
        raise Refusal(
            f"The {transform} transform needs numbers, but “{name}” is a {scene.data.table[name].kind} column."
        )
    argument = Call(transform, (Name(name),)) if transform else Name(name)
    texts = {}
    for text, factor in factors_in(columns.terms).items():
        if name in factor.names and not all(map(as_transformed, factor.arguments)):
            raise Refusal(f"“{name}” stands inside {text}. Write its transform in the formula.")
        arguments = tuple(argument if name in names_in(one) else one for one in factor.arguments)
        texts[text] = factor._replace(arguments=arguments).text
    terms = (tuple(dict.fromkeys(texts[text] for text in term)) for term in columns.terms)
    return set_columns(scene, with_terms(columns, terms, scene.data.table))


def set_left_side(scene: Scene, text: str) -> Scene:
    """Another form of the target, such as log(y) or I(y > 250). The task follows it."""
    columns = with_target(scene.columns, factor_from(text), scene.data.table)
    task = _task_for(factor_from(text), columns, scene)
    return set_columns(switch_task(scene, task, lambda scene, task: columns), columns)


def interact(scene: Scene, one: Term, other: Term) -> Scene:
    """Both with their product, as one*other."""
    return tick_terms(scene, [one, other, tuple(dict.fromkeys((*one, *other)))], True)


def set_knots(scene: Scene, spline: str, knots: Iterable[float]) -> Scene:
    return reshape(scene, spline, factor_from(spline)._replace(knots=tuple(sorted(set(knots))) or 0))
