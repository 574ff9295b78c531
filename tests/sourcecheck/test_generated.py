"""Generate a convention and a fault, write the code, and get both back."""

from dataclasses import dataclass
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from logitproof.sourcecheck._program import check_code

# Each fault, as a change to one line of the program below.
FAULTS = {
    None: ("", ""),
    "saturation": ("np.logaddexp(0, (1 - 2 * t) * z)", "np.log(1 + np.exp((1 - 2 * t) * z))"),
    "sign": ("r = a - t", "r = t - a"),
    "scale": ("r = a - t", "r = (a - t) / 3"),
    "broadcast": (
        "losses = np.logaddexp(0, (1 - 2 * t) * z)",
        "losses = np.logaddexp(0, np.outer(1 - 2 * t, z))",
    ),
    "missing-sigmoid": ("a = squash(z)", "a = z"),
    "double-sigmoid": ("a = squash(z)", "a = squash(squash(z))"),
    "sigmoid-formula": ("np.exp(-v)", "np.exp(v)"),
    "extra-sigmoid-derivative": ("r = a - t", "r = (a - t) * a * (1 - a)"),
    "bias-gradient": ("gb = r.sum()", "gb = r[0]"),
    "regularisation": ("gw += 2 *", "gw += 5 *"),
    "log-base": ("losses.sum()", "losses.sum() / np.log(10)"),
    "cost-formula": (
        "losses = np.logaddexp(0, (1 - 2 * t) * z)",
        "losses = t * np.logaddexp(0, -z)",
    ),
    "label-coding": ("r = a - t", "r = -t * squash(-t * z)"),
    "uninitialised": ("gw = np.zeros(", "gw = np.empty("),
    "integer-truncation": ("gw += r @ F", "gw += (r @ F).astype(int)"),
    "mutates-input": ("    return DONE", "    DATA *= 2\n    return DONE"),
    "indexing": ("gw += r @ F", "gw += r[1:] @ F[1:]"),
    "crash": ("r = a - t", "r = a - np.float(t)"),
}

PROGRAM = """
import numpy as np

def squash(v):
    return 1 / (1 + np.exp(-v))

def {cost}({arguments}):
{unpack}
    losses = np.logaddexp(0, (1 - 2 * t) * z)
    return {sign} * (losses.sum() / {divisor} + {strength} * (u @ u + {intercept} * c * c))

def {gradient}({arguments}):
{unpack}
    a = squash(z)
    r = a - t
    gw = np.zeros(len(u))
    gw += r @ F / {divisor}
    gw += 2 * {strength} * u
    gb = r.sum() / {divisor} + 2 * {strength} * {intercept} * c
    gw, gb = {sign} * gw, {sign} * gb
    return DONE
"""
NAMES = [
    ("cost", "gradient", "X", "y", "w", "b", "lam"),
    ("perte", "pente", "donnees", "etiquettes", "poids", "biais", "force"),
    ("f", "g", "v1", "v2", "v3", "v4", "v5"),
]
STRENGTHS = {None: "0", "λ/2": "{} / 2", "λ/2m": "{} / (2 * len(t))", "λ": "{}"}


@dataclass
class Style:
    names: tuple[str, ...]
    order: list[int]
    columns: bool
    flat: bool
    theta: bool
    signed: bool
    summed: bool
    ascent: bool
    penalty: str | None
    penalised_intercept: bool
    returns: str

    def write(self, fault):
        cost, gradient, X, y, w, b, lam = self.names
        present = [X, y, w, None if self.theta else b, lam if self.penalty else None]
        y_index = "[:]" if self.flat else "[0, :]" if self.columns else "[:, 0]"
        w_index = "[:]" if self.flat else "[:, 0]"
        unpack = [
            f"assert {y}.ndim == {w}.ndim == {1 if self.flat else 2}",
            f"F, t, u = {X}{'.T' * self.columns}, {y}{y_index}, {w}{w_index}",
            "t = (t + 1) / 2" if self.signed else "pass",
            "z, c, u, F = F @ u, u[0], u[1:], F[:, 1:]"
            if self.theta
            else f"z, c = F @ u + {b}, {b}",
        ]
        code = PROGRAM.format(
            cost=cost,
            gradient=gradient,
            arguments=", ".join(present[i] for i in self.order if present[i]),
            unpack="\n".join(f"    {line}" for line in unpack),
            sign=-1 if self.ascent else 1,
            divisor=1 if self.summed else "len(t)",
            strength=STRENGTHS[self.penalty].format(lam),
            intercept=int(self.penalised_intercept),
        )
        code = code.replace(*FAULTS[fault]).replace("DATA", X)
        return code.replace("DONE", "np.append(gb, gw)" if self.theta else self.returns)

    def phrases(self):
        _, _, X, y, w, b, _ = self.names
        for name, symbol in [(X, "X"), (y, "y"), (w, "w"), *[(b, "b")] * (not self.theta)]:
            yield symbol if name == symbol else f"{name}={symbol}"
        yield "samples as columns" if self.columns else "samples as rows"
        yield "labels ±1" if self.signed else "labels 0/1"
        yield f", {'sum' if self.summed else 'mean'}, {'ascent' if self.ascent else 'descent'}"
        if not self.flat:
            yield f"column w and {'row' if self.columns else 'column'} y"
        if self.theta:
            yield "column of ones"
        if self.penalty:
            intercept = "penalised" if self.penalised_intercept else "free"
            yield f"penalty {self.penalty}, {intercept} intercept"


styles = st.builds(
    Style,
    names=st.sampled_from(NAMES),
    order=st.permutations(range(5)),
    penalty=st.sampled_from(list(STRENGTHS)),
    returns=st.sampled_from(["gw, gb", "gb, gw", "{'one': gb, 'many': gw}"]),
)


@settings(max_examples=15)
@given(styles, st.sampled_from(list(FAULTS)))
def test_the_convention_and_the_fault_both_come_back(style, fault):
    assume(style.penalty or fault != "regularisation")
    report = check_code({"generated.py": style.write(fault)}, Path())

    verdict = {None: "correct", "saturation": "unstable"}.get(fault, "wrong")
    assert (report.verdict, report.fault) == (verdict, fault), report
    in_cost = fault in ("broadcast", "log-base", "cost-formula")
    untouched = report.conventions[style.names[1 if in_cost else 0]]
    for phrase in style.phrases():
        assert phrase in untouched
