"""What linear and quadratic discriminant analysis share."""

import numpy as np

from linviz.base.notices import Notice
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Check, Problem
from linviz.core.likelihood.discriminant import FALLBACK_SD, FLAT, Discriminant, discriminant
from linviz.core.steps import Step

SCRIPT = f'''\
inputs = {{columns}}
center, size = inputs[train].mean(axis=0), inputs[train].std(axis=0)
size[np.ptp(inputs[train], axis=0) == 0] = np.inf
# Sphering changes no probability, and drops the columns that repeat others.
_, spreads, axes = np.linalg.svd((inputs[train] - center) / size / np.sqrt(len(y)), full_matrices=False)
sphering = axes[spreads > {FLAT}].T / spreads[spreads > {FLAT}] / size[:, None]
Z = (inputs[train] - center) @ sphering
means = np.array([Z[y == k].mean(axis=0) for k in range(len(classes))])
log_priors = np.log(np.bincount(y) / len(y))


def whitening(deviations, divisor):
    """W, with W @ W.T the inverse covariance. A direction without any spread gets a small one."""
    padded = np.vstack([deviations / np.sqrt(max(divisor, 1)), np.zeros((Z.shape[1], Z.shape[1]))])
    _, spreads, axes = np.linalg.svd(padded, full_matrices=False)
    return axes.T / np.where(spreads > {FLAT}, spreads, {FALLBACK_SD})

\n'''
REMEDY = f"Where it has no spread, {FALLBACK_SD:.0%} of the overall SD is used."


def gaussians(problem: Problem, *, pooled: bool) -> Discriminant:
    columns = problem.design[:, int(problem.free_intercept) :]
    return problem.remember((discriminant, pooled), lambda: discriminant(columns, problem.labels, pooled=pooled))


def singular_check(*, pooled: bool) -> Check:
    def check(problem: Problem, settings: Settings, final: Step) -> list[Notice]:
        fitted = gaussians(problem, pooled=pooled)
        (columns, directions), counts = fitted.sphering.shape, np.bincount(problem.labels)
        singular = [label for label, one in enumerate(fitted.classes) if one.is_singular]
        if singular:
            first = singular[0]
            whose = "The pooled covariance" if pooled else f"The covariance of “{problem.classes[first]}”"
            rows, needed = (counts.sum(), columns + len(counts)) if pooled else (counts[first], columns + 1)
            within = "every class" if pooled else "that class"
            cause = f"within {within}, a column is constant or a combination of the others"
            if rows - needed + columns < directions:
                cause = f"it needs at least {needed:,} rows and has {rows:,}"
            more = f" So it is for {len(singular) - 1:,} more of the classes." if singular[1:] and not pooled else ""
            return [Notice("singular-covariance", f"{whose} is singular: {cause}.{more} {REMEDY}")]
        if directions < columns:
            cause = "a column is constant or a combination of the others"
            message = f"The covariance is singular: {cause}. The fit uses the {directions:,} of {columns:,} directions"
            return [Notice("singular-covariance", f"{message} in which the rows vary.")]
        return []

    return check
