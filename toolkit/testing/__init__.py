"""Test any logistic regression the way this one is tested.

    Case, SoftmaxCase          one input
    REGIMES, Storage           the awkward kinds of input, and the ways to pass one
    cases, softmax_cases       Hypothesis strategies that draw small, awkward cases
    typical_case               an ordinary case of any size
    smallest                   shrink a case on which a test fails
    bounds                     how far rounding alone can move each result
    exact                      mpmath's answers
    assert_within              compare two results against a bound
    assert_matches_reference   all of the above in one call
    mistakes                   the table of known mistakes
    vectors                    test vectors for a port to another language

What needs Hypothesis is imported on first use, so that reading the table does not load it.
"""

from typing import TYPE_CHECKING

from logitproof import _lazy

from ._case import REGIMES, Case, SoftmaxCase
from ._compare import assert_at_most, assert_within
from ._shrink import smallest
from ._storage import Storage
from ._typical import typical_case

if TYPE_CHECKING:
    from ._reference import assert_matches_reference
    from .strategies import cases, softmax_cases

__all__ = [
    "REGIMES",
    "Case",
    "SoftmaxCase",
    "Storage",
    "assert_at_most",
    "assert_matches_reference",
    "assert_within",
    "cases",
    "smallest",
    "softmax_cases",
    "typical_case",
]

__getattr__ = _lazy.exports(
    __name__, {"_reference": ["assert_matches_reference"], "strategies": ["cases", "softmax_cases"]}
)
