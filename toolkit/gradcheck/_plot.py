"""The error of the central difference against its step.

A right gradient gives a V: noise falls as 1/h, then truncation rises as h². A wrong one gives a
flat floor, at the height of its error.
"""

import numpy as np
from matplotlib.figure import Figure

from ._line import SIGMAS
from ._measure import Measurement
from ._problem import silence


def error_against_step(found: Measurement, verdict: str) -> Figure:
    line = found.line
    steps = np.geomspace(line.first_step, max(line.unit, found.step), 50)
    with silence():
        errors = np.abs([line.central(h) - line.claimed for h in steps.tolist()])
        noise = SIGMAS * max(found.noise, line.jitter) / steps

    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.set(xscale="log", yscale="log", xlabel="step h", ylabel="|central difference − claim|")
    axes.set_title(f"Gradient check along {line.name}: {verdict}", parse_math=False)
    shown = np.isfinite(errors) & (errors > 0)
    if shown.any():
        axes.plot(steps[shown], errors[shown], "o-", markersize=3, label="error")
    else:
        note = "no error at any step" if np.isfinite(errors).any() else "no finite error to draw"
        axes.text(0.05, 0.4, note, transform=axes.transAxes)
    axes.plot(steps, noise, ":", color="grey", label="what noise in f explains")
    if found.step:
        axes.plot(found.step, found.tolerance, "D", color="C1", label="step chosen, and tolerance")
    axes.legend()
    return figure
