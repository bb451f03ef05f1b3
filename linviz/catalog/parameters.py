"""A setting is declared once. Its control, flag, scene field and check all follow from the declaration."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, Literal, Self, TypeAlias, TypeVar, cast

import msgspec

from linviz.base.notices import Refusal
from linviz.base.numbers import full_number

Value: TypeAlias = bool | int | float | str | None
Kind: TypeAlias = Literal["switch", "choice", "integer", "linear", "log", "class", "text"]
T = TypeVar("T", bound=Value, covariant=True)
LARGEST_WHOLE = 1e15
"""Beyond this, floats skip whole numbers, and soon numpy cannot hold them."""


@dataclass(frozen=True)
class Parameter(Generic[T]):
    name: str
    """The flag without its dashes, and the key in a scene."""
    label: str
    kind: Kind
    default: T
    """None stands for a value that is worked out from the data."""
    help: str
    low: float = 0.0
    high: float = math.inf
    above_low: bool = False
    """Whether `low` itself is excluded."""
    slider: tuple[float, float] | None = None
    """The useful range, where it is narrower than the legal one."""
    choices: tuple[tuple[str, str], ...] = ()
    """Pairs of value and title."""
    symbol: str = ""
    tunable: bool = False
    """Whether validation can choose its value."""
    loosens: bool = False
    """Whether larger values give a freer model, as a degree does, rather than a simpler one, as λ does."""
    sides: tuple[str, str] = ("overfits", "underfits")
    """What a fit does at the free end of the range, and at the simple end."""
    caveat: str = ""
    """What to bear in mind when validation chooses a value toward the simple end."""
    zero: str = ""
    """What a field shows in place of 0, where that is no quantity."""
    yields_to: str = ""
    """Another setting that replaces this one. While that is set this is 0, and setting this unsets that."""
    on_axis: bool = False
    """Whether a view's option is chosen in the menu of an axis, and so needs no control among the plot's options."""
    applies: Callable[["Values"], bool] = field(default=lambda values: True, compare=False)
    """Whether the setting has any effect, given the others."""

    @property
    def short(self) -> str:
        return self.symbol or self.label.lower()

    def check(self, value: Value) -> Value:
        """The value in this setting's own type, or a refusal that says what is allowed."""
        if value is None and self.default is None:
            return None
        if self.kind == "switch":
            if not isinstance(value, bool):
                raise Refusal(f"{self.name} must be on or off, not {value!r}.")
            return value
        if self.kind in ("class", "text"):
            return str(value)
        if self.kind == "choice":
            allowed = [choice for choice, _ in self.choices]
            if value not in allowed:
                raise Refusal(f"{self.name} must be one of {', '.join(allowed)}, not {value!r}.")
            return value
        return self._check_number(value)

    def _check_number(self, value: Value) -> float:
        whole = self.kind == "integer"
        try:
            number = float(str(value))
        except ValueError:
            number = math.nan
        if whole and math.isfinite(number) and LARGEST_WHOLE < number <= self.high:
            raise Refusal(f"{self.name} must be at most {full_number(LARGEST_WHOLE)}, not {value}.")
        inside = math.isfinite(number) and self.low <= number <= self.high
        if not inside or (self.above_low and number == self.low) or (whole and not number.is_integer()):
            lower = f"above {full_number(self.low)}" if self.above_low else f"of at least {full_number(self.low)}"
            upper = f" and at most {full_number(self.high)}" if math.isfinite(self.high) else ""
            raise Refusal(f"{self.name} must be a {'whole number' if whole else 'number'} {lower}{upper}, not {value}.")
        return int(number) if whole else number


class Values(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A small hashable mapping from settings to values. What is not in it has its default."""

    pairs: tuple[tuple[str, Value], ...] = ()

    def __getitem__(self, parameter: Parameter[T]) -> T:
        for name, value in self.pairs:
            if name == parameter.name:
                return cast(T, value)
        return parameter.default

    def set(self, parameter: Parameter[Value], value: Value) -> Self:
        values = self.without(parameter.yields_to) if parameter.yields_to else self
        return values.updated({parameter.name: value})

    def updated(self, changes: dict[str, Value]) -> Self:
        return msgspec.structs.replace(self, pairs=tuple(sorted((dict(self.pairs) | changes).items())))

    def without(self, *names: str) -> Self:
        return msgspec.structs.replace(self, pairs=tuple(pair for pair in self.pairs if pair[0] not in names))


class Settings(Values, frozen=True, kw_only=True):
    """A model's name with the values of its hyperparameters and feature settings."""

    model: str
