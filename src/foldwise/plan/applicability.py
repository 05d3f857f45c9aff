"""Which schemes and models make sense on a dataset."""

from foldwise.errors import StudyError
from foldwise.plan.records import Facts
from foldwise.settings import limits
from foldwise.settings.catalogue import NotApplicable
from foldwise.settings.datasets import Summary
from foldwise.settings.models import Recipe
from foldwise.settings.schemes import Given, Scheme


def count_splits(scheme: Scheme, facts: Facts) -> int:
    """The scheme's splits on the dataset. Raises `NotApplicable` where it has none."""
    if reason := scheme.lacks(facts.summary, facts.moments):
        raise NotApplicable(reason)
    if isinstance(scheme, Given) and (fault := facts.fold_faults.get(scheme.column)):
        raise StudyError(fault)
    units = scheme.units(facts.summary)
    if scheme.count(units) == units > limits.LEAVE_ONE_OUT_FITS:
        raise StudyError(
            f"leaving out each of {units:,} {'rows' if facts.summary.groups is None else 'groups'} is past the "
            f"limit of {limits.LEAVE_ONE_OUT_FITS:,} fits. Use `kfold`, which is as accurate at this size."
        )
    return scheme.count(units)


def check_model(recipe: Recipe, summary: Summary) -> None:
    """Raise `NotApplicable` where the model needs something that the dataset lacks."""
    for part in recipe.parts():
        if reason := part.kind.lacks(summary) or part.misfit(len(summary.classes)):
            raise NotApplicable(reason)


def check_predictions(name: str, scheme: Scheme, summary: Summary, models: int) -> None:
    """Refuse a study whose predictions would dwarf its table. Each has a probability for every class."""
    classes = len(summary.classes)
    values = (summary.rows + summary.test_rows) * scheme.passes * classes * models
    table = summary.rows * (len(summary.features) + 1)
    if values > (most := max(limits.PREDICTED_VALUES, limits.PREDICTED_PER_VALUE * table)):
        raise StudyError(
            f"under '{name}', {models:,} models would predict {values:,.0f} probabilities ({8 * values / 1e9:.1f} GB) "
            f"for its {classes:,} classes, and the limit for this table is {most:,}. Use fewer repeats or models, or "
            "merge rare classes."
        )
