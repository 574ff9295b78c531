"""The total cross-entropy of many samples, as minus the logarithm of their likelihood.

A logarithm for each sample would take most of a pass over the data. But the slopes A − Y are needed
anyway, and 1 − |A − Y| is the probability of a sample's own class. So multiply those, and take one
logarithm for each group.
"""

import numpy as np

from logitproof._types import Array
from logitproof.manual.cross_entropy import loss, loss_and_slope, slope

MIN_SAMPLES = 1000  # With fewer, the extra calls of NumPy take longer than the logarithms.
GROUP = 40
# Each probability is off by about 1e-16. That costs the total no more than two digits, unless a
# probability is below this, or the mean loss is. Those are left to the loss itself.
SMALL = 0.01


def total_and_slope(Z: Array, Y: Array) -> tuple[float, Array]:
    """The sum of the samples' losses, and each one's slope."""
    if len(Z) < MIN_SAMPLES:
        losses, dZ = loss_and_slope(Z, Y)
        return losses.sum(), dZ
    dZ = slope(Z, Y)
    likely = 1.0 - np.abs(dZ)
    unlikely = np.flatnonzero(likely < SMALL)
    likely[unlikely] = 1.0
    spare = len(Z) % GROUP
    products = np.append(likely[:spare], likely[spare:].reshape(GROUP, -1).prod(axis=0))
    total = -np.log(products).sum()
    if len(unlikely):
        total += loss(Z[unlikely], Y[unlikely]).sum()
    return (total if total > SMALL * len(Z) else loss(Z, Y).sum()), dZ
