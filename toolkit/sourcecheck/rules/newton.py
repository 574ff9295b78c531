"""Judge the Hessian of an update that solves a system, and rests at the optimum."""

import numpy as np

from ..._types import Array
from ...manual import gradient, hessian
from ..bind.names import Role
from ..models.cases import SIZES, Case, gentle, wide
from .reading import Reading

SOLVES = r"solve|p?inv|inverse|lstsq"
TOLERANCE = 0.02  # A small ridge may leave out the intercept.


def newton_mistake(update: Reading) -> str | None:
    """The step must be a multiple of H⁻¹g. H may be damped, or fixed at its bound where θ = 0."""
    layout, batches = update.probe.layout, (gentle(update.size), wide(update.size))
    is_whole = layout.k == 1 and layout.intercept != "separate" and not layout.per_sample
    if not (is_whole and update.subject.uses(SOLVES)):
        return None
    small, large = map(update.table, batches)
    if small is None or large is None:
        return None
    few, many = _multiples(small, batches[0], at=1), _multiples(large, batches[1], at=1)
    if many is None:
        return "wrong-hessian" if _multiples(large, batches[1], at=0) is None else None
    if few is None or update.probe.has(Role.RATE):
        return None
    ratios = SIZES[0] / SIZES[1], SIZES[1] / SIZES[0]
    return "hessian-scale" if any(np.allclose(many / few, x, TOLERANCE) for x in ratios) else None


def _multiples(steps: Array, cases: tuple[Case, ...], at: float) -> Array | None:
    """Each case's a in (H + cI)·step = a·g, with one c, if there are such. H is taken at at·θ."""
    H = np.array([hessian(at * case.w, at * case.b, case.X, case.Y) for case in cases])
    g = np.array([np.append(*gradient(case.w, case.b, case.X, case.Y)) for case in cases])
    wanted = np.matvec(H, steps).ravel()
    each = (np.eye(len(cases))[:, :, None] * g).reshape(len(cases), -1)
    terms = np.vstack([each, -steps.ravel()]).T
    solution = np.linalg.lstsq(terms, wanted)[0]
    rest = np.linalg.norm(terms @ solution - wanted)
    return solution[:-1] if rest <= TOLERANCE * np.linalg.norm(wanted) else None
