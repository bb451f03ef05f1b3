"""Logistic regression against a reference class."""

from collections.abc import Iterator

from linviz.catalog.common import DESCENT, FEATURES, OPTIONAL_LAMBDA, PENALTY, SOLVER, solvers
from linviz.catalog.linear_classifier import LikelihoodClassifier, penalty_of, row_space, shared_space
from linviz.catalog.model import LinearScores, Predictor, Problem, Uncertainty
from linviz.catalog.parameters import Parameter, Settings
from linviz.catalog.regression import spectrum
from linviz.catalog.scripting import block
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.logistic import bound_curvature, bound_steps, covariance_root, reference_coding, usual_reference
from linviz.core.notices import Notice, Refusal
from linviz.core.softmax import coded_steps
from linviz.core.steps import Step

REFERENCE: Parameter[str | None] = Parameter(
    "reference",
    "Reference class",
    "class",
    None,
    "The class that the others' log-odds are measured against. By default the first of two, or the last of more.",
)


def reference_index(problem: Problem, settings: Settings) -> int:
    """A fold or an edit can lose the chosen class, and then the usual one stands in."""
    chosen = settings[REFERENCE]
    return problem.classes.index(chosen) if chosen in problem.classes else usual_reference(len(problem.classes))


class Logistic(LikelihoodClassifier):
    name = "logistic"
    title = "Logistic regression"
    order = 12
    summary = "Makes each class's log-odds against a reference class linear, and the true classes likely."
    parameters = (OPTIONAL_LAMBDA, PENALTY, REFERENCE, solvers("newton", "irls", "gd", "sgd"), *DESCENT, *FEATURES)
    knob = OPTIONAL_LAMBDA

    def formula(self, settings: Settings, classes: int) -> str:
        loss = r"\sum_i \log(1 + e^{-y_i \beta^\top x_i})" if classes == 2 else r"\sum_i -\log P(y_i \mid x_i)"
        return loss + r" + \lambda " + (r"\|\beta\|_1" if settings[PENALTY] == "l1" else r"\|\beta\|^2")

    def complete(self, problem: Problem, settings: Settings) -> Settings:
        if settings[REFERENCE] is not None:
            return settings
        return settings.set(REFERENCE, problem.classes[reference_index(problem, settings)])

    def coding(self, problem: Problem, settings: Settings) -> Matrix:
        return reference_coding(len(problem.classes), reference_index(problem, settings))

    def vector_names(self, problem: Problem, settings: Settings) -> tuple[str, ...]:
        reference = reference_index(problem, settings)
        return problem.classes[:reference] + problem.classes[reference + 1 :]

    def predictor(self, problem: Problem, settings: Settings, weights: Array) -> Predictor:
        return LinearScores(weights @ self.coding(problem, settings))

    def exact_steps(self, problem: Problem, settings: Settings, start: Matrix) -> Iterator[Step]:
        penalty, coding = penalty_of(problem, settings), self.coding(problem, settings)
        return coded_steps(problem.design, problem.labels, coding, penalty, start, shared_space(problem, penalty))

    def steps(self, problem: Problem, settings: Settings) -> Iterator[Step]:
        if settings[SOLVER] != "irls":
            return super().steps(problem, settings)
        if len(problem.classes) > 2:
            raise Refusal(f"IRLS needs two classes, and there are {len(problem.classes)}. Choose Newton instead.")
        penalty, coding = penalty_of(problem, settings), self.coding(problem, settings)
        start, space = self.start(problem, settings), shared_space(problem, penalty)
        steps = coded_steps(problem.design, problem.labels, coding, penalty, start, space, bound_steps)
        return self.telling_separation(problem, settings, steps)

    def row_weights(self, problem: Problem, settings: Settings, weights: Array) -> Vector | None:
        return 4 * bound_curvature(problem.design @ weights[:, 0]) if settings[SOLVER] == "irls" else None

    def notices(self, problem: Problem, settings: Settings, final: Step) -> list[Notice]:
        notices = super().notices(problem, settings, final)
        chosen, used = settings[REFERENCE], problem.classes[reference_index(problem, settings)]
        if chosen not in (None, used):
            message = f"No training row has the class “{chosen}”, so “{used}” is the reference."
            notices.append(Notice("reference-missing", message))
        return notices

    def has_inference(self, settings: Settings) -> bool:
        return settings[OPTIONAL_LAMBDA] == 0

    def uncertainty(self, problem: Problem, settings: Settings, weights: Array) -> Uncertainty:
        if self.is_separable(problem, settings):
            raise Refusal("No standard errors: some classes are separable, so the weights have no finite estimate.")
        root = covariance_root(row_space(problem), problem.labels, self.coding(problem, settings), weights)
        return Uncertainty(root, 1.0, None, spectrum(problem).null_space())

    def equivalent(self, problem: Problem, settings: Settings) -> str:
        # With more classes scikit-learn penalizes K vectors, which is softmax and another problem.
        has_one = len(problem.classes) == 2 or settings[OPTIONAL_LAMBDA] == 0
        return self.scikit_learn_call(problem, settings, squared_factor=2) if has_one else ""

    def script(self, problem: Problem, settings: Settings) -> str:
        return block(
            f"reference = {reference_index(problem, settings)}  # the class that the log-odds are measured against",
            self.scores_script(problem, settings, 2, "w[:, reference] == 0"),
            "predicted = (design @ weights).argmax(axis=1)",
            "weights = np.delete(weights - weights[:, [reference]], reference, axis=1)",
        )


MODEL = Logistic()
