"""One model's rows of the `curves` table."""

from collections.abc import Iterator, Mapping

import numpy as np

from foldwise.measures.probabilities import forecasts
from foldwise.measures.sums import sum_by
from foldwise.measures.tested import Tested
from foldwise.records.arrays import Floats
from foldwise.records.seeds import generator
from foldwise.statistics.bands import Band, Bands
from foldwise.statistics.frames import Piece
from foldwise.statistics.resample_result import ResampleResult
from foldwise.statistics.roc import TOLERANCE, Roc

POINTS = 200
POINTS_OF_MANY_CLASSES = 50
RESIDUALS = 500
BINS = 10
THRESHOLDS = np.arange(1, 100) / 100


def curves(result: ResampleResult, rocs: Mapping[int, Roc]) -> Iterator[Piece]:
    t, classes = result.tested, result.panel.classes

    def piece(curve: str, label: str, x: Floats, y: Floats, band: Band | None = None) -> Piece:
        low, high = (np.nan, np.nan) if band is None else band
        return {"model": result.name, "curve": curve, "class": label, "x": x, "y": y, "low": low, "high": high}

    if not classes:
        yield piece("residuals", "", *_residuals(result))
        return
    bands = Bands(t.weights, result.design.row, result.design.unit, result.panel.judging.alpha)
    points = POINTS if len(classes) == 2 else POINTS_OF_MANY_CLASSES
    for k, roc in rocs.items():
        # A row's place in its split stands for all the cuts that it falls above or below.
        ranking = t.rankings[k]
        steps = sum_by(ranking.step, t.weights)
        place = (ranking.down_to(steps) / ranking.by_split(steps)[ranking.split])[ranking.step]
        members, others = (bands.effective_rows(place, side) for side in (ranking.member, ~ranking.member))
        x, y = thinned(roc.x, roc.y, points)
        yield piece("roc", classes[k], x, y, bands.of_trade(x, y, others, members))
        x, y = precision_recall(t, k, points // 2)
        yield piece("precision_recall", classes[k], x, y, _precision_band(bands, x, y, members))
    if "probabilities" not in result.lacks:
        yield piece("reliability", classes[t.positive] if len(classes) == 2 else "", *reliability(t, bands))
        if len(classes) == 2:
            yield piece("net_benefit", classes[t.positive], THRESHOLDS, *net_benefit(t, bands))


def _precision_band(bands: Bands, recall: Floats, precision: Floats, members: float) -> Band:
    """As for an ROC curve: precision's own interval, and how far the curve moves over the interval of the recall."""
    below, above = bands.of_share(precision, np.maximum(recall * members, 1) / precision)
    # A curve of few rows is a saw, and the way that precision falls is that of its upper edge.
    edge = np.maximum.accumulate(precision[::-1])[::-1]
    before, after = (np.interp(end, recall, edge) for end in bands.of_share(recall, members))
    down, up = np.hypot(precision - below, edge - after), np.hypot(above - precision, before - edge)
    return (precision - down).clip(0), (precision + up).clip(max=1)


def thinned(x: Floats, y: Floats, points: int) -> tuple[Floats, Floats]:
    """The corners of a rising path in the unit square; of too many, some that are evenly spread along it."""
    moved = np.append(True, np.diff(x + y) > 0)
    x, y = x[moved], y[moved]
    dx, dy = np.diff(x), np.diff(y)
    turning = np.abs(dx[:-1] * dy[1:] - dy[:-1] * dx[1:]) > TOLERANCE * (dx + dy)[1:]
    kept = np.flatnonzero(np.concatenate([[True], turning, [True]]))
    if len(kept) > points:
        kept = kept[np.unique(np.searchsorted((x + y)[kept], np.linspace(0, x[-1] + y[-1], points)))]
    return x[kept], y[kept]


def precision_recall(t: Tested, k: int, steps: int) -> tuple[Floats, Floats]:
    """The mean over the splits of the precision at the first score that reaches each recall."""
    ranking = t.rankings[k]
    members, others = ranking.by_step(t.weights)
    found, n_members = ranking.down_to(members), ranking.by_split(members)
    usable = (n_members > 0) & (ranking.by_split(others) > 0)
    # Just short of each recall, and just above the first, so that rounding in the sums decides nothing.
    needed = np.outer(n_members, np.maximum(np.arange(steps + 1) / steps - TOLERANCE, TOLERANCE))
    step = np.searchsorted(np.cumsum(members), ((np.cumsum(n_members) - n_members)[:, None] + needed)[usable])
    return np.arange(steps + 1) / steps, (found[step] / ranking.down_to(members + others)[step]).mean(axis=0)


def reliability(t: Tested, bands: Bands) -> tuple[Floats, Floats, Band]:
    """Mean forecast and share true, in bins of equal count. Equal forecasts share a bin."""
    forecast, happened = forecasts(t)
    ordered = np.sort(forecast)
    edges = ordered[np.arange(1, BINS) * len(ordered) // BINS]
    # A value that fills a whole bin gets one to itself.
    bounds = np.concatenate([ordered[:1], edges, ordered[-1:]])
    heavy = bounds[1:][bounds[1:] == bounds[:-1]]
    bins = np.searchsorted(np.union1d(edges, np.nextafter(heavy, np.inf)), forecast, "right")
    mass, said, came = (np.bincount(bins, t.weights * values) for values in (1.0, forecast, happened))
    filled = np.flatnonzero(mass)
    rows = np.array([bands.effective_rows(happened.astype(float), bins == each) for each in filled])
    share = came[filled] / mass[filled]
    return said[filled] / mass[filled], share, bands.of_share(share, rows)


def net_benefit(t: Tested, bands: Bands) -> tuple[Floats, Band]:
    """Of treating the rows whose probability is above each threshold (Vickers and Elkin 2006)."""
    forecast, happened = forecasts(t)
    passed = np.searchsorted(THRESHOLDS, forecast)
    true, false = (
        np.cumsum(bands.bundled(side, passed, len(THRESHOLDS) + 1)[:, ::-1], axis=1)[:, ::-1]
        for side in (happened, ~happened)
    )
    parts = true[:, 1:] - false[:, 1:] * THRESHOLDS / (1 - THRESHOLDS)
    return parts.sum(axis=0), bands.of_means(parts, true[:, 0] + false[:, 0])


def net_benefit_of_all(prevalence: float) -> Floats:
    return prevalence - (1 - prevalence) * THRESHOLDS / (1 - THRESHOLDS)


def _residuals(result: ResampleResult) -> tuple[Floats, Floats]:
    """Each row's first prediction; of many rows, the same sample for every model."""
    entries = np.unique(result.design.row, return_index=True)[1]
    if len(entries) > RESIDUALS:
        entries = np.sort(generator(result.panel.judging.seed, "residuals").choice(entries, RESIDUALS, replace=False))
    predicted = result.tested.scores[entries, 0]
    return predicted, result.tested.y[entries] - predicted
