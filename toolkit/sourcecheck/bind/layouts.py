"""The ways of laying out a case, as data. Each choice has a price: the rarer, the dearer."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from ..._types import Array
from ...manual.cross_entropy import sigmoid
from ..models.cases import Case, Size
from ..models.quantities import right
from ..run.imports import Nothing, resolve
from .names import Role, roles_of
from .subjects import Subject

SHAPES = {"flat": (-1,), "column": (-1, 1), "row": (1, -1), "scalar": ()}
VECTORS = ["flat", "column", "row"]
CLASSES = 4
Shapes = dict[tuple[str, str, str], float]  # By the samples, the shape of w and the shape of y.
type Layouts = list[tuple[float, Layout]]

# Courses teach those that cost less than USUAL.
USUAL, ODD = 0.5, 1.2
BATCHES: Shapes = {
    **dict.fromkeys(product(["rows", "columns"], VECTORS, VECTORS), ODD),
    ("rows", "flat", "flat"): 0.0,
    ("rows", "column", "column"): 0.2,
    ("columns", "column", "row"): 0.3,
    ("columns", "flat", "flat"): 0.4,
    ("rows", "flat", "column"): 0.7,
    ("rows", "row", "column"): 0.7,
    ("rows", "column", "flat"): 0.7,
    ("columns", "row", "row"): 0.7,
}
# Many mistakes vanish with one sample or one feature, so these are tried last.
ONE_SAMPLE: Shapes = {
    ("one by one", "flat", "scalar"): 0.0,
    ("one by one", "scalar", "scalar"): 0.6,
    ("one by one", "row", "scalar"): 0.7,
    ("one by one", "column", "scalar"): 0.7,
}
SETS_OF_ONE: Shapes = {  # For stochastic steps, which over several samples depend on their order.
    ("one row", "flat", "flat"): 0.2,
    ("one row", "column", "column"): 0.4,
    ("one column", "column", "row"): 0.6,
    ("one row of one", "scalar", "flat"): 0.6,
}
SEVERAL = {"one row": "rows", "one column": "columns", "one row of one": "one feature"}
ONE_FEATURE: Shapes = {
    ("one feature", "scalar", "flat"): 0.1,
    ("one feature", "flat", "flat"): 0.2,
    ("one feature", "column", "flat"): 0.5,
}
# For a softmax, each class's weights are a column or a row, and y is a table if it is one-hot.
SOFTMAX: Shapes = {
    **dict.fromkeys(product(["rows"], ["column", "row"], ["flat", "one-hot"]), 0.0),
    **dict.fromkeys(product(["columns"], ["row", "column"], ["one-hot", "flat"]), 0.3),
    **dict.fromkeys(product(["rows", "columns"], ["column", "row"], ["column"]), 0.6),
    **dict.fromkeys(product(["one row"], ["column", "row"], ["flat", "one-hot"]), 0.8),
    **dict.fromkeys(product(["one by one"], ["row", "column"], ["scalar", "one-hot"]), 0.9),
}
# Where θ holds the intercept. With "ones", X has the matching column; without, the function copes.
INTERCEPTS = {"ones first": 0.0, "first": 0.3, "last": 0.6, "ones last": 0.9}
CONTAINERS = {"torch": -1.0, "jax": -1.0, "array": 0.0, "matrix": 0.4, "pandas": 0.4, "list": 0.6}
CONTAINERS |= {"sparse": 0.5, "pairs": 0.7}

CACHED = (Role.PROBABILITY, Role.LOGIT, Role.X, Role.W, Role.B, Role.SAMPLES)
SETTINGS = (Role.RATE, Role.L2, Role.STEPS, Role.TOLERANCE, Role.SAMPLES)
RECORDS = {Role.PARAMETERS: (Role.W, Role.B), Role.CACHE: CACHED, Role.SETTINGS: SETTINGS}
STAND_INS = {Role.SIGMOID: sigmoid, Role.UNUSED: Nothing(), Role.GENERATOR: np.random}
CONSTANTS: dict[Role, Any] = {Role.ZERO: 0.0, Role.ONE: 1, Role.TOLERANCE: 0.0, **STAND_INS}
CONSTANTS |= {Role.THRESHOLD: 0.5, Role.STEPS: 1000, Role.PENALTY: "l2"}


class Record(dict[str, Any]):
    """Values that answer to both `p["w"]` and `p.w`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class History(list[Any]):
    """Takes both `costs.append(J)` and `costs[i] = J`."""

    def __setitem__(self, _: Any, value: Any) -> None:
        self.append(value)


@dataclass(frozen=True)
class Layout:
    """How a function wants its arrays."""

    samples: str = "rows"
    w: str = "flat"
    y: str = "flat"
    intercept: str = "separate"
    labels: str = "0/1"
    container: str = "array"
    n: int = 2
    k: int = 1

    @property
    def shapes(self) -> tuple[str, str, str]:
        return self.samples, self.w, self.y

    @property
    def size(self) -> Size:
        return self.n, self.k

    @property
    def per_sample(self) -> bool:
        return self.samples in ("one by one", "one row", "one column", "one row of one")

    @property
    def is_general(self) -> bool:
        """Whether it has several samples, and the usual number of features."""
        return self.n == 2 and not self.per_sample

    @property
    def is_sparse_sample(self) -> bool:
        return self.samples == "one by one" and self.container == "pairs"

    def value(self, role: Role, case: Case, subject: Subject | None = None) -> Any:
        """A fresh value for one of a function's inputs."""
        match role:
            case Role.X:
                return self._contain(self._features(case), role)
            case Role.X2:
                return self._contain(case.X[-1].reshape(SHAPES[self.y]), role)
            case Role.Y:
                return self._contain(self._labels(case), role)
            case Role.W:
                return self._contain(self.theta(case), role)
            case Role.B if self.k > 1:
                return self._contain(case.b[:, None] if "column" in self.samples else case.b, role)
            case Role.PROBABILITY | Role.LOGIT:
                values = case.Z if role is Role.LOGIT else right(case)["probability"]
                return self._contain(self._for_each_sample(values), role)
            case Role.CLASS_LIST:
                return np.arange(max(self.k, 2))
            case Role.SWAPPED:
                return self.value(Role.B, case), self.value(Role.W, case)
            case Role.PAIRS:
                X = self._contain(self._features(case), role)
                return list(zip(X, self._labels(case).tolist(), strict=True))
            case Role.LOADER:
                return [(self.value(Role.X, case), self.value(Role.Y, case))]
            case Role.TABLE if subject:
                return self._table(case, subject)
            case Role.PARAMETERS | Role.CACHE | Role.SETTINGS if subject:
                return self._record(role, case, subject)
            case Role.RATE if subject:
                return subject.rate
            case Role.W2:
                return case.w[-1].copy()
            case Role.ROWS:
                return np.arange(case.m)
            case Role.HISTORY:
                return History()
        features = len(case.w) + self.intercept.startswith("ones")
        sizes = {Role.SAMPLES: case.m, Role.FEATURES: features, Role.CLASSES: max(self.k, 2)}
        return {Role.B: case.b, Role.L2: case.l2, **sizes, **CONSTANTS}[role]

    def theta(self, case: Case) -> Array:
        """The weights, with the intercept where it belongs."""
        parts = [case.w] if self.intercept == "separate" else [case.w, np.array([case.b])]
        theta = np.concatenate(parts[::-1] if self.intercept.endswith("first") else parts)
        if self.k > 1:
            return theta.T if self.w == "row" else theta
        return theta.reshape(SHAPES[self.w])

    def _features(self, case: Case) -> Array:
        X = case.X
        if self.intercept.startswith("ones"):
            ones = np.ones((1, case.m))
            X = np.concatenate([ones, X] if self.intercept == "ones first" else [X, ones])
        if self.samples in ("one by one", "one feature", "one row of one"):
            return X.reshape(() if self.w == self.y == "scalar" else -1)
        return X if "column" in self.samples else X.T

    def _labels(self, case: Case) -> Array:
        if self.y == "one-hot":
            return self._for_each_sample(np.eye(self.k)[:, case.Y.astype(int)])
        kind = int if self.labels == "integer 0/1" or self.k > 1 else float
        Y = 2 * case.Y - 1 if self.labels == "±1" else case.Y.astype(kind)
        return (Y + (self.labels == "from 1")).reshape(SHAPES[self.y])

    def _for_each_sample(self, values: Array) -> Array:
        """Logits or probabilities, in the shape that the features and the weights would give."""
        if self.k == 1:
            shape = "row" if "column" in self.samples and self.w != "flat" else self.w
            shape = "flat" if shape == "scalar" else shape
            return values.reshape(SHAPES["scalar" if self.y == "scalar" else shape])
        table = values.reshape(self.k, -1)
        return {"columns": table, "one by one": table.ravel()}.get(self.samples, table.T)

    def _record(self, role: Role, case: Case, subject: Subject) -> Any:
        """A dict of several things, under the keys that the function uses for them."""
        keys = {key: r for key in subject.keys for r in RECORDS[role][::-1] if r in roles_of(key)}
        if role is Role.PARAMETERS and Role.B not in keys.values():
            return self.value(Role.W, case), self.value(Role.B, case)
        off = dict.fromkeys(subject.keys if role is Role.SETTINGS else (), 0)
        return Record(off | {key: self.value(r, case, subject) for key, r in keys.items()})

    def _table(self, case: Case, subject: Subject) -> Any:
        """Features with the label last. A data frame's columns have the names asked for."""
        X, Y = self._features(case), self._labels(case)
        table = self._contain(np.append(X, Y) if self.y == "scalar" else np.c_[X, Y], Role.X)
        if hasattr(table, "columns"):
            labels = [key for key in sorted(subject.keys - {"T"}) if roles_of(key) == {Role.Y}]
            indices = (node.slice for node in subject.nodes if isinstance(node, ast.Subscript))
            keys = (getattr(part, "value", None) for index in indices for part in ast.walk(index))
            names = [k for k in dict.fromkeys(keys) if type(k) is str and k not in labels] + labels
            table.columns = [*range(table.shape[1]), *names][-table.shape[1] :]
        return table

    def _contain(self, array: Array, role: Role) -> Any:
        """A copy, in the layout's container. The code may write to it, and cases are shared."""
        array = array.copy()
        match self.container:
            case "torch":
                return resolve("torch").tensor(array.tolist())
            case "jax":
                return resolve("jax.numpy").asarray(array)
            case "pairs" if array.ndim == 1 and role is Role.X:  # A sparse sample.
                return list(enumerate(array.tolist()))
            case "list":
                return array.tolist()
            case "matrix" if array.ndim == 2:
                return array.view(np.matrix)
            case "sparse" if array.ndim == 2 and role is Role.X:
                return resolve("scipy.sparse").csr_matrix(array)
            case "pandas" if array.ndim and role in (Role.X, Role.Y):
                return resolve("pandas.Series" if array.ndim == 1 else "pandas.DataFrame")(array)
        return array if array.ndim else array[()]


def shape_of(vector: Array) -> str:
    return "flat" if vector.ndim == 1 else "row" if len(vector) == 1 else "column"


_layout = cache(Layout)


def layouts(shapes: Shapes, sizes: Iterable[Size], containers: Iterable[str]) -> Layouts:
    """Every combination, cheapest first."""
    found = []
    intercepts = {"separate": -0.01} | INTERCEPTS
    for shape, intercept, container, (n, k) in product(shapes, intercepts, containers, sizes):
        one_weight, one_feature = shape[1] == "scalar", shape[0] == "one feature"
        if intercept == "separate" or not (one_weight or (one_feature and "ones" in intercept)):
            n = 1 if one_weight or one_feature else n
            price = shapes[shape] + intercepts[intercept] + CONTAINERS[container]
            found.append((price, _layout(*shape, intercept, "0/1", container, n, k)))
    return sorted(found, key=lambda pair: pair[0])
