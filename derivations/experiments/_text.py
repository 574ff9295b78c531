"""Numbers and tables as the chapters print them."""

from collections.abc import Iterable, Sequence

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def fixed(value: float, decimals: int) -> str:
    """With a true minus sign, and no negative zero."""
    return f"{value:z,.{decimals}f}".replace("-", "−")


def power_of_ten(exponent: int) -> str:
    return f"10{str(exponent).translate(_RAISED)}"


def scientific(value: float, decimals: int = 1) -> str:
    """Such as 2.2 × 10⁻¹⁶, with spaces that do not break."""
    digits, exponent = f"{value:.{decimals}e}".split("e")
    return f"{digits.replace('-', '−')}\u00a0×\u00a0{power_of_ten(int(exponent))}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]], align: str) -> str:
    """A Markdown table. `align` has one character, < or >, for each column."""
    rule = ["---" if side == "<" else "---:" for side in align]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, rule, *rows])
