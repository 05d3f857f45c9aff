"""From the observations to tables. A figure's standard error is taken between studies, which are independent."""

from collections.abc import Iterator

import pandas as pd
from scipy import special

from benchmarks.verdicts.studies import ALPHA

POOR = 0.03
"""A model is poor where its true error is more than this above the best one's."""
HEADLINES = ("error", "rmse")
PLACE = ["design", "world", "measure", "learner"]


def tables(seen: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each with its title."""
    parts = dict(iter(seen.groupby("part")))
    if "trial" in parts:
        yield from _trial(parts["trial"])
    for part in ("worlds", "repeats", "designs"):
        if part in parts:
            yield from _worlds(parts[part], "world" if part == "worlds" else "design")
    if "useless" in parts:
        yield "Thirty useless models", _shown(_mean(parts["useless"], ["what", "design", "measure"])).unstack([1, 2])
    if "rows" in parts:
        yield "Rows needed", _shown(_mean(parts["rows"], ["what", "learner"])).unstack()


def coverage(seen: pd.DataFrame) -> pd.DataFrame:
    """Whether each interval holds the expected value on fresh rows, and its width over the right one."""
    own = seen[seen["what"] == "interval"]
    places = own.groupby(PLACE)
    expected, right = (
        places["fresh"].transform("mean"),
        2 * special.ndtri(1 - ALPHA / 2) * places["value"].transform("std"),
    )
    covers = expected.between(own["low"], own["high"]).astype(float)
    return own.assign(value=covers, width=(own["high"] - own["low"]) / right)[own["low"].notna()]


def _trial(seen: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    true = seen.groupby(["world", "learner"])["fresh"].transform("mean")
    behind = true - true.groupby(seen["world"]).transform("min")
    poor = seen[behind > POOR]
    for title, own in (
        ("Poor models ruled out", poor.assign(value=1 - poor["value"])),
        ("Best kept", seen[behind == 0]),
    ):
        table = _shown(_mean(own, ["world", "design"])).unstack()
        table.loc["mean"] = _shown(_mean(own, ["design"], by_world=True))
        yield (
            title,
            table.assign(
                draws=own.groupby("world")["study"].nunique(), models=own.groupby("world")["learner"].nunique()
            ),
        )


def _worlds(seen: pd.DataFrame, by: str) -> Iterator[tuple[str, pd.DataFrame]]:
    yield f"Studies by {by}", seen.groupby(by)["study"].nunique().to_frame().T
    intervals = coverage(seen)
    ours = seen[seen["design"].isin(intervals["design"])]
    found = {what: _mean(ours[ours["what"] == what], PLACE) for what in ("false", "any false", "kept")}
    found["coverage"] = _mean(intervals, PLACE)
    for what, rates in found.items():
        sign = 1 if "false" in what else -1
        if by == "world":
            headline = rates[rates.index.isin(HEADLINES, "measure")].droplevel(["design", "measure"])
            yield f"{what}: error or RMSE", _shown(headline).unstack().fillna("")
        for key in (by, "measure", "learner"):
            worst = rates.loc[(sign * rates["mean"]).groupby(key).idxmax()]
            means = rates["mean"].groupby(key).mean().round(3).to_numpy()
            yield f"{what}: the worst, and the mean, by {key}", _shown(worst).to_frame("worst").assign(mean=means)
    widths = intervals[intervals["measure"].isin((*HEADLINES, "auc"))].groupby([by, "measure", "learner"])["width"]
    yield "Width over the right width", widths.mean().round(2).unstack([1, 2]).sort_index(axis=1).fillna("")
    errors = seen[(seen["measure"] == "error") & seen["world"].isin(["signal", "noise"])]
    for what, own in (("false", errors), ("power", seen[seen["world"] == "signal"])):
        if len(own := own[own["what"] == what]):
            yield f"{what}, with the rival protocols", _shown(_mean(own, PLACE)).unstack([1, 2, 3]).fillna("")


def _mean(seen: pd.DataFrame, keys: list[str], by_world: bool = False) -> pd.DataFrame:
    if by_world:
        worlds = _mean(seen, [*keys, "world"]).groupby(keys)
        return pd.DataFrame(
            {"mean": worlds["mean"].mean(), "sem": worlds["sem"].agg(lambda own: (own @ own) ** 0.5 / len(own))}
        )
    return seen.groupby([*keys, "study"])["value"].mean().groupby(keys).agg(["mean", "sem"])


def _shown(found: pd.DataFrame) -> pd.Series:
    return found["mean"].map("{:.3f}".format) + " ± " + found["sem"].map("{:.3f}".format)
