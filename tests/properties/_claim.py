"""A claim: one function, whose docstring is its statement, run by `pytest` and by `verify`."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass

import hypothesis
from hypothesis import HealthCheck, Phase

from logitproof.testing._compare import recording

EXAMPLES = 100


@dataclass
class Outcome:
    """What running one claim showed."""

    cases: int = 0
    worst: float | None = None  # The largest error ÷ its bound, where the claim has bounds.
    shown: str | None = None  # What the claim returned for the reader, such as a witness.
    error: Exception | None = None
    arguments: dict | None = None  # The case on which it failed.


@dataclass(frozen=True)
class Claim:
    """A statement, the function that tests it, and the strategies for that function's arguments."""

    check: Callable
    strategies: dict
    effort: float
    on_data: Callable | None

    @property
    def name(self) -> str:
        return self.check.__name__.removeprefix("test_")

    @property
    def statement(self) -> str:
        return inspect.getdoc(self.check).splitlines()[0]

    def run(self, examples: int = EXAMPLES, seed: int = 0, *, shrink: bool = True) -> Outcome:
        """Try the claim on generated cases."""

        def search(attempt):
            if not self.strategies:
                return attempt({})

            @hypothesis.seed(seed)
            @hypothesis.settings(
                max_examples=math.ceil(examples * self.effort),
                phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
                deadline=None,
                database=None,
                print_blob=False,
                report_multiple_bugs=False,
                suppress_health_check=list(HealthCheck),
            )
            @hypothesis.given(hypothesis.strategies.fixed_dictionaries(self.strategies))
            def holds(arguments):
                attempt(arguments)

            return holds()

        return self._observe(search)

    def run_on(self, cases: list, seed: int = 0) -> Outcome:
        """Try the claim on given cases, such as real data at points along a descent."""

        def each(attempt):
            for case in cases:
                known = {"case": self.on_data(case), "seed": seed}
                attempt({name: known[name] for name in self.strategies})

        return self._observe(each)

    def _observe(self, drive):
        outcome = Outcome()

        def attempt(arguments):
            outcome.cases += outcome.arguments is None  # Attempts at shrinking are not counted.
            try:
                outcome.shown = self.check(**arguments)
            except hypothesis.errors.UnsatisfiedAssumption:
                outcome.cases -= outcome.arguments is None
                raise
            except Exception:
                outcome.arguments = arguments  # Hypothesis ends on the smallest failure.
                raise

        with recording() as shares:
            try:
                drive(attempt)
            except Exception as error:
                outcome.error = error
        outcome.worst = max(filter(math.isfinite, shares), default=None)
        return outcome

    def reproduction(self, arguments: dict) -> str:
        """Python that runs the claim on one case. A seed's cases vary with what is imported."""
        module, test = self.check.__module__.rpartition(".")[2], self.check.__name__
        call = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
        return (
            f"from logitproof.properties.{module} import {test}\n"
            "from logitproof.testing import Case\n\n"
            f"{test}({call})"
        )


def claim(*, effort=1.0, on_data=None, **strategies):
    """Make a function a claim, with a Hypothesis strategy for each of its arguments.

    A claim with no strategies runs once. `effort` scales the number of cases of a slow one.
    `on_data` admits a claim of `case` and `seed` to `verify --data`: it is given the real case,
    and returns as much of it as the claim can afford.

    The test that results takes no arguments, or else the arguments of one case to run alone.
    """

    def decorate(check):
        def test(**arguments):
            __tracebackhide__ = True
            if arguments:
                check(**arguments)
                return
            outcome = test.claim.run()
            if outcome.error:
                outcome.error.add_note(test.claim.reproduction(outcome.arguments or {}))
                raise outcome.error
            if outcome.shown:
                print(outcome.shown)

        test.__name__, test.__doc__ = check.__name__, check.__doc__
        test.claim = Claim(check, strategies, effort, on_data)
        return test

    return decorate
