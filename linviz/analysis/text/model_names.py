"""Names compared models by how each differs from the others."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from linviz.base.numbers import count_of, number
from linviz.catalog import model_named, resolve
from linviz.catalog.abilities.class_weights import CLASS_WEIGHTS
from linviz.catalog.common import BASIS, DEGREE, INTERCEPT, LAMBDA
from linviz.catalog.parameters import Parameter, Value
from linviz.scene.formulas.columns import listed_terms, term_title, unused_settings
from linviz.scene.formulas.factors import factor_from
from linviz.scene.scene import Columns, Pin, Term

LONGEST_SUM = 26
"""If a sum of terms has more characters, the terms that all models share are left out of their names."""

PROPER_NAMES = ("Poisson",)


def in_a_sentence(title: str) -> str:
    return title if title.isupper() or title.startswith(PROPER_NAMES) else title[0].lower() + title[1:]


def setting_text(parameter: Parameter[Value], value: Value) -> str:
    if isinstance(value, bool):
        return f"{parameter.short} {'on' if value else 'off'}"
    if parameter.name in (INTERCEPT.name, CLASS_WEIGHTS.name):  # their values say nothing alone
        return f"{'no' if value == 'none' else value} {parameter.short}"
    if isinstance(value, str):
        return value
    equals = " = " if parameter.symbol or parameter == LAMBDA else " "
    return f"{parameter.short}{equals}{'auto' if value is None else number(value)}"


@lru_cache(maxsize=8)
def model_names(models: tuple[Pin, ...]) -> list[str]:
    """Each model's name: the user's if given, otherwise generated. Duplicates are numbered."""
    terms, names, seen = _terms_texts([one.columns for one in models]), [], Counter[str]()
    kinds = Counter(one.settings.model for one in models)
    for one, its_terms in zip(models, terms, strict=True):
        title = in_a_sentence(model_named(one.settings.model).title)
        omit_title = kinds[one.settings.model] > max(len(models) / 2, 1) or len(kinds) == 1
        parts = ["" if omit_title else title, its_terms, *_settings_texts(one, models)]
        parts += ["filled"] if one.columns.fill and not all(other.columns.fill for other in models) else []
        name = one.name or ", ".join(filter(None, parts)) or title
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _active_settings(model: Pin) -> dict[str, Value]:
    """The model's settings, without the basis and the degree if a formula replaces them."""
    return dict(resolve(model.settings).without(*unused_settings(model.columns)).pairs)


def _settings_texts(one: Pin, models: Sequence[Pin]) -> list[str]:
    """The settings in which a model differs from another that has them, or from a formula's plain terms."""
    own, others = _active_settings(one), [_active_settings(other) for other in models]
    if any(unused_settings(other.columns) for other in models):
        others.append({BASIS.name: BASIS.default, DEGREE.name: DEGREE.default})
    parameters, shown = {each.name: each for each in model_named(one.settings.model).parameters}, []
    for name, parameter in parameters.items():
        differs = name in own and len({other[name] for other in others if name in other}) > 1
        if own.get(parameter.yields_to) is not None:  # such as the size of a subset, which its terms would belie
            shown.append(parameter.yields_to)
        elif differs and not (parameter.kind == "switch" and all(_is_default(other, name) for other in models)):
            shown.append(name)
    return [setting_text(parameters[name], own[name]) for name in dict.fromkeys(shown)]


def _is_default(model: Pin, name: str) -> bool:
    parameters = model_named(model.settings.model).parameters
    return all(model.settings[each] == each.default for each in parameters if each.name == name)


def _sum(terms: Sequence[Term]) -> str:
    return " + ".join(map(term_title, terms)) or "intercept only"


def _terms_texts(columns: Sequence[Columns]) -> list[str]:
    lists = [listed_terms(one) for one in columns]
    shared = set(lists[0]).intersection(*lists)
    if all(set(terms) == shared for terms in lists):
        return [""] * len(lists)
    sums = [_sum(terms) for terms in lists]
    if max(map(len, sums)) <= LONGEST_SUM:
        return sums
    every = list(dict.fromkeys(term for terms in lists for term in terms))
    return [_shortest_wording(terms, shared, every) for terms in lists]


def _shortest_wording(terms: Sequence[Term], shared: set[Term], every: list[Term]) -> str:
    """Describe the terms in full, by what they add to the shared ones, or by what they lack: whichever is shortest."""
    added, whole = [term for term in terms if term not in shared], _sum(terms)
    if shared and added and len(whole) > LONGEST_SUM:
        whole = min(whole, f"… + {_sum(added)}", key=len)
    # With poly(a, 2) a model is not “without a”.
    own = set(map(_columns_of, terms))
    lacking = [term_title(term) for term in every if _columns_of(term) not in own]
    if len(whole) <= LONGEST_SUM or not (lacking or len(terms) == len(every)):
        return whole
    return min(whole, f"without {', '.join(lacking)}" if lacking else f"all {count_of(len(terms), 'term')}", key=len)


def _columns_of(term: Term) -> frozenset[str]:
    return frozenset(name for text in term for name in factor_from(text).names)
