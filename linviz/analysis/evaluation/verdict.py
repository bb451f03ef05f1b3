"""Whether a fit is about right, overfits, underfits or is no better than guessing, in one sentence.

The rule is that of one standard error: a setting is about right unless the best on an error curve beats it by more.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from linviz.analysis.evaluation.validation import TIED_ERRORS, ErrorCurve, Folds, Scoring, error_curve, simplicity
from linviz.analysis.text.model_names import setting_text
from linviz.catalog.common import LAMBDA
from linviz.catalog.parameters import Parameter, Value
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest

Tone: TypeAlias = Literal["good", "bad", "neutral"]
FEWEST_ROWS = 5
"""With fewer held-out rows, their standard error is itself mostly luck."""
MIN_GAP_SHARE = 0.1
"""A gap between training and held-out error below this share of the baseline error earns no warning."""


class Verdict(NamedTuple):
    headline: str
    reason: str
    tone: Tone = "neutral"

    @property
    def sentence(self) -> str:
        return f"{self.headline}: {self.reason}."


class Errors(NamedTuple):
    """One fit's errors by one score. All but `train` are on the same held-out rows."""

    train: float
    held_out: float
    standard_error: float
    guessing: float

    @property
    def beats_guessing(self) -> bool:
        return _beats(self.held_out, self.standard_error, self.guessing)

    @property
    def fits_only_own_rows(self) -> bool:
        return not self.beats_guessing and 2 * self.train < min(self.guessing, self.held_out)

    @property
    def fits_own_rows(self) -> bool:
        return 2 * self.train < self.guessing

    @property
    def has_wide_gap(self) -> bool:
        least = self.held_out - self.standard_error
        return least > 2 * self.train and least - self.train > MIN_GAP_SHARE * self.guessing


class Best(NamedTuple):
    """The lowest point of an error curve."""

    value: float
    error: float
    standard_error: float

    @staticmethod
    def of(curve: ErrorCurve) -> "Best":
        return Best(*(float(one[curve.best]) for one in (curve.values, curve.validation, curve.standard_error)))


class Knob(NamedTuple):
    parameter: Parameter[Value]
    value: float
    best: Best
    along_with: str = ""
    """Another setting that differs from the fit's all along this curve, as in “λ = 0.01”."""

    @property
    def advice(self) -> str:
        best = setting_text(self.parameter, self.best.value)
        return f"{best} with {self.along_with} predicts better" if self.along_with else f"{best} predicts better"

    @property
    def is_too_flexible(self) -> bool:
        return simplicity(self.parameter) * (self.best.value - self.value) > 0


@analysis
def best_on_curve(
    request: FitRequest, over: str, values: tuple[float, ...], folds: Folds, asked: Scoring | None
) -> Best:
    """An analysis of its own, so that a slow curve that is not drawn does not send the drawn one to the worker."""
    return Best.of(error_curve(request, over, values, folds, asked))


def _beats(error: float, standard_error: float, other: float) -> bool:
    return (error + standard_error) * (1 + TIED_ERRORS) < other


def without_evidence(rows: int, guessing: float) -> Verdict | None:
    """Why no verdict can be given on these held-out rows, if none can."""
    if rows < FEWEST_ROWS:
        return Verdict("Too few rows to judge", f"it takes {FEWEST_ROWS} held-out rows, not {rows}")
    if not guessing:
        return Verdict("Nothing to judge", "guessing is already right on every held-out row")
    return None


def verdict_against_guessing(errors: Errors) -> Verdict:
    """The verdict for a model with nothing to tune. Without a curve to compare with, it is never "about right"."""
    if errors.beats_guessing and errors.has_wide_gap:
        return Verdict("May overfit", "it beats guessing, but does far worse on held-out rows than on its own")
    if errors.beats_guessing:
        return Verdict("Beats guessing", "another model may still do better")
    if errors.fits_only_own_rows:
        return Verdict("Overfits", "it fits its own rows, but is no better than guessing on others", "bad")
    return Verdict("No better than guessing", "held-out rows show no clear gain", "bad")


def verdict_from_curve(errors: Errors, knob: Knob) -> Verdict | None:
    """The verdict if one validation curve shows a clearly better setting; otherwise None."""
    best, best_beats_guessing = knob.best, _beats(knob.best.error, knob.best.standard_error, errors.guessing)
    if not _beats(best.error, best.standard_error, errors.held_out):
        return None
    if knob.value == best.value:  # only a start by hand or a step size sets the two apart
        return Verdict("No verdict", "the solver has not reached the best fit")
    if knob.is_too_flexible and not best_beats_guessing:
        return Verdict(
            "Overfits", f"it follows the noise; even the best {knob.parameter.short} is no better than guessing", "bad"
        )
    if knob.is_too_flexible:
        return Verdict("Overfits", f"it follows the training rows too closely; {knob.advice}", "bad")
    cause = "the penalty is too strong" if knob.parameter.name == LAMBDA.name else "it is too simple for the data"
    return Verdict("Underfits", f"{cause}; {knob.advice}", "bad") if best_beats_guessing else None


def verdict_on_curves(errors: Errors, knobs: Sequence[Knob], untried: Sequence[Parameter[Value]] = ()) -> Verdict:
    """The first knob's curve decides, unless another does clearly better. About right means so on every curve."""
    first, *others = knobs
    useful = [knob for knob in knobs if _beats(knob.best.error, knob.best.standard_error, errors.guessing)]
    if (fault := verdict_from_curve(errors, first)) and (first in useful or not untried):
        better = [one for one in useful if _beats(one.best.error, one.best.standard_error, first.best.error)]
        return (verdict_from_curve(errors, better[0]) if better else None) or fault
    for knob in (knob for knob in others if knob in useful):
        if fault := verdict_from_curve(errors, knob):
            if first in useful and fault.tone == "bad" and not knob.along_with:
                return fault._replace(reason=f"{first.parameter.short} is about right, but {knob.advice}")
            return fault
    tried = " or ".join(dict.fromkeys(knob.parameter.short for knob in knobs))
    held = f" at this {' and '.join(one.short for one in untried)}" if untried else ""
    if not useful and errors.fits_only_own_rows:
        return Verdict("No better than guessing", "it fits only its own rows", "bad")
    if not useful:
        return Verdict("No better than guessing", f"no other {tried} clearly helps{held}", "bad")
    if untried:
        return Verdict(f"Near the best {tried}", f"no other does clearly better{held}")
    if errors.has_wide_gap:
        return Verdict("About right", f"no other {tried} helps, yet held-out rows fare far worse than its own")
    return Verdict("About right", f"no other {tried} predicts clearly better", "good")
