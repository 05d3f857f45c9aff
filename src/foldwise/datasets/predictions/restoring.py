"""An exported study's own scheme and fits, from the columns that only an export has."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from foldwise.datasets.predictions.details import Details, damaged, facts_by_split
from foldwise.datasets.predictions.outputs import Output, OutputReader
from foldwise.datasets.predictions.pairing import Keys
from foldwise.datasets.predictions.prediction_file import Lines
from foldwise.datasets.predictions.side_fits import Places, full_fit, inner_fits
from foldwise.datasets.reading.column_names import listing
from foldwise.datasets.reading.sheet import note
from foldwise.records.arrays import Ints
from foldwise.records.predictions import Predictions
from foldwise.records.sample import FULL_FIT
from foldwise.settings.outline import SchemeOutline
from foldwise.settings.schemes import Inference

_CHANGED = "The splits are no longer those that were exported, so the design was inferred from the lines."


def restore(
    details: Details,
    keys: Keys,
    lines: Mapping[str, Lines],
    reader: OutputReader,
    by_class: Mapping[int, str],
    inferred: SchemeOutline,
    predictions: dict[str, Predictions],
) -> tuple[SchemeOutline, dict[str, Predictions]]:
    """`lines` has those of rows that no split tests too. What an edit of the file has taken away is done without."""
    assert details.origin is not None
    file, scheme, shared = keys.file, details.origin.scheme, next(iter(lines.values()))
    repeat, fold = (_whole_numbers(key.values)[key.codes[shared]] for key in (keys.repeat, keys.fold))
    places = Places(repeat, fold, keys.row.codes[shared])
    splits, n_test = np.unique(np.column_stack([repeat, fold])[repeat != FULL_FIT], axis=0, return_counts=True)
    sizes = {place: fit.n_test for fits in details.fits.values() for place, fit in fits.items()}
    if len(splits) != details.origin.splits or [sizes.get(tuple(each)) for each in splits.tolist()] != n_test.tolist():
        file.findings.append(note(_CHANGED))
        return inferred, predictions
    predictions = {model: replace(own, repeat=splits[:, 0], fold=splits[:, 1]) for model, own in predictions.items()}

    def side_fits(model: str) -> Predictions | None:
        calibrated = predictions[model].calibrated.all()

        def read(prefix: str, positions: Ints) -> Output | None:
            single, named = [prefix + "predicted"], {k: prefix + column for k, column in by_class.items()}
            own = lines[model][positions]
            if not file.columns.keys() >= {*single, *named.values()} or file.is_empty(single[0], own):
                return None
            return reader.read(own, single, named, bool(calibrated))

        found = (full_fit if scheme.declared.needs_full_fit else inner_fits)(places, read)
        return found and replace(found, calibrated=np.full(len(found.n_test), calibrated))

    if scheme.declared.needs_full_fit or scheme.declared.inference is Inference.NESTED:
        beside = {model: found for model in predictions if (found := side_fits(model))}
        if lacking := [model for model in predictions if model not in beside]:
            message = (
                f"Only the test predictions were used, as {listing(lacking)} came without the scheme's other fits."
            )
            file.findings.append(note(message))
            scheme = inferred
        else:
            predictions = {model: Predictions.joined([own, beside[model]]) for model, own in predictions.items()}
    for model, fits in details.fits.items():
        own = predictions[model]
        try:
            known = [fits.get(place) for place in zip(own.repeat.tolist(), own.fold.tolist(), strict=True)]
            predictions[model] = replace(own, **facts_by_split(known, own))
        except (TypeError, ValueError):
            raise damaged(file, model) from None
    return scheme, predictions


def _whole_numbers(texts: list[str]) -> Ints:
    """What is no whole number is no exported split's."""
    return np.array([int(text) if text.removeprefix("-").isdecimal() else -2 for text in texts])
