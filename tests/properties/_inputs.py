"""What several claims share about their inputs."""

import numpy as np
from hypothesis import strategies as st

seeds = st.integers(0, 2**32 - 1)

# Above this many features a claim uses Hessian-vector products in place of the Hessian.
DENSE = 200


def whole(case):
    """All of a real data set."""
    return case


def excerpt(case):
    """Evenly spaced samples of a real data set, for a claim that works one number at a time."""
    count = np.clip(30_000 // (case.n + 1), 2, 500)
    return case.samples(slice(None, None, -(-case.m // count)))
