"""A figure with many frames, all drawn in advance. The page only chooses which one shows."""

from dataclasses import dataclass

from ._canvas import Draw


@dataclass(frozen=True)
class Control:
    """One range input, and the text for each of its positions."""

    label: str
    values: list[str]
    initial: int


@dataclass(frozen=True)
class Slider:
    """Frames are numbered through the controls' positions, the last control changing fastest."""

    title: str
    controls: list[Control]
    panels: list[Draw]  # They mark what belongs to frame k with gid=frame(k).
    captions: list[str]  # One for each frame.


def frame(k: int) -> str:
    return f"frame-{k}"
