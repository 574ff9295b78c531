"""The figures are current, keep their lines in view, and agree with the text beside them."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

from logitproof.derivations import FOLDER, PAGES, experiments
from logitproof.derivations.experiments import convexity, descent
from logitproof.derivations.experiments._canvas import svg_file

FIGURES = experiments.figures()
pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # `study` would print them.


def drawn(draw):
    draw(ax := Figure().add_subplot())
    return ax


def lines_that_leave(ax):
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    lines = (line.get_xydata() for line in ax.lines if line.get_transform() is ax.transData)
    return [xy for xy in lines if np.any(xy < (left, bottom)) or np.any(xy > (right, top))]


def test_every_figure_is_drawn_committed_and_shown():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    committed = {path.name for path in (FOLDER / "figures").iterdir()}
    assert set(re.findall(r"\]\(figures/(.*?)\)", text)) == committed == set(FIGURES)


@pytest.mark.parametrize("name", FIGURES)
def test_the_committed_figure_has_the_labels_of_one_drawn_now(name):
    """Not its coordinates, which vary with matplotlib and, in the noise, with the processor."""

    def labels(svg):
        return {text for text in ElementTree.fromstring(svg).itertext() if re.search("[a-z]", text)}

    assert labels((FOLDER / "figures" / name).read_bytes()) == labels(svg_file(FIGURES[name]))


@pytest.mark.parametrize("name", FIGURES)
def test_no_line_leaves_a_figure_and_every_star_is_in_its_key(name):
    ax = drawn(FIGURES[name])
    assert lines_that_leave(ax) == []
    in_key, _ = ax.get_legend_handles_labels()
    assert all(line in in_key for line in ax.lines if line.get_marker() == "*")


@pytest.mark.parametrize("slider", [convexity.start, descent.rate])
def test_no_line_leaves_a_slider(slider):
    for panel in slider().panels:
        assert lines_that_leave(drawn(panel)) == []


@pytest.mark.parametrize(
    ("draw", "is_above"), [(convexity.chord_above, True), (convexity.chord_below, False)]
)
def test_each_chord_is_where_its_title_says(draw, is_above):
    (w, cost), (ends, heights) = (line.get_data() for line in drawn(draw).lines)
    between = (ends[0] < w) & (w < ends[1])
    assert set((np.interp(w, ends, heights) > cost)[between]) == {is_above}


def test_the_right_hand_corners_are_slowest_and_end_in_the_false_valley():
    weights, biases = convexity.GRID
    runs = {(w, b): convexity.descent(w, b) for w in weights for b in biases}
    slowest = sorted(runs, key=lambda start: len(runs[start].costs))[-2:]
    assert set(slowest) == {(2.5, -2.5), (2.5, 2.5)}
    assert [convexity._outcome(runs[start]) for start in slowest] == [1, 1]
