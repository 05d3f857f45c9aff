"""The month, weekday and hour of dates, which a count of days hides from a model."""

from typing import Literal

import numpy as np

from foldwise.records.arrays import Floats

Cycle = Literal["month", "weekday", "hour"]

LEVELS: dict[Cycle, tuple[str, ...]] = {
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    "hour": tuple(map(str, range(24))),
}
DAYS: dict[Cycle, int] = {"month": 365, "weekday": 7, "hour": 1}
THURSDAY = 3
"""The weekday of 1 January 1970."""


def place_in(cycle: Cycle, days: Floats) -> Floats:
    """Each date's index in the cycle's `LEVELS`."""
    seconds = np.round(days * 86_400)
    if cycle == "hour":
        return seconds // 3600 % 24
    if cycle == "weekday":
        return (seconds // 86_400 + THURSDAY) % 7
    return np.where(np.isnan(days), np.nan, seconds.astype("datetime64[s]").astype("datetime64[M]").astype(int) % 12)


def cycles_of(days: Floats) -> list[Cycle]:
    """The cycles in which the dates vary, and which come round again. Any other would only repeat their order."""
    present = days[~np.isnan(days)]
    span = np.ptp(present) if len(present) else 0
    return [cycle for cycle, length in DAYS.items() if span > length and np.ptp(place_in(cycle, present)) > 0]
