"""Hold your own logistic regression to the reference: `pytest examples/property_test.py`."""

import numpy as np
from scipy.special import expit

from logitproof import assert_matches_reference


def cost(w, b, X, Y):
    Z = w @ X + b
    return np.mean(np.logaddexp(0, Z) - Y * Z)


def gradient(w, b, X, Y):
    dZ = expit(w @ X + b) - Y
    return X @ dZ / len(Y), dZ.mean()


def test_matches_reference():
    assert_matches_reference(cost, gradient)


if __name__ == "__main__":
    test_matches_reference()
    print("The cost and gradient match the reference.")
