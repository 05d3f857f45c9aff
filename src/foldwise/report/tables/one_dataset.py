"""The tables of one dataset under one scheme."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise.report import rounding
from foldwise.report.designs import test_phrase
from foldwise.report.leaderboard import Leaderboard, headline_of
from foldwise.report.names import capital, file_stem, label, listed
from foldwise.report.results import Results
from foldwise.report.tables.display import MARKS, Cell, DisplayTable, numbers, p_values, plain, texts, with_intervals

_MOST_LEVELS = 8
_MOST_FEATURES = 30
_HOLM = "p (Holm)"
_PAIR = {"model_a": "Model a", "model_b": "Model b"}
_MODEL = {"model": "Model"}
# Table: title, caption, and the titles of its columns.
_PLAIN = {
    "mcnemar": (
        "McNemar's test",
        "Test rows by which of two models got them right, averaged over repeats. Only the rows on which they differ "
        "bear on z.",
        _PAIR
        | {"n00": "Neither", "n01": "Only b", "n10": "Only a", "n11": "Both", "z": "z", "p": "p", "p_holm": _HOLM},
    ),
    "operating_points": (
        "Operating point",
        "The point of least expected cost on the hull of the ROC curves. It is picked on the test rows, so its cost "
        "is hopeful; the measure named expected cost is not.",
        _MODEL
        | {"false_positive_rate": "False positive rate", "true_positive_rate": "True positive rate"}
        | {"expected_cost": "Expected cost", "slope": "Slope"},
    ),
    "criteria": (
        "Size and stability",
        "Size counts nodes or parameters. Instability is how often two fits disagree on a test row; for regression, "
        "by how much.",
        _MODEL | {"size": "Size", "members": "Members", "instability": "Instability", "note": "Note"},
    ),
    "tuning": (
        "Tuned values",
        "What tuning chose inside each training split, and how often.",
        _MODEL | {"setting": "Setting", "value": "Value", "splits": "Splits", "share": "Share"},
    ),
    "timings": (
        "Times",
        "Seconds for one fit, for its predictions and for one more member, and microseconds to classify one row.",
        _MODEL
        | {"fit_seconds": "Fit (s)", "predict_seconds": "Predict (s)", "update_seconds": "Update (s)"}
        | {"row_microseconds": "Row (µs)"},
    ),
}
# Table: the column whose values become columns, the title, and what those values are.
_TRENDS = {
    "noise": ("noise", "Label noise", "share of training labels flipped"),
    "size": ("members", "Ensemble size", "number of members"),
    "learning_curve": ("rows", "Learning curves", "number of training rows"),
}


def _grid(
    board: Leaderboard, table: str, title: str, caption: str, columns: list, notes: Sequence[str] = ()
) -> DisplayTable:
    return DisplayTable(table, file_stem(table, board.dataset.name, board.scheme.name), title, caption, columns, notes)


def estimate_cells(board: Leaderboard, models: list[str]) -> list[Cell]:
    return [
        Cell(board.value(model), board.estimates[model].value, board.interval(model), board.mark(model))
        if model in board.estimates
        else Cell(rounding.MISSING, math.nan)
        for model in models
    ]


def leaderboard(board: Leaderboard) -> DisplayTable | None:
    models = [*board.estimates, *board.undefined]
    if not board.estimates:
        return None
    columns = [("Model", texts(models)), (capital(board.label), estimate_cells(board, models))]
    caption = f"Best first, with {board.level} intervals where the scheme gives them."
    if board.is_tested:
        anchor = board.anchor
        contrasts = [board.contrast(model, anchor) for model in models]
        own = "control" if anchor == board.dataset.judging.control else "best"
        verdicts = [own if model == anchor else each.relation for model, each in zip(models, contrasts, strict=True)]
        columns += [
            (
                "Difference",
                with_intervals(((c.difference, c.low, c.high) for c in contrasts), board.places_of(contrasts)),
            ),
            (_HOLM, p_values([each.p_holm for each in contrasts])),
            ("Verdict", texts(verdicts)),
        ]
        tests = listed([test_phrase(test) for test in dict.fromkeys(each.test for each in contrasts) if test])
        caption += f" Differences are from {anchor}, by {tests}. {MARKS}"
    return replace(_grid(board, "leaderboard", "Leaderboard", caption, columns, _notes([board])), table="estimates")


def _notes(leaderboards: list[Leaderboard]) -> list[str]:
    """Each distinct note once, with the measures and models that it is about."""
    about: dict[tuple[str, str], list[str]] = {}
    for board in leaderboards:
        notes = {model: each.note for model, each in board.estimates.items()} | board.undefined
        for note in filter(None, dict.fromkeys(notes.values())):
            models = [model for model in notes if notes[model] == note]
            whose = "" if len(models) == len(notes) else f" of {listed(models, 4)}"
            about.setdefault((note, whose), []).append(board.label)
    return [capital(f"{listed(labels, 4)}{whose}: {note.rstrip('.')}.") for (note, whose), labels in about.items()]


def details(results: Results, by_measure: dict[str, Leaderboard]) -> Iterator[DisplayTable]:
    board = headline_of(by_measure)

    def rows(table: str) -> pd.DataFrame:
        return results.rows(table, board.dataset.name, board.scheme.name)

    if models := list(dict.fromkeys([*board.estimates, *rows("estimates")["model"]])):
        columns = [
            (capital(each.label), estimate_cells(each, models)) for each in by_measure.values() if each.estimates
        ]
        caption = f"With {board.level} intervals where there are any. {MARKS}"
        notes = _notes(list(by_measure.values()))
        yield _grid(board, "estimates", "Every measure", caption, [("Model", texts(models)), *columns], notes=notes)
    for table, build in _BUILDERS.items():
        if len(own := rows(table)):
            yield from build(board, own)
    for table, (title, caption, titles) in _PLAIN.items():
        if len(own := rows(table)):
            yield _grid(board, table, title, caption, plain(own, titles))
    for table, (level, title, meaning) in _TRENDS.items():
        if len(own := rows(table)):
            yield _trend(board, own, table, level, title, meaning)


def _bagging_and_boosting(board: Leaderboard, rows: pd.DataFrame) -> Iterator[DisplayTable]:
    columns = [("Learner", texts(rows["learner"])), ("Single", numbers(_floats(rows["single"]), board.places))]
    for method, title in (("bagging", "Bagged"), ("boosting", "Boosted")):
        if rows[method].notna().any():
            columns += [
                (title, numbers(_floats(rows[method]), board.places)),
                ("Gain", numbers(_floats(rows[f"{method}_gain"]), board.places, "+")),
                *plain(rows, {f"{method}_verdict": "Verdict"}),
            ]
    columns += plain(rows, {"p_holm": _HOLM, "verdict": "Winner"})
    caption = (
        f"The {board.label} of each learner alone, bagged and boosted. A gain above zero is an improvement on the "
        "single learner, and the test's verdict follows it. The winner is that of bagging against boosting."
    )
    yield _grid(board, "bagging_vs_boosting", "Bagging against boosting", caption, columns)


def _comparisons(board: Leaderboard, rows: pd.DataFrame) -> Iterator[DisplayTable]:
    rows = rows[rows["measure"] == board.measure]
    if rows.empty:
        return
    places = board.places_of(board.contrasts.values())
    verdicts = rows["verdict"].replace({"a": "a is better", "b": "b is better"})
    columns = [
        *plain(rows, _PAIR),
        ("a − b", with_intervals(rows[["difference", "low", "high"]].to_numpy(float).tolist(), places)),
        *plain(
            rows.assign(verdict=verdicts), {"p": "p", "p_classic": "p (classic)", "p_holm": _HOLM, "verdict": "Verdict"}
        ),
    ]
    caption = f"Differences in {board.label}, with {board.level} intervals. The verdict rests on Holm's p."
    if rows["p_classic"].notna().any():
        caption += " The classic p, from the corrected t-test, finds false winners too often and decides nothing."
    yield _grid(board, "comparisons", "Every pair", caption, columns)


def _confusion(board: Leaderboard, rows: pd.DataFrame) -> Iterator[DisplayTable]:
    classes = board.dataset.summary.classes
    if len(classes) > 3:
        return
    counts = dict(
        zip(rows[["model", "truth", "predicted"]].itertuples(index=False, name=None), rows["count"], strict=True)
    )
    models = list(dict.fromkeys(rows["model"]))
    places = 0 if (rows["count"] % 1 == 0).all() else 1
    columns = [
        (f"{truth} → {predicted}", numbers([counts.get((model, truth, predicted), 0) for model in models], places))
        for truth in classes
        for predicted in classes
    ]
    caption = "Test rows by true class → predicted class, averaged over repeats."
    yield _grid(board, "confusion", "Confusion counts", caption, [("Model", texts(models)), *columns])


def _dominance(board: Leaderboard, rows: pd.DataFrame) -> Iterator[DisplayTable]:
    """With more than two classes, a model must dominate in every one."""
    classes = len(board.dataset.summary.classes)
    pairs = rows.groupby(["model_a", "model_b"], sort=False).size()
    below: dict[str, list[str]] = {}
    for model, other in pairs[pairs >= (classes if classes > 2 else 1)].index:
        below.setdefault(model, []).append(other)
    if below:
        caption = "A model dominates another when its ROC curve is nowhere below the other's"
        caption += f"{', for every class' * (classes > 2)}. This describes the curves, and is no test."
        columns = [("Model", texts(list(below))), ("Dominates", texts([", ".join(each) for each in below.values()]))]
        yield _grid(board, "roc_dominance", "ROC dominance", caption, columns)


def _importance(board: Leaderboard, rows: pd.DataFrame) -> Iterator[DisplayTable]:
    wide = rows.pivot_table(index="feature", columns="model", values="value", sort=False)
    wide = wide.loc[wide.max(axis=1).sort_values(ascending=False, kind="stable").index[:_MOST_FEATURES]]
    places = rounding.decimals([wide.abs().max(axis=None)]) - 1
    columns = [("Feature", texts(wide.index)), *((model, numbers(_floats(wide[model]), places)) for model in wide)]
    caption = (
        f"How much the held-out {label(rows['measure'].iloc[0])} worsens when a feature is shuffled, largest first."
    )
    yield _grid(board, "importance", "Feature importance", caption, columns)


def _trend(board: Leaderboard, rows: pd.DataFrame, table: str, level: str, title: str, meaning: str) -> DisplayTable:
    measure = board.measure if (rows["measure"] == board.measure).any() else rows["measure"].iloc[0]
    wide = rows[rows["measure"] == measure].pivot_table(index="model", columns=level, values="value", sort=False)
    levels = sorted(wide.columns)
    if len(levels) > _MOST_LEVELS:
        levels = [levels[place] for place in np.linspace(0, len(levels) - 1, _MOST_LEVELS).round().astype(int)]
    places = rounding.decimals(wide.to_numpy(float).ravel())
    columns = [("Model", texts(wide.index)), *((f"{each:g}", numbers(_floats(wide[each]), places)) for each in levels)]
    return _grid(board, table, title, f"Each model's {label(measure)} by the {meaning}.", columns)


def _floats(column: pd.Series) -> list[float]:
    return column.astype(float).tolist()


_BUILDERS = {
    "bagging_vs_boosting": _bagging_and_boosting,
    "comparisons": _comparisons,
    "confusion": _confusion,
    "roc_dominance": _dominance,
    "importance": _importance,
}
