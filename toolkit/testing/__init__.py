"""Test any logistic regression the way this one is tested.

    Case, REGIMES              one input, and the awkward kinds of input
    cases                      a Hypothesis strategy that draws them
    bounds                     how far rounding alone can move each result
    exact                      mpmath's answers
    assert_within              compare two results against a bound
    assert_matches_reference   all of the above in one call
    mistakes                   the table of known mistakes
    vectors                    test vectors for a port to another language

Each name is imported on first use, so that reading the table does not load Hypothesis.
"""

from typing import TYPE_CHECKING

from logitproof import _lazy

if TYPE_CHECKING:
    from ._case import REGIMES, Case
    from ._compare import assert_at_most, assert_within
    from ._reference import assert_matches_reference
    from .strategies import cases

__all__ = [
    "REGIMES",
    "Case",
    "assert_at_most",
    "assert_matches_reference",
    "assert_within",
    "cases",
]

__getattr__ = _lazy.exports(
    __name__,
    {
        "_case": ["REGIMES", "Case"],
        "_compare": ["assert_at_most", "assert_within"],
        "_reference": ["assert_matches_reference"],
        "bounds": [],
        "exact": [],
        "mistakes": [],
        "strategies": ["cases"],
        "vectors": [],
    },
)
