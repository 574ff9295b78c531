"""Decide an equality or an inequality exactly. Nothing here is numerical, and nothing is sampled.

Every formula of the chapters is a rational function of its unknowns, of exponentials and of
logarithms. Give those last two names, clear the denominators, and it is zero when a polynomial is.
Unlike `sympy.simplify`, that involves no search, and so is quick enough to run in every `verify`.
"""

import functools
import math
import operator
from collections import Counter
from typing import Any

import sympy
from sympy import Expr

_exponents: dict[Expr, Expr] = {}  # The u behind each name for eᵘ.


def holds(left: Expr, relation: str, right: Expr) -> bool:
    """Whether SymPy can show the relation for all values at which both sides are defined."""
    if any(side.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo) for side in (left, right)):
        return False
    gap = _rational(right - left if relation in ("<", r"\le") else left - right)
    return _is_zero(gap) if relation == "=" else _is_positive(gap, strictly=relation in "<>")


@functools.cache
def _rational(e: Expr) -> Expr:
    """`e` with the rules of exp and log applied, and a symbol for each that remains."""
    if e.is_Atom:
        return _exp(sympy.S.One) if e is sympy.E else e
    if isinstance(e, sympy.exp):
        return _exp(_rational(e.exp))
    if isinstance(e, sympy.log):
        return _log(_rational(e.args[0]))
    if e.is_Pow and not e.exp.is_Integer:
        return _exp(_rational(e.exp) * _log(_rational(e.base)))
    return e.func(*map(_rational, e.args))


@functools.cache
def _exp(u: Expr) -> Expr:
    """eᵘ⁺ᵛ = eᵘeᵛ, and exp undoes log."""
    product = sympy.S.One
    for term, count in sympy.expand_mul(u).as_coefficients_dict().items():
        if isinstance(term, sympy.log):
            product *= term.args[0] ** count
        else:
            name = sympy.Symbol(f"exp({term})", positive=True)
            _exponents[name] = term
            product *= name**count
    return product


@functools.cache
def _log(u: Expr) -> Expr:
    """log uv = log u + log v, which SymPy allows only for factors that it knows to be positive."""
    total = sympy.expand_log(sympy.log(sympy.factor(u)), factor=True)
    logs = {sympy.log(name): _exponents[name] for name in total.free_symbols & _exponents.keys()}
    return total.xreplace(logs)


def _is_zero(e: Expr) -> bool:
    """Whether the numerator of `e` is the zero polynomial."""
    if e.is_Rational:
        return bool(e == 0)
    atoms = list(_atoms(e))
    ring, *generators = _ring(len(atoms))
    unknown = dict(zip(atoms, generators, strict=True))

    def times(top: Any, factors: Counter[Any]) -> Any:
        return math.prod(factors.elements(), start=top)

    @functools.cache
    def fraction(e: Expr) -> tuple[Any, Counter[Any]]:
        """A numerator, and a denominator kept as factors so that no gcd is ever needed."""
        if e in unknown:
            return unknown[e], Counter()
        if e.is_Rational:
            return ring(e.p), Counter([ring(e.q)] * (e.q > 1))
        if e.is_Pow:
            (top, bottom), power = fraction(e.base), abs(int(e.exp))
            if e.exp < 0:
                if not top:
                    raise ValueError("this divides by zero")
                top, bottom = times(ring.one, bottom), Counter([top])
            return top**power, Counter({factor: k * power for factor, k in bottom.items()})
        tops, bottoms = zip(*map(fraction, e.args), strict=True)
        if e.is_Mul:
            return math.prod(tops[1:], start=tops[0]), sum(bottoms, Counter())
        common = functools.reduce(operator.or_, bottoms)
        return sum(times(t, common - b) for t, b in zip(tops, bottoms, strict=True)), common

    return not fraction(e)[0]


@functools.cache
def _ring(size: int) -> Any:
    return sympy.ring(f"u:{size}", sympy.ZZ)


@functools.cache
def _atoms(e: Expr) -> frozenset[Expr]:
    """The parts of `e` that arithmetic does not take apart."""
    if e.is_Rational or e.is_Add or e.is_Mul or (e.is_Pow and e.exp.is_Integer):
        return frozenset().union(*map(_atoms, e.args))
    return frozenset([e])


def _is_positive(e: Expr, *, strictly: bool) -> bool:
    """Whether the sign of `e` shows term by term, factor by factor, or once it is factored."""

    def plainly(e: Expr) -> bool:
        return bool(e.is_positive if strictly else e.is_nonnegative)

    if (e.is_Add or e.is_Mul) and all(_is_positive(part, strictly=strictly) for part in e.args):
        return True
    return plainly(e) or plainly(sympy.factor(e))
