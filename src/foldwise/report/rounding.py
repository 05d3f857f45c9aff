"""Numbers, written to the precision that their intervals support."""

import math
from collections.abc import Iterable
from statistics import median

MISSING = "–"
_MOST_DECIMALS = 6


def decimals(values: Iterable[float], widths: Iterable[float] = ()) -> int:
    """The places that give the typical half-interval two significant digits, or else the typical value three."""
    if halves := [width / 2 for width in widths if 0 < width < math.inf]:
        return 1 - math.floor(math.log10(median(halves)))
    sizes = [abs(value) for value in values if 0 < abs(value) < math.inf]
    return 2 - math.floor(math.log10(max(median(sizes), max(sizes) / 10))) if sizes else 2


def number(value: float, places: int, sign: str = "") -> str:
    if math.isnan(value):
        return MISSING
    rounded = round(value, places) + 0.0
    if rounded == 0:
        text = f"{0:.{places if 0 <= places <= _MOST_DECIMALS else 0}f}"
    elif places > _MOST_DECIMALS or abs(rounded) >= 1e9:
        text = f"{rounded:{sign}.6g}"
    else:
        text = f"{rounded:{sign},.{max(places, 0)}f}"
    return text.replace("-", "−")


def roughly(value: float) -> str:
    """To two significant digits."""
    text = number(value, 1 - math.floor(math.log10(abs(value) or 1)))
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def interval(low: float, high: float, places: int) -> str:
    """`0.10 to 0.23`, or nothing where there is no interval."""
    return "" if math.isnan(low) or math.isnan(high) else f"{number(low, places)} to {number(high, places)}"


def p_value(p: float) -> str:
    if math.isnan(p):
        return MISSING
    return "< 0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def p_phrase(p: float) -> str:
    return f"p {'' if p < 0.001 else '= '}{p_value(p)}"


def percent(share: float) -> str:
    return f"{100 * share:.4g}%"
