"""Predictions made elsewhere, as a study of one dataset under one scheme."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from foldwise.datasets.auditing.identifiers import ROW_LABEL
from foldwise.datasets.predictions.details import COLUMN, Details, Origin
from foldwise.datasets.predictions.direction import check_direction
from foldwise.datasets.predictions.gaps import complete_lines
from foldwise.datasets.predictions.layouts import Layout
from foldwise.datasets.predictions.options import Options
from foldwise.datasets.predictions.outputs import Output, OutputReader
from foldwise.datasets.predictions.pairing import Keys, Pairing
from foldwise.datasets.predictions.prediction_file import Lines, PredictionFile
from foldwise.datasets.predictions.restoring import restore
from foldwise.datasets.reading.cells import from_values
from foldwise.datasets.reading.column_names import fold, listing, quoted, require, squash
from foldwise.datasets.reading.sheet import note, warning
from foldwise.datasets.typing.categories import Categories
from foldwise.datasets.typing.target import default_positive
from foldwise.errors import counted, suggest
from foldwise.records.arrays import Floats
from foldwise.records.panel import Panel
from foldwise.records.predictions import NO_LABEL, Predictions, lacks_of
from foldwise.records.sample import FULL_FIT
from foldwise.records.table import Factor
from foldwise.records.task import task_of
from foldwise.settings import limits
from foldwise.settings.datasets import Summary
from foldwise.settings.measures import MEASURES, RANKED, default_measure
from foldwise.settings.outline import DatasetOutline, Judging, ModelOutline, Outline, SchemeOutline


def read_predictions(path: Path, options: Options) -> tuple[Outline, Panel]:
    """Read a long table, or with `truth` a wide one. The dataset is named after the file, and by default the study."""
    file = PredictionFile(path, options.truth or "truth", options.drop)
    layout = Layout.of(file, options)
    details = Details.of(file, layout.roles.get(COLUMN), layout.lines_by_model())
    origin = details.origin
    if origin:
        layout = layout.as_exported(origin, options)
        asked = origin.judging.model_dump(include={"positive", "threshold"})
        options = options.model_copy(update=asked | options.given("positive", "threshold"))
    target = layout.truth(options.task, origin)
    if not layout.is_long and not (complete := complete_lines(layout, target)).all():
        file.keep(complete)
        target = layout.truth(options.task, origin)
    file.refuse(target.name, np.arange(len(file)), np.isnan(target.values), "the true value")

    keys = Keys.of(file, layout.roles)
    lines = every_line = keys.line_up(layout.lines_by_model())
    if origin and str(FULL_FIT) in keys.repeat.values:
        untested = keys.repeat.values.index(str(FULL_FIT))
        lines = {model: own[keys.repeat.codes[own] != untested] for model, own in lines.items()}
    shared = next(iter(lines.values()))
    y = keys.per_row(
        target.name, np.arange(len(file)), target.values.astype(np.int64) if target.levels else target.values
    )
    # The lines of a model that was added to an export need not repeat what is known of each row.
    described = np.concatenate([every_line[model] for model in details.models or every_line])
    group_column, weight_column = layout.roles.get("group"), layout.roles.get("weight")
    groups = keys.per_row(group_column, described, file.names(group_column, described).codes) if group_column else None
    weights = _weights(keys, weight_column, described) if weight_column else None
    splits = Pairing.of(keys, shared, layout.roles.get("n_train"), groups)

    categories, by_class = layout.classes(target.categories) if target.categories else (None, {})
    classes = categories.levels if categories else ()
    counts = np.bincount(y, minlength=len(classes)).tolist() if classes else []
    positive = _positive(file, options, target.name, categories, counts)
    reader = OutputReader(
        file, categories, np.array(counts), classes.index(positive) if positive else 1, options.threshold
    )
    once = shared[np.unique(splits.rows, return_index=True)[1]]
    left_out = layout.left_out(reader, once, bool(options.group or group_column))
    outputs = _read_outputs(layout, reader, lines, by_class, left_out, options.reverse)
    if len(classes) == 2 and "none" not in map(fold, options.reverse):
        split = np.repeat(np.arange(len(splits.n_test)), splits.n_test)
        check_direction(outputs, reader, y[splits.rows], split, len(y))

    predictions = {model: _stored(output, splits) for model, output in outputs.items()}
    scheme = splits.scheme
    if origin:
        scheme, predictions = restore(details, keys, every_line, reader, by_class, scheme, predictions)
    judging = _judging(file, options, origin, counts, outputs, scheme).model_copy(update={"positive": positive})
    _warn_of_absent(file, judging.measure, predictions, {} if layout.is_long else left_out)
    factors = _factors(keys, origin, described)
    site = next((factor for factor in factors if origin and factor.name == origin.site), None)
    summary = Summary(
        task=task_of(len(classes)).name,
        target=origin.target if origin else target.name,
        rows=len(y),
        features=(),
        classes=classes,
        class_counts=tuple(counts),
        positive=positive,
        group=origin.group if origin and options.group is None else group_column,
        groups=None if groups is None else int(groups.max()) + 1,
        weights=weight_column,
        site=site.name if site else None,
        sites=site.levels if site else (),
        subgroups=tuple(factor.name for factor in factors if factor is not site),
        left_out=left_out,
        findings=(*(origin.warnings if origin else ()), *file.findings, *target.findings),
        details={"format": file.sheet.format, "layout": "long" if layout.is_long else "wide"},
    )
    dataset = DatasetOutline(
        name=file.stem, summary=summary, judging=judging, schemes=(scheme.name,), digest=file.digest
    )
    models = tuple(details.models.get(model) or _outline(model, own) for model, own in predictions.items())
    name = options.name or file.stem
    outline = Outline(name=name, seed=judging.seed, datasets=(dataset,), schemes=(scheme,), models=models)
    return outline, Panel(file.stem, scheme, judging, y, classes, groups, models, predictions, weights, factors)


def _outline(name: str, stored: Predictions) -> ModelOutline:
    """An export without details still has `prior`, which gives all rows of a split one prediction."""
    firsts = stored.offsets[:-1].repeat(stored.n_test)
    if name == "prior" and (stored.scores == stored.scores[firsts]).all():
        return ModelOutline(name=name, type="prior", section="references", rank=False)
    return ModelOutline(name=name, type="outside")


def _weights(keys: Keys, column: str, lines: Lines) -> Floats:
    weights = keys.file.finite_numbers(column, lines)
    keys.file.refuse(column, lines, weights <= 0, "a weight above 0")
    return keys.per_row(column, lines, weights)


def _factors(keys: Keys, origin: Origin | None, lines: Lines) -> tuple[Factor, ...]:
    file, factors = keys.file, []
    for each in origin.breakdowns if origin else ():
        if each.column in file.columns:
            codes = Categories(each.levels).codes(file.cells(each.column, lines))
            file.refuse(each.column, lines, np.isnan(codes), f"one of {listing(each.levels)}")
            factors.append(Factor(each.name, each.levels, keys.per_row(each.column, lines, codes.astype(np.int64))))
    return tuple(factors)


def _positive(
    file: PredictionFile, options: Options, target: str, categories: Categories | None, counts: list[int]
) -> str | None:
    classes = categories.levels if categories else ()
    if len(classes) != 2:
        for option in options.given("positive", "threshold", "reverse"):
            found = f"{len(classes)} classes" if classes else "numbers"
            raise file.error(f"--{option} needs two classes, but {quoted(target)} holds {found}. Leave it out.")
    if options.positive is None or categories is None:
        return default_positive(classes, counts)
    if np.isnan(code := categories.codes(from_values([options.positive]))[0]):
        advice = suggest(options.positive, classes)
        raise file.error(f"--positive: no class is called {quoted(options.positive)}. {advice}")
    return classes[int(code)]


def _read_outputs(
    layout: Layout,
    reader: OutputReader,
    lines: Mapping[str, Lines],
    by_class: Mapping[int, str],
    left_out: Mapping[str, str],
    reverse: tuple[str, ...],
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
    turned = [require(name, list(sources), file.name, "--reverse", "model") for name in reverse if fold(name) != "none"]
    outputs = {}
    for model, (own, columns) in sources.items():
        flags = file.text(layout.roles["calibrated"], own).values if "calibrated" in layout.roles else []
        calibrated = {"false", "0", "no"}.isdisjoint(map(str.lower, flags))
        output = replace(reader, reverse=model in turned).read(own, columns, by_class, calibrated)
        if output is None:
            raise file.error(f"model {quoted(model)} has no predictions. Fill them in, or remove the model.")
        if model in turned and output.names_classes:
            raise file.error(f"--reverse: {quoted(model)} names the classes, so it has no direction. Leave it out.")
        if output.cut is not None:
            side = "below" if model in turned else "above"
            file.findings.append(
                note(f"The scores of {quoted(model)} are no probabilities; {side} {output.cut:g} is positive.")
            )
        outputs[model] = output
    if turned:
        file.findings.append(note(f"A low value of {listing(turned)} was taken to mean the positive class."))
    return outputs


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


def _judging(
    file: PredictionFile,
    options: Options,
    origin: Origin | None,
    counts: list[int],
    outputs: Mapping[str, Output],
    scheme: SchemeOutline,
) -> Judging:
    task = task_of(len(counts)).name
    suitable = [name for name, kind in MEASURES.items() if kind.task == task]
    ranking = [name for name in suitable if name in RANKED]
    if options.measure not in (None, *ranking):
        advice = suggest(options.measure, ranking)
        raise file.error(f"--measure: {quoted(str(options.measure))} does not rank these predictions. {advice}")
    for name in set(options.measures).difference(suitable):
        raise file.error(f"--measures: {quoted(name)} is no measure of these predictions. {suggest(name, suitable)}")
    given = options.given("measure", "measures", "alpha", "margin", "seed")
    given["threshold"] = _threshold_of_probabilities(file, options.threshold, outputs)
    if options.control is not None:
        given["control"] = require(options.control, list(outputs), file.name, "--control", "model")
    judging = origin.judging if origin else Judging(measure=_shared_measure(counts, outputs, scheme))
    # A margin is in the units of the measure that it was set for.
    stale = {"margin": None} if given.get("measure", judging.measure) != judging.measure else {}
    return judging.model_copy(update=stale | given)


def _shared_measure(counts: list[int], outputs: Mapping[str, Output], scheme: SchemeOutline) -> str:
    """A measure that every model has."""
    if any((output.labels == NO_LABEL).any() for output in outputs.values()):
        return "auc"
    unranked = scheme.declared.inference.leaves_one_out or any(output.is_labels_only for output in outputs.values())
    return default_measure(counts, has_auc=not unranked)


def _threshold_of_probabilities(
    file: PredictionFile, threshold: float | None, outputs: Mapping[str, Output]
) -> float | None:
    """The threshold, unless it has already cut all scores that there are."""
    chances = [model for model, own in outputs.items() if own.calibrated and not own.is_labels_only]
    if threshold is not None and chances and not 0 < threshold < 1:
        raise file.error(f"--threshold must lie between 0 and 1, as {listing(chances)} gave probabilities.")
    return threshold if chances or all(output.cut is None for output in outputs.values()) else None


def _stored(output: Output, splits: Pairing) -> Predictions:
    per_split = {"repeat": splits.repeat, "fold": splits.fold, "n_train": splits.n_train}
    calibrated = np.full(len(splits.n_test), output.calibrated)
    return Predictions.of(splits.rows, output.scores, output.labels, splits.n_test, calibrated=calibrated, **per_split)
