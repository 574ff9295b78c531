"""How far the values of f stray from a smooth curve: rounding, quantisation, a solver's residue."""

import math

import numpy as np

from ._line import SIGMAS, Line

# Uneven, so that they cannot fall in step with the grid of the floating-point numbers.
_POINTS = (1.0, 1.1173, 1.2591, 1.3679, 1.5137, 1.6211, 1.7549, 1.8863, 1.9931)
_RESIDUAL = np.linalg.svd(np.vander(_POINTS, 4))[0][:, 4:].T  # A basis of what no cubic can fit.
_ZOOMS = 10


def scatter(line: Line, step: float) -> float:
    """The standard deviation of f about a cubic, on nine points from `step` to twice that.

    The idea is that of Moré and Wild's "Estimating computational noise".
    """
    residual = _RESIDUAL @ [line(step * point) - line(step) for point in _POINTS]
    deviation = math.hypot(*residual) / math.sqrt(len(residual))
    return deviation if math.isfinite(deviation) else 0.0


def jump(line: Line, step: float, reach: float, noise: float) -> float:
    """The height of a jump in f between `step` and `reach` from x0, or 0 if there is none.

    Rounding to float32 inside f makes a staircase. Steps that stay on one tread see no noise,
    and the wrong slope. So zoom in on the sharpest bend that the curvature at `step` does not
    explain. Halving the interval quarters a smooth bend, halves a kink, and leaves a jump whole.
    """

    def bend(centre: float, half: float) -> float:
        left, middle, right = (line((centre + side) * reach) for side in (-half, 0, half))
        size = abs(left - 2 * middle + right - line.bend(step) * (half * reach / step) ** 2)
        return size if math.isfinite(size) else 0.0

    centre, bends = 0.0, []
    for zoom in range(1, _ZOOMS + 1):
        half = 0.5**zoom
        size, centre = max((bend(t, half), t) for t in (centre - half, centre, centre + half))
        if size <= SIGMAS * line.noise_at(centre * reach, noise):
            return 0.0
        bends.append(size)
    return bends[-1] if bends[-1] > bends[-5] / 3 else 0.0
