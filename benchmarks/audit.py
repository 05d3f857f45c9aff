"""The audit's hit rate for each kind of leak, and its false alarms on independent rows.

python -m benchmarks.audit
"""

import tempfile
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import GroupKFold, KFold

from benchmarks.audit_worlds import LEAKS, generated, independent, real
from foldwise.datasets.prepare import prepare
from foldwise.datasets.reading.dataframes import write_frame
from foldwise.errors import StudyError
from foldwise.settings.datasets import Request

LARGE = 0.1
RESOLVED = 0.9
HARMLESS = {"id", "file"}


@click.command()
@click.option("--tables", default=40, help="For each kind of leak and of host table.")
@click.option("--clean", default=1000, help="Tables of independent rows.")
@click.option("--seed", default=9001)
def audit(tables, clean, seed):
    """Plant leaks in generated and in real tables, and count what the audit does about them."""
    click.echo("| leak | tables | with a large leak | of those, caught | by a question | of the rest, caught |")
    click.echo("|---|--:|--:|--:|--:|--:|")
    for number, leak in enumerate(LEAKS if tables else ()):
        runs = pd.DataFrame(
            trial(leak, host, [seed, number, side, draw])
            for side, host in enumerate((generated, real))
            for draw in range(tables)
        )
        large, rest = runs[runs.gap > LARGE], runs[runs.gap <= LARGE]
        click.echo(
            f"| {leak.__name__.replace('_', ' ')} | {len(runs)} | {len(large)} | {large.caught.mean():.1%} | "
            f"{large.asked.mean():.0%} | {rest.caught.mean():.0%} |".replace("nan%", "")
        )
    alarms = pd.Series([false_alarm([seed, draw]) for draw in range(clean)], dtype=object)
    click.echo(f"\nFalse alarms in {clean:,} tables: {alarms.notna().sum()} {alarms.value_counts().to_dict()}")


def audited(frame, **settings):
    with tempfile.TemporaryDirectory() as folder:
        write_frame(frame, path := Path(folder) / "table.parquet")
        return prepare(Request(path=str(path), target="y", **settings))


def trial(leak, host, seed):
    rng = np.random.default_rng(seed)
    planted = leak(rng, host)
    shuffled = rng.permutation(len(planted.frame))  # so that the file's order gives nothing away
    try:
        table, summary = audited(planted.frame.iloc[shuffled], group=planted.group)
    except StudyError as error:
        is_question = any(flag in str(error) for flag in ("(--group ", "(--time "))
        return {"gap": gap(planted), "caught": is_question, "asked": is_question}
    rows = shuffled if table.file_rows is None else shuffled[table.file_rows]
    return {"gap": gap(planted), "caught": is_resolved(planted, rows, table, summary), "asked": False}


def is_resolved(planted, rows, table, summary):
    if planted.column:
        return any(name.startswith(planted.column) for name in summary.suspects)
    if planted.made is not None:
        lost = (~planted.made).sum() - (~planted.made[rows]).sum()
        return planted.made[rows].sum() + lost <= (1 - RESOLVED) * planted.made.sum()
    if planted.units is None or table.groups is None:
        return False
    cells = pd.DataFrame({"unit": planted.units[rows], "group": table.groups}).value_counts()
    strays = (cells.groupby("unit").sum() - cells.groupby("unit").max()).sum()
    return strays <= (1 - RESOLVED) * (len(planted.units) - len(np.unique(planted.units)))


def gap(planted):
    """How much random splits flatter extra trees: in balanced error, or for a number in unexplained variance."""
    frame, rows = planted.frame, np.arange(len(planted.frame))
    folds = KFold(3, shuffle=True, random_state=0)
    flattered = error(frame, folds.split(rows))
    if planted.column:
        return error(frame.drop(columns=planted.column), folds.split(rows)) - flattered
    if planted.made is not None:
        return error(frame[~planted.made], folds.split(rows[~planted.made])) - flattered
    if planted.order is not None:
        parts = np.array_split(planted.order, 4)
        return error(frame, [(np.concatenate(parts[:k]), parts[k]) for k in (1, 2, 3)]) - flattered
    return error(frame, GroupKFold(3, shuffle=True, random_state=0).split(rows, groups=planted.units)) - flattered


def error(frame, splits):
    x = frame.drop(columns="y").rank(method="dense").fillna(-9).to_numpy()
    y, predicted = frame.y.to_numpy(), np.full(len(frame), np.nan)
    for train, test in splits:
        model = ExtraTreesRegressor(15, max_features=0.5, random_state=0)
        predicted[test] = model.fit(x[train], y[train]).predict(x[test])
    y, predicted = y[~np.isnan(predicted)], predicted[~np.isnan(predicted)]
    if y.dtype.kind == "f":
        return np.mean((predicted - y) ** 2) / y.var()
    return np.mean([np.mean((predicted[y == label] > y.mean()) != label) for label in np.unique(y)])


def false_alarm(seed):
    """What the audit did to independent rows that changes the study, if anything."""
    frame = independent(np.random.default_rng(seed))
    try:
        table, summary = audited(frame)
    except StudyError:
        return "stopped"
    alarms = {
        "rows left out": len(table) < len(frame),
        "rows tied": (summary.groups or len(frame)) < 0.98 * len(frame),
        "a feature left out": {name for name in summary.left_out.keys() - HARMLESS if frame[name].nunique() > 1},
        "a suspect": summary.suspects,
    }
    return next((name for name, raised in alarms.items() if raised), None)


if __name__ == "__main__":
    audit()
