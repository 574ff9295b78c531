"""Call a function in one particular way, and collect the numbers that come out."""

import copy
import random
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from types import GeneratorType
from typing import Any

import numpy as np

from ..bind import syntax
from ..bind.layouts import SETTINGS, Layout
from ..bind.names import Role, roles_of
from ..bind.roles import BUNDLES, DATASETS, FORWARD, LABELLED, Roles
from ..bind.subjects import Slot, Subject
from ..models.cases import Case
from ..run.outdated import USES
from ..run.source import Use
from .loop_state import LoopState, NoParameters, find_state
from .tracer import Loop, Tracer, Watcher
from .values import UNSET, Leaves, changes, leaves

RESULT = "<result>"


@dataclass(eq=False)
class Probe:
    """A function, the role of each of its inputs, and their layout; and perhaps one of its loops.

    With a loop, the function's weights are set to the case's on the way there, and one pass is
    made. So a gradient that exists only inside `fit` can be read too.
    """

    subject: Subject
    roles: Roles
    layout: Layout
    loop: Loop | None = None
    state: LoopState | None = None
    holds_weights: bool = False  # Whether every update is undone at once.
    watch: Watcher | None = None
    overrides: dict[Slot, Any] = field(default_factory=dict)  # In place of their roles' values.

    def __post_init__(self) -> None:
        pairs = zip(self.subject.slots, self.roles, strict=True)
        self.bound = {slot: role for slot, role in pairs if role is not Role.KEEP}
        self.has_labels = not LABELLED.isdisjoint(self.roles)
        self.has_features = not {Role.X, Role.CACHE, *DATASETS}.isdisjoint(self.roles)
        self.tracer = Tracer()  # These three are from the latest call.
        self.given: dict[Slot, Any] = {}
        self.outdated: list[Use] = []

    def has(self, role: Role) -> bool:
        """Whether the code is given this, as an input, a setting or a variable of its loop."""
        settings = self.subject.keys if Role.SETTINGS in self.roles and role in SETTINGS else ()
        in_loop = self.state and {Role.B: self.state.bias, Role.RATE: self.state.rate}.get(role)
        return bool(role in self.roles or in_loop or any(role in roles_of(k) for k in settings))

    @property
    def guesses(self) -> list[Slot]:
        """The inputs whose roles neither their names nor the program's own calls suggest."""
        return [slot for slot, role in self.bound.items() if role not in self.subject.hints(slot)]

    @property
    def is_plain(self) -> bool:
        """Whether no input's role is a guess."""
        return not self.guesses

    @property
    def effective_layout(self) -> Layout:
        """Its layout, less the shape of w where no input has that shape."""
        shaped = self.layout.k > 1 or not {Role.W, *BUNDLES, *FORWARD}.isdisjoint(self.roles)
        return self.layout if shaped or self.layout.w == "scalar" else replace(self.layout, w="")

    def relaid(self, **choices: Any) -> Probe:
        """The same call with other choices of layout."""
        return replace(self, layout=replace(self.layout, **choices))

    def inputs(self, case: Case, j: int = 0) -> dict[Slot, Any]:
        """A fresh value for each slot, but for arguments that keep their defaults."""
        special: dict[Role, Any] = {Role.INDEX: j, Role.STEPS: 1000 if self.loop else 1}
        special |= {Role.W: case.w[0].copy()} if Role.W2 in self.roles else {}
        if Role.X2 in self.roles:
            special[Role.X] = self.layout.value(Role.X2, replace(case, X=case.X[:1]))
        values = {
            slot: special[role] if role in special else self.layout.value(role, case, self.subject)
            for slot, role in self.bound.items()
        }
        kept = [s for s in self.subject.slots if s.place != "argument" or s.is_passed]
        kept = [slot for slot in kept if slot not in values]
        copies = [slot.value for slot in kept]
        if not all(isinstance(value, float | int | None) for value in copies):
            with suppress(Exception):  # Together, since one may hold another.
                copies = copy.deepcopy(copies, {id(UNSET): UNSET})
        return values | dict(zip(kept, copies, strict=True)) | self.overrides

    def __call__(self, case: Case, seed: int = 0) -> Leaves:
        """What the function returns and what it changes. Results per sample are averaged."""
        if not self.layout.per_sample:
            return self._run(case, seed)
        runs = [self._run(case.samples([i]), seed) for i in range(case.m)]
        return _joined(runs, partial(np.mean, axis=0) if self.has_labels else np.concatenate)

    def _run(self, case: Case, seed: int) -> Leaves:
        if self.loop:
            before, after = self.passes(case, 1, seed)
            changed = changes(before, after)
            for path, array in list(changed.items()):
                kept_size = path in before and array.size == before[path].size > 1
                if kept_size and (moved := array[array != before[path]]).size == 1:  # costs[i] = J
                    changed[*path, 0] = moved
            assert self.state is not None
            return changed | self.state.read(after)
        if Role.INDEX in self.roles:
            runs = [self.whole(case, seed, j) for j in range(self.layout.theta(case).size)]
            return _joined(runs, np.concatenate)
        return self.whole(case, seed)

    def whole(self, case: Case, seed: int = 0, j: int = 0, tracer: Tracer | None = None) -> Leaves:
        """Run the function to its end."""
        self.tracer = tracer or Tracer(self.watch)
        with self._installed(self.inputs(case, j), seed) as (call, variables):
            before = dict(leaves(variables()))
            with self.tracer:
                result = call()
            return dict(leaves(result, (RESULT,))) | changes(before, dict(leaves(variables())))

    def passes(self, case: Case, count: int, seed: int = 0) -> list[Leaves]:
        """The loop's variables as it starts, and after each pass that it makes, up to `count`."""
        assert self.loop is not None
        if self.state is None:
            start = case.at(0 * case.theta)
            before, after = self._passes(start, 1, seed)
            helpers = (function.__code__.co_names for function in self.subject.reach[1:])
            used = syntax.words(self.loop.node).union(*helpers)
            self.state = find_state(case, self.layout, before, after, self.loop.node, used)
            rates = [slot.name for slot, role in self.bound.items() if role is Role.RATE]
            self.state.rate = [path for path in self.state.rate if not rates or path[-1] in rates]
        return self._passes(case, count, seed)

    def _passes(self, case: Case, count: int, seed: int) -> list[Leaves]:
        seen: list[Leaves] = []
        theta = self.layout.theta(case).ravel()

        def visit(variables: dict[str, Any], begun: bool) -> None:
            if self.state and (not seen or self.holds_weights):
                self.state.set(variables, theta, case.b, self.subject.rate)
            if begun:
                seen.append(dict(leaves(variables)))

        shared = self.subject.shared
        self.tracer = Tracer(self.watch, self.loop, visit, shared, count, self.holds_weights)
        with self._installed(self.inputs(case), seed) as (call, _), self.tracer:
            call()
        if len(seen) < 2:
            raise NoParameters
        return seen[: count + 1]

    @contextmanager
    def _installed(
        self, values: dict[Slot, Any], seed: int
    ) -> Iterator[tuple[Callable[[], Any], Callable[[], dict[str, Any]]]]:
        """Put the values in place. Yields the call, and a function that gives its variables."""
        subject, self.given = self.subject, values
        if subject.is_random:
            random.seed(seed)
            np.random.seed(seed)  # noqa: NPY002, since it is the learner's generator.
        arguments = {slot.name: value for slot, value in values.items() if slot.place == "argument"}
        this = [] if subject.instance is None else [copy.copy(subject.instance)]
        attributes = getattr(this[0], "__dict__", {}) if this else {}
        attributes |= {slot.name: value for slot, value in values.items() if slot.place == "self"}
        scopes = {id(function.__globals__): function.__globals__ for function in subject.reach}
        shared = [(s, name) for s in scopes.values() for name in subject.shared if name in s]

        def call() -> Any:
            code = subject.function.__code__
            count = 0 if isinstance(subject.target, partial) else code.co_argcount
            names = code.co_varnames[len(this) : count]
            leading = [arguments[name] for name in takewhile(arguments.__contains__, names)]
            keywords = {name: arguments[name] for name in arguments.keys() - names[: len(leading)]}
            result = subject.target(*this, *leading, **keywords)
            return list(result) if self.loop and isinstance(result, GeneratorType) else result

        def variables() -> dict[str, Any]:
            own = {name: attributes[name] for name in attributes if name in subject.words}
            return {name: scope[name] for scope, name in shared} | arguments | {"self": own}

        with ExitStack() as stack:
            for scope, name in shared:
                stack.callback(scope.__setitem__, name, scope[name])
                scope[name] = values.get(Slot(name, "global"), scope[name])
            USES.clear()
            yield call, variables
            self.outdated = USES.copy()


def _joined(runs: list[Leaves], join: Callable[[list[Any]], Any]) -> Leaves:
    common = [path for path in runs[0] if all(path in run for run in runs)]
    return {path: join([run[path] for run in runs]) for path in common}
