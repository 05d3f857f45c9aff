"""Fitting a model on all the rows that it was validated on, and writing its file."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from foldwise.datasets.features import Features
from foldwise.models.build import build
from foldwise.models.fitting import final_sample, final_seed
from foldwise.records.table import Table
from foldwise.saved import archive
from foldwise.saved.model import numeric_places
from foldwise.saved.novelty import Extent
from foldwise.settings.models import Recipe
from foldwise.settings.outline import DatasetOutline
from foldwise.steps.decided import decided


def fit_and_save(
    path: Path,
    recipe: Recipe,
    table: Table,
    features: Features,
    dataset: DatasetOutline,
    about: Mapping[str, Any],
    own_modules: Callable[[], Sequence[ModuleType]] = tuple,
) -> list[str]:
    """Returns what had to be pickled.

    `own_modules` tells, after the fit, which of the user's modules must travel with a pickle.
    """
    sample, judging, summary = final_sample(table), dataset.judging, dataset.summary
    fitted = build(recipe).fit(table, sample, final_seed(judging.seed))
    model = decided(fitted, table, sample.prior(table), judging, judging.positive, judging.measure)

    kinds = [part.kind for part in recipe.parts()]
    reads = set(model.selected or recipe.columns or summary.features) if any(kind.learns for kind in kinds) else set()
    numeric = [j for j in numeric_places(features) if features.features[j].name in reads]
    roles = {role for kind in kinds for role in kind.predicts_from}
    described = {
        **about,
        "target": summary.target,
        "classes": table.classes,
        "positive": judging.positive,
        "threshold": None if model is fitted else judging.threshold,
        "rows": len(sample),
        "reads": [name for name in summary.features if name in reads],
        "group": summary.group if "group" in roles else None,
        "time": summary.time if "time" in roles else None,
        "recipe": recipe.model_dump(mode="json", exclude_defaults=True),
        "chosen": model.chosen,
    }
    parts = {
        "model": model,
        "features": features.reading_only(reads)
        .with_scores([vars(kind).get("column", "") for kind in kinds])
        .to_json(),
        "prior": sample.prior(table),
        "extent": Extent.of(table.x[: len(sample)], numeric),
    }
    return archive.write(path, described, parts, own_modules())
