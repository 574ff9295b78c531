"""Find where a training loop keeps its parameters, so that it can be started from chosen ones."""

import ast
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._types import Array
from ..bind import loops, syntax
from ..bind.layouts import Layout
from ..bind.names import COST, GRADIENT, Role, roles_of, roles_of_updated, suggests
from ..models.cases import Case, gentle
from .values import Leaves, Path, changes, name_in, overwrite

WEIGHTS, BIAS = ("<weights>",), ("<bias>",)


class NoParameters(Exception):
    """The loop did not run, or holds nothing that could be the weights."""


@dataclass
class LoopState:
    """The paths of a loop's variables."""

    weights: list[Path]  # One array, or a variable for each number.
    bias: list[Path]
    rate: list[Path]
    whole: bool = False  # Whether the code's own start was still whole numbers after a pass.
    start: int = 0  # Where the latest weights begin, in a list that keeps all of them.

    def set(self, variables: dict[str, Any], theta: Array, b: Any, rate: float) -> None:
        """Write parameters into those of the variables that exist so far."""
        parts = [*theta.reshape(len(self.weights), -1), *[np.ravel(b)] * len(self.bias)]
        paths = self.weights + self.bias + self.rate
        for path, numbers in zip(paths, [*parts, np.array(rate)], strict=False):
            with suppress(LookupError, ValueError, TypeError):
                overwrite(variables, path, numbers)

    def read(self, seen: Leaves) -> Leaves:
        places = {WEIGHTS: self.weights, BIAS: self.bias}
        found = {key: [seen[path] for path in paths] for key, paths in places.items() if paths}
        return {key: np.hstack(arrays)[self.start :] for key, arrays in found.items()}


def reshaped(layout: Layout, outputs: Leaves) -> Path:
    """The parameter, if any, that a pass of the loop has turned into an array of another size."""
    sizes = {WEIGHTS: layout.theta(gentle(layout.size)[0]).size, BIAS: layout.k}
    return next((p for p in sizes if p in outputs and outputs[p].size != sizes[p]), ())


def find_state(
    case: Case, layout: Layout, before: Leaves, after: Leaves, loop: syntax.LoopNode, used: set[str]
) -> LoopState:
    """The parameters are what a pass changes, or what is named so. `used` are the names in it."""
    changed, moved = changes(before, after), loops.updates(loop)
    taken: list[Path] = [(name,) for name in syntax.stored(getattr(loop, "target", ast.Pass()))]

    def candidates(role: Role, size: int) -> list[Path]:
        ranks = {}
        for path in after:
            name = name_in(path)
            roles = roles_of_updated(name) if name in moved else roles_of(name)
            known = before.get(path, after[path] if name in moved else None)
            if known is None or known.size != size or any(path[: len(p)] == p for p in taken):
                continue
            named = role in roles and (role is Role.W or isinstance(path[-1], str))
            named &= path in changed or not used.isdisjoint(path[1:] or path)
            other = roles - {Role.W, Role.W2, Role.PARAMETERS, Role.SWAPPED, Role.SETTINGS}
            spoken_for = suggests(f"{COST}|{GRADIENT}", name) or (other and len(name) > 1)
            moves = path in changed and bool(np.any(after[path] != np.round(after[path])))
            if named or (moves and not spoken_for and role is not Role.RATE):
                ranks[path] = (moves or (named and name in moved), named, moves, name in moved)
        return sorted(ranks, key=ranks.__getitem__, reverse=True)

    size, separate = layout.theta(case).size, layout.intercept == "separate"
    singles = sorted((path for path in candidates(Role.W, 1) if path in changed), key=str)
    named_bias = [p for p in candidates(Role.B, layout.k) if Role.B in roles_of(name_in(p))][:1]
    taken += named_bias
    weights = candidates(Role.W, size)[:1]
    if named_bias and weights and not separate:
        raise NoParameters
    weights = weights or [path for path in singles if not (separate and path in named_bias)]
    taken += weights
    bias = (named_bias or candidates(Role.B, layout.k)[:1]) if separate else []
    if sum(before.get(path, after[path]).size for path in weights) != size or separate > len(bias):
        raise NoParameters
    taken += bias
    whole = all(np.all(after[path] == np.round(after[path])) for path in weights)
    appended = f"{name_in(weights[0])}.append(" in ast.unparse(loop)
    rate = candidates(Role.RATE, 1)[:1]
    return LoopState(weights, bias, rate, whole, -size if appended else 0)
