"""How far the values of f stray from a smooth curve: rounding, quantisation, a solver's residue."""

import numpy as np

from ._line import RATIO, SIGMAS, Line, Rung

# Uneven, so that they cannot fall in step with the grid of the floating-point numbers.
_POINTS = np.array([1.0, 1.1173, 1.2591, 1.3679, 1.5137, 1.6211, 1.7549, 1.8863, 1.9931])
_CUBICS = np.vander(_POINTS - 1.5, 4)
_RESIDUAL = np.linalg.svd(_CUBICS)[0][:, 4:].T  # An orthonormal basis of what no cubic can fit.
_ZOOMS = 10


def scatter(line: Line, step: float) -> float:
    """The standard deviation of f about a cubic, on nine points from `step` to twice that.

    The idea is that of Moré and Wild, "Estimating computational noise" (2011).
    """
    residual = _RESIDUAL @ [line(step * point) - line(step) for point in _POINTS.tolist()]
    return float(np.nan_to_num(np.hypot.reduce(residual) / np.sqrt(len(residual))))


def jump(line: Line, rung: Rung, reach: float, noise: float) -> float:
    """The height of a jump in f within `reach` of x0, or 0 if f is continuous there.

    Rounding to float32 inside f makes a staircase, and the lowest rungs, all on one tread, see
    no noise and the wrong slope. So zoom in on the sharpest bend. Each halving of the interval
    divides a smooth bend by four and a kink by two, and leaves a jump as it is.
    """

    def bend(centre: float, half: float) -> float:
        expected = rung.bend * (half / rung.step) ** 2
        size = abs(
            line((centre - half) * reach)
            - 2 * line(centre * reach)
            + line((centre + half) * reach)
            - expected * reach * reach
        )
        return size if size >= 0 else 0.0

    centre, half, bends = 0.0, 1.0, []
    for _ in range(_ZOOMS):
        half /= 2
        centre = max(centre - half, centre, centre + half, key=lambda t: bend(t, half))
        bends.append(bend(centre, half))
        if bends[-1] <= SIGMAS * noise:
            return 0.0
    return bends[-1] if bends[-1] > bends[-5] / 3 else 0.0
