"""Decide whether a plane splits the classes, so that the unpenalised cost has no minimum.

Let aᵢ = (2yᵢ − 1)[1, xᵢ]. The classes are separated if some direction v has aᵢ·v ≥ 0 for every
sample and aᵢ·v > 0 for at least one: along v no sample's loss rises, and that one's falls for ever.
The samples here are centred and scaled, so that the tolerances mean the same for every feature.
"""

from collections.abc import Sequence

import numpy as np

from logitproof.manual._validation import Array

from ._collinearity import lengths, unit_rows
from ._errors import MAX_NAMED, Names, NoFitError, SeparationError, listed, named
from ._samples import Samples, joined
from .objective import logits

OVERLAP = 1e-9  # A sample this little on the wrong side counts as on the plane.
CLEARANCE = 1e-7  # A sample this far on the right side counts as off it.


def separated(columns: Sequence[int], names: Names, how: str = "") -> SeparationError:
    """The error that says so."""
    culprits = named(columns, names)
    by = f"{how}{listed(culprits)}" if culprits else "a combination of many features"
    error = SeparationError(
        f"the classes are separated by {by}: the cost keeps falling as the weights grow, "
        "so there is no optimum",
        "Fit with a penalty (l2 > 0)"
        + (", or drop or merge what gives the label away" if culprits else ""),
    )
    error.columns = culprits
    return error


def check_single_features(samples: Samples, names: Names) -> None:
    """Raise if a threshold on any one feature has each class on its own side."""

    def ranges(X: Array, Y: Array, _: int) -> list[Array]:
        return [
            extreme
            for part in (X.compress(Y <= 0, axis=1), X.compress(Y > 0, axis=1))
            for extreme in (-part.min(axis=1, initial=np.inf), part.max(axis=1, initial=-np.inf))
        ]

    extremes = np.full((4, samples.n), -np.inf)
    for block in samples.map(ranges):
        np.maximum(extremes, block, out=extremes)
    low0, high0, low1, high1 = extremes * [[-1], [1], [-1], [1]]
    splits = ((high0 <= low1) & (low0 < high1)) | ((high1 <= low0) & (low1 < high0))
    if len(columns := np.flatnonzero(splits).tolist()):
        raise separated(columns, names, "each of " if len(columns) > 1 else "")


def check_combinations(samples: Samples, theta: Array, R: Array, names: Names) -> None:
    """Raise if any direction separates the classes. θ is a guess at one; R the `design_factor`."""
    X, Y = _nearest(samples, theta)
    v = _direction(samples, X, Y, R, np.arange(samples.n))
    if v is None:
        return
    # v may lean on every feature. Keep the shortest list of the weightiest that still separates.
    ranked = np.argsort(-np.abs(v), kind="stable")[: np.count_nonzero(np.abs(v) > CLEARANCE)]
    enough, too_few = len(ranked), 1
    while enough - too_few > 1 and too_few < MAX_NAMED:
        count = min((enough + too_few) // 2, MAX_NAMED)
        if _direction(samples, X, Y, R, ranked[:count]) is None:
            too_few = count
        else:
            enough = count
    everything = enough == samples.n > MAX_NAMED
    raise separated([] if everything else sorted(ranked[:enough]), names)


def _nearest(samples: Samples, theta: Array) -> tuple[Array, Array]:
    """The samples nearest to θ's boundary, which are the likeliest to block a direction."""
    count = 3 * (samples.n + 1)
    X, Y = np.empty((samples.n, 0)), np.empty(0)
    for chunk in samples.chunks():
        X, Y = joined([(X, Y), chunk])
        keep = _smallest(np.abs(logits(theta, X)), count)
        X, Y = X[:, keep], Y[keep]
    return X, Y


def _smallest(values: Array, count: int) -> np.ndarray:
    return np.argpartition(values, min(count, len(values)) - 1)[:count]


def _direction(samples: Samples, X: Array, Y: Array, R: Array, used: np.ndarray) -> Array | None:
    """The weights of a separating direction among the features `used`, if there is one.

    Maximise Σaᵢ·v with aᵢ·v ≥ 0 and |v| ≤ 1. Only X and Y constrain the linear program at first;
    the samples that its answer puts on the wrong side are added until there are none.
    """
    from scipy.optimize import linprog

    W = _whitening(R[:, np.append(0, used + 1)])

    def rows(X: Array, Y: Array) -> Array:
        A: Array = unit_rows(X[used]) @ W
        A *= (np.where(Y > 0, 1, -1) / np.linalg.norm(A, axis=1))[:, np.newaxis]
        return A

    def worst(X: Array, Y: Array, _: int) -> tuple[Array, Array]:
        """The samples that are furthest on the wrong side, and the one furthest on the right."""
        margin = (2 * Y - 1) * logits(theta, X) / lengths(X[used])
        keep = np.append(_smallest(margin, 3 * len(W)), margin.argmax())
        return X[:, keep], Y[keep]

    A, theta = rows(X, Y), np.zeros(samples.n + 1)
    (total,) = samples.sum(lambda X, Y: (rows(X, Y).sum(axis=0),))
    while True:
        tight = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
        answer = linprog(-total, -A, np.zeros(len(A)), bounds=(-1, 1), options=tight)  # type: ignore[call-overload]
        if answer.x is None:
            raise NoFitError(
                "the classes are so nearly separated that the test for it is inconclusive",
                "Fit with a penalty (l2 > 0)",
            )
        v = answer.x
        theta[np.append(-1, used)] = W @ v
        if not v.any():
            return None
        candidates = rows(*joined(list(samples.map(worst))))
        margin = candidates @ v
        if margin.max() <= CLEARANCE:
            return None
        wrong = np.flatnonzero(margin < min(-OVERLAP, 2 * (A @ v).min()))
        if not len(wrong):
            weights: Array = theta[:-1] / np.abs(theta[:-1]).max()
            return weights
        A = np.vstack([A, candidates[wrong[_smallest(margin[wrong], 3 * len(W))]]])


def _whitening(R: Array) -> Array:
    """Stretch the directions in which nearly collinear features differ, lest they be overlooked."""
    norms = np.linalg.norm(R, axis=0)
    _, singular, Vt = np.linalg.svd(R / norms, full_matrices=False)
    if singular[-1] > 1e-3:
        return np.eye(len(norms))
    W: Array = (Vt / norms).T / singular
    return W
