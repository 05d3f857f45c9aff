"""Predictions made elsewhere, as a study of one dataset under one scheme."""

from collections.abc import Mapping
from hashlib import file_digest
from pathlib import Path

import numpy as np

from foldwise.datasets.auditing.identifiers import ROW_LABEL
from foldwise.datasets.predictions.layouts import Layout
from foldwise.datasets.predictions.outputs import Output, OutputReader
from foldwise.datasets.predictions.pairing import Keys, Pairing
from foldwise.datasets.predictions.prediction_file import Lines, PredictionFile
from foldwise.datasets.reading.cells import from_values
from foldwise.datasets.reading.names import counted, listing, quoted, require, squash
from foldwise.datasets.reading.sheet import note, warning
from foldwise.datasets.typing.target import default_positive
from foldwise.errors import suggest
from foldwise.records.arrays import Floats, Ints
from foldwise.records.panel import Panel
from foldwise.records.predictions import NO_LABEL, Predictions, lacks_of
from foldwise.settings import limits
from foldwise.settings.base import Task
from foldwise.settings.datasets import Summary
from foldwise.settings.measures import MEASURES, RANKED, default_measure
from foldwise.settings.outline import DatasetOutline, Judging, ModelOutline, Outline


def read_predictions(
    path: Path | str,
    truth: str | None = None,
    *,
    name: str | None = None,
    group: str | None = None,
    positive: str | None = None,
    task: Task | None = None,
    measure: str | None = None,
    alpha: float = 0.05,
    margin: float | None = None,
    control: str | None = None,
    threshold: float | None = None,
    seed: int = 1,
) -> tuple[Outline, Panel]:
    """Read a long table, or with `truth` a wide one. The dataset is named after the file, and by default the study."""
    path = Path(path)
    file = PredictionFile(path, truth or "truth")
    layout = Layout.of(file, truth, group)
    keys = Keys.of(file, layout.roles)
    lines = keys.line_up(layout.lines_by_model())
    shared = next(iter(lines.values()))
    target = layout.truth(task)
    y = keys.per_row(target.name, target.values.astype(np.int64) if target.levels else target.values)
    groups = None
    if group_column := layout.roles.get("group"):
        groups = keys.per_row(group_column, file.names(group_column).codes)
    splits = Pairing.of(keys, shared, layout.roles.get("n_train"), groups)

    categories, by_class = layout.classes(target.categories) if target.categories else (None, {})
    classes = categories.levels if categories else ()
    counts = np.bincount(y, minlength=len(classes)).tolist() if classes else []
    for option, value in (("--positive", positive), ("--threshold", threshold)):
        if value is not None and len(classes) != 2:
            found = f"{len(classes)} classes" if classes else "numbers"
            raise file.error(f"{option} needs two classes, but {quoted(target.name)} holds {found}. Leave it out.")
    if positive is not None and categories is not None:
        if np.isnan(code := categories.codes(from_values([positive]))[0]):
            raise file.error(f"--positive: no class is called {quoted(positive)}. {suggest(positive, classes)}")
        positive = classes[int(code)]
    positive = positive or default_positive(classes, counts)

    reader = OutputReader(file, categories, np.array(counts), classes.index(positive) if positive else 1, threshold)
    left_out = layout.left_out(
        reader, shared[np.unique(splits.rows, return_index=True)[1]], bool(group or group_column)
    )
    outputs = _read_outputs(layout, reader, lines, by_class, left_out)
    _remark_on(outputs, reader, y[splits.rows])
    judging = Judging(
        measure=_headline(file, measure, counts, outputs, splits.scheme.type),
        alpha=alpha,
        margin=margin,
        control=None if control is None else require(control, list(outputs), file.name, "--control", "model"),
        positive=positive,
        threshold=_threshold_of_probabilities(file, threshold, outputs),
        seed=seed,
    )
    predictions = {model: _stored(output, splits) for model, output in outputs.items()}
    _warn_of_absent(file, judging.measure, predictions, {} if layout.is_long else left_out)
    summary = Summary(
        task="classification" if classes else "regression",
        target=target.name,
        rows=len(y),
        features=(),
        classes=classes,
        class_counts=tuple(counts),
        positive=positive,
        group=group_column,
        groups=None if groups is None else int(groups.max()) + 1,
        left_out=left_out,
        findings=(*file.findings, *target.findings),
        details={"format": file.sheet.format, "layout": "long" if layout.is_long else "wide"},
    )
    with path.open("rb") as opened:
        digest = file_digest(opened, "sha256").hexdigest()
    stem, scheme = Path(path.name.removesuffix(".gz")).stem, splits.scheme
    dataset = DatasetOutline(name=stem, summary=summary, judging=judging, schemes=(scheme.name,), digest=digest)
    models = tuple(ModelOutline(name=model, type="outside") for model in outputs)
    outline = Outline(name=name or stem, seed=seed, datasets=(dataset,), schemes=(scheme,), models=models)
    return outline, Panel(stem, scheme, judging, y, classes, groups, models, predictions)


def _read_outputs(
    layout: Layout,
    reader: OutputReader,
    lines: Mapping[str, Lines],
    by_class: Mapping[int, str],
    left_out: Mapping[str, str],
) -> dict[str, Output]:
    file = layout.file
    if layout.is_long:
        sources = {model: (own, layout.single) for model, own in lines.items()}
    else:
        sources = {column: (lines[""], [column]) for column in layout.single if column not in left_out}
    if not 0 < len(sources) <= limits.COMPARED_MODELS:
        raise file.error(
            f"it holds the predictions of {counted(len(sources), 'model')}. Give from 1 to {limits.COMPARED_MODELS:,}."
        )
    outputs = {}
    for model, (own, columns) in sources.items():
        flags = file.text(layout.roles["calibrated"], own).values if "calibrated" in layout.roles else []
        output = reader.read(own, columns, by_class, {"false", "0", "no"}.isdisjoint(map(str.lower, flags)))
        if output is None:
            raise file.error(f"model {quoted(model)} has no predictions. Fill them in, or remove the model.")
        outputs[model] = output
    return outputs


def _remark_on(outputs: Mapping[str, Output], reader: OutputReader, y: Ints) -> None:
    """Tell how scores were read, where the file cannot say."""
    findings = reader.file.findings
    if cuts := {model: output.cut for model, output in outputs.items() if output.cut is not None}:
        cut = next(iter(cuts.values()))
        findings.append(note(f"The scores of {listing(list(cuts))} are no probabilities; above {cut:g} is positive."))
    if len(reader.classes) == 2 and 0 < (is_positive := y == reader.positive).sum() < len(y):

        def lean(scores: Floats) -> float:
            return scores[is_positive, reader.positive].mean() - scores[~is_positive, reader.positive].mean()

        leans = np.array([lean(output.scores) for output in outputs.values()])
        if (leans < 0).any() and not (leans > 0).any():
            named = quoted(reader.classes[reader.positive])
            message = (
                f"No model scores the positive class, {named}, higher. If the scores are the other's, set --positive."
            )
            findings.append(warning(message))


def _warn_of_absent(
    file: PredictionFile, measure: str, predictions: Mapping[str, Predictions], left_out: Mapping[str, str]
) -> None:
    """Name the columns that a user may look for on the leaderboard in vain."""
    for column, reason in left_out.items():
        if not ROW_LABEL.fullmatch(squash(column)):
            file.findings.append(warning(f"Took {quoted(column)} for no model: {reason}."))
    needs = MEASURES[measure].needs
    if absent := [model for model, stored in predictions.items() if needs in lacks_of(stored)]:
        message = f"{listing(absent)} gave no {needs}, and so no {measure}. --measure chooses another measure."
        file.findings.append(warning(message))


def _headline(
    file: PredictionFile, measure: str | None, counts: list[int], outputs: Mapping[str, Output], scheme: str
) -> str:
    """By default, a measure that every model has."""
    if measure is not None:
        suitable = [name for name in RANKED if MEASURES[name].task == ("classification" if counts else "regression")]
        if measure not in suitable:
            raise file.error(
                f"--measure: {quoted(measure)} does not rank these predictions. {suggest(measure, suitable)}"
            )
        return measure
    if any((output.labels == NO_LABEL).any() for output in outputs.values()):
        return "auc"
    if counts and (scheme == "loo" or any(np.isnan(output.scores).any() for output in outputs.values())):
        return "error"
    return default_measure(counts)


def _threshold_of_probabilities(
    file: PredictionFile, threshold: float | None, outputs: Mapping[str, Output]
) -> float | None:
    """The threshold, unless it has already cut all scores that there are."""
    chances = [model for model, own in outputs.items() if own.calibrated and not np.isnan(own.scores).any()]
    if threshold is not None and chances and not 0 < threshold < 1:
        raise file.error(f"--threshold must lie between 0 and 1, as {listing(chances)} gave probabilities.")
    return threshold if chances or all(output.cut is None for output in outputs.values()) else None


def _stored(output: Output, splits: Pairing) -> Predictions:
    per_split = {"repeat": splits.repeat, "fold": splits.fold, "n_train": splits.n_train}
    calibrated = np.full(len(splits.n_test), output.calibrated)
    return Predictions.of(splits.rows, output.scores, output.labels, splits.n_test, calibrated=calibrated, **per_split)
