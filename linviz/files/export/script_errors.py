"""The part of a script that computes and prints the coefficients' standard errors."""

import numpy as np

from linviz.analysis.fitting.units import training_units
from linviz.analysis.statistics.clustered import clustered
from linviz.analysis.statistics.inference import has_likelihood, inference, uncertainty
from linviz.catalog.abilities.class_weights import is_balanced
from linviz.catalog.families.scripting import block, listed
from linviz.core.arrays import Matrix
from linviz.jobs.requests import FitRequest

HESSIAN = '''\
# The covariance comes from the loss's Hessian. Orthonormal columns Z keep its digits.
lengths = np.where(X.any(axis=0), np.linalg.norm(X, axis=0), 1)
U, singular, Vt = np.linalg.svd(X / lengths, full_matrices=False)
Z, to_coefficients = U[:, :rank], in_data_units((Vt[:rank] / lengths).T / singular[:rank])
vectors = slopes.shape[1]
hessian = np.block([[Z.T @ (curvatures[:, a, [b]] * Z) for b in range(vectors)] for a in range(vectors)])
inverse, gradients = np.linalg.inv(hessian), np.hstack([slope[:, None] * Z for slope in slopes.T])


def say_errors(name, root, undefined=()):
    """From a root R of the covariance R @ R.T. A term that others can stand in for has no standard error."""
    errors = np.linalg.norm(to_coefficients @ root.reshape(vectors, rank, -1), axis=2).T
    errors.flat[list(undefined)] = np.nan
    for term, row in zip(["intercept", *terms], errors):
        say(f"{name + ' of ' + term:24}", *(f"{value:17.10g}" for value in row))
    return errors

'''
CLUSTERED = """\
# Rows of one group are not independent, so their gradients are added up. The factor is Stata's.
sums = np.zeros((groups.max() + 1, len(inverse)))
np.add.at(sums, groups, gradients)
root = inverse @ sums.T * np.sqrt(len(sums) / (len(sums) - 1) * (len(y) - 1) / (len(y) - len(inverse)))"""


def standard_errors_code(request: FitRequest) -> str:
    """Nothing where the coefficient table has no standard errors."""
    if not has_likelihood(request) or np.isnan((found := inference(request)).standard_errors).all():
        return ""
    assert request.model.inference is not None
    root = "np.linalg.cholesky(inverse)"
    if found.freedom is not None:
        root += " * np.sqrt(np.sum(slopes**2) / (len(y) - rank))  # the last factor estimates the noise's SD"
    elif is_balanced(request.settings):
        root = "inverse @ gradients.T  # the sandwich, since weighting a row does not make it many rows"
    _, vectors, unknowns = uncertainty(request).root.shape
    lines = [
        request.model.inference.script(request.settings),
        f"rank = {unknowns // vectors}  # of X",
        HESSIAN,
        f"root = {root}",
        _call('standard_errors = say_errors("SE"', found.standard_errors, request),
    ]
    by_group, units = clustered(request), training_units(request.sample)
    if by_group and units is not None and not np.isnan(by_group.standard_errors).all():
        groups = listed(np.unique(units, return_inverse=True)[1].tolist(), "groups = np.array(", ")")
        call = _call('clustered_errors = say_errors("clustered SE"', by_group.standard_errors, request)
        lines += [groups, CLUSTERED, call]
    return block(*lines)


def _call(opening: str, errors: Matrix, request: FitRequest) -> str:
    """The script's rows begin with the intercept, fitted or not."""
    rows = np.pad(errors, ((int(request.through_origin), 0), (0, 0)), constant_values=np.nan)
    undefined = np.flatnonzero(np.isnan(rows)).tolist()
    return listed(undefined, f"{opening}, root, undefined=", ")") if undefined else f"{opening}, root)"
