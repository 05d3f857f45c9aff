"""A table of results made elsewhere: a line for each dataset, and a column for each model."""

from pathlib import Path

import numpy as np
import pandas as pd

from foldwise.datasets.predictions.options import Options
from foldwise.datasets.predictions.prediction_file import PredictionFile
from foldwise.datasets.reading.cells import as_text, is_absent
from foldwise.datasets.reading.column_names import find, fold, listing, position_name, quoted, require
from foldwise.datasets.reading.sheet import note
from foldwise.errors import counted
from foldwise.settings import limits
from foldwise.settings.datasets import Summary
from foldwise.settings.outline import DatasetOutline, Judging, ModelOutline, Outline, SchemeOutline

SCHEME = "given"
_DATASET, _MODEL = (
    ("dataset", "datasets", "data", "task", "problem", "id"),
    ("model", "method", "algorithm", "classifier"),
)
_SUMMARIES = {"mean", "average", "avg", "median", "total", "overall", "mean rank", "average rank", "avg rank", "rank"}
_OPTIONS = {"name", "scores", "drop", "alpha", "control", "seed"}


def read_scores(path: Path, options: Options) -> tuple[Outline, pd.DataFrame]:
    """The study, and its `estimates`."""
    file = PredictionFile(path, "dataset", options.drop)
    if idle := sorted(set(options.given(*Options.model_fields)) - _OPTIONS):
        raise file.error(f"--{idle[0]} is for predictions, and means nothing for a table of scores. Leave it out.")
    table = _long(file) if any(fold(name) in _MODEL for name in file.columns) else _wide(file)
    if summaries := [name for name in (*table.index, *table.columns) if fold(name) in _SUMMARIES]:
        file.findings.append(note(f"Left out {listing(summaries)}, as a summary of the other scores."))
        table = table.drop(index=summaries, columns=summaries, errors="ignore")
    complete = len(table.dropna())
    if complete < 2 or not 2 <= table.shape[1] <= limits.RANKED_MODELS:
        raise file.error(
            f"it has {counted(table.shape[1], 'model')}, and {counted(complete, 'dataset')} with a score for each. "
            f"Ranks need two datasets or more, and from 2 to {limits.RANKED_MODELS:,} models."
        )
    if options.control is not None:
        options = options.model_copy(
            update={"control": require(options.control, list(table), file.name, "--control", "model")}
        )
    judging = Judging(
        measure="score" if options.scores == "higher" else "loss", **options.given("alpha", "control", "seed")
    )
    summary = Summary(task="classification", target="", rows=0, features=(), findings=tuple(file.findings))
    outline = Outline(
        name=options.name or file.stem,
        seed=judging.seed,
        datasets=tuple(
            DatasetOutline(name=name, summary=summary, judging=judging, schemes=(), digest=file.digest)
            for name in table.index
        ),
        schemes=(SchemeOutline(name=SCHEME, type=SCHEME),),
        models=tuple(ModelOutline(name=name, type="outside", rank=name != "prior") for name in table),
    )
    estimates = table.rename_axis(index="dataset", columns="model").stack().rename("value").reset_index()
    return outline, estimates.assign(scheme=SCHEME, measure=judging.measure, low=np.nan, high=np.nan, note="")


def _wide(file: PredictionFile) -> pd.DataFrame:
    first, *rest = file.columns
    lines = np.arange(len(file))
    label = next((name for name in file.columns if fold(name) in _DATASET), None)
    if label is None and (first == position_name(0) or np.isnan(file.numbers(first, lines)).all()):
        label = first
    names = [str(line + 1) for line in lines] if label is None else _names(file, label)
    if repeated := pd.Index(names)[pd.Index(names).duplicated()].tolist():
        raise file.error(
            f"the dataset {quoted(repeated[0])} has several lines. Folds of one dataset are not independent datasets: "
            "give their mean, or compare the predictions themselves."
        )
    return pd.DataFrame({model: _scores(file, model) for model in (first, *rest) if model != label}, index=names)


def _long(file: PredictionFile) -> pd.DataFrame:
    """A line for each dataset and model. Several, as for folds, are averaged."""
    names = list(file.columns)
    dataset, model = (next((name for name in names if fold(name) in words), None) for words in (_DATASET, _MODEL))
    rest = [name for name in names if name not in (dataset, model, *(find(key, names) for key in ("fold", "repeat")))]
    if dataset is None or model is None or len(rest) != 1:
        raise file.error(
            "a table of scores has a line for each dataset and a column for each model, or else the columns dataset, "
            f"model and one of scores. This has {listing(names, 30)}. Transpose it, or leave some out with --drop."
        )
    lines = pd.DataFrame(
        {"dataset": _names(file, dataset), "model": _names(file, model), "value": _scores(file, rest[0])}
    )
    if lines.duplicated(["dataset", "model"]).any():
        file.findings.append(note("Several scores of one model on one dataset were averaged."))
    means = lines.groupby(["dataset", "model"])["value"].mean(skipna=False).unstack()
    return means.reindex(index=lines["dataset"].unique(), columns=lines["model"].unique())


def _names(file: PredictionFile, column: str) -> list[str]:
    coded = file.names(column)
    return [coded.values[code] for code in coded.codes]


def _scores(file: PredictionFile, column: str) -> np.ndarray:
    lines = np.arange(len(file))
    scores = file.numbers(column, lines)
    file.refuse(
        column, lines, ~np.isfinite(scores) & ~is_absent(as_text(file.cells(column))), "one number, or nothing,"
    )
    return scores
