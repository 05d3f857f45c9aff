"""Other protocols for comparing models on error. Each gives two-sided p values, as models × models."""

from functools import cache

import numpy as np
from scipy import stats

from benchmarks.verdicts.studies import ALPHA, Study
from foldwise.records.arrays import Floats
from foldwise.statistics.paired import corrected_t, normal_p, ratio, student_p


def corrected(study: Study) -> Floats:
    """Nadeau and Bengio's corrected t, on the study's scored splits."""
    return corrected_t(_differences(_errors(study)), next(iter(study.results.values())).design.test_to_train)[1]


def five_by_two(study: Study) -> Floats:
    """Dietterich's 5×2 paired t."""
    gaps = _differences(_errors(study))
    variance = gaps.reshape(*gaps.shape[:2], 5, 2).var(axis=-1, ddof=1).mean(axis=-1)
    return student_p(ratio(gaps[..., 0], np.sqrt(variance)), 5)


def tukey(study: Study, together: bool = False) -> Floats:
    """Tukey's test on 5 × 5 folds, by repeated-measures analysis of variance: of each pair alone, or all together."""
    errors = _errors(study)[:, :25]
    models, splits = errors.shape
    if not together:
        gaps = _differences(errors)
        return student_p(ratio(gaps.mean(axis=-1), gaps.std(axis=-1, ddof=1) / np.sqrt(splits)), splits - 1)
    residuals, df = errors - errors.mean(axis=0) - errors.mean(axis=1)[:, None] + errors.mean(), (models - 1) * 24
    q = ratio(np.abs(_differences(errors).mean(axis=-1)), np.sqrt((residuals**2).sum() / df / splits))
    # SciPy takes milliseconds for each p, and only the side of `ALPHA` is needed.
    return np.where(q > _tukeys_bar(models, df), 0.0, 1.0)


def bates(study: Study) -> Floats:
    """Bates, Hastie and Tibshirani's standard error from nested cross-validation, within their bounds on it."""
    design = next(iter(study.results.values())).design
    assert design.nesting is not None
    folds, results = design.nesting.folds, study.results.values()
    gaps = _differences(np.stack([own.tested.labels != own.tested.y for own in results]).astype(float))
    inner = _differences(np.stack([own["error"].spread.inner_values for own in study.measured.values()]))
    by_split = np.split(gaps, np.cumsum(design.n_test)[:-1], axis=-1)
    outer = np.stack([own.mean(axis=-1) for own in by_split], axis=-1)
    noise = np.mean([own.var(axis=-1, ddof=1) / own.shape[-1] for own in by_split], axis=0)
    naive = gaps.var(axis=-1) / design.rows
    squared = np.clip((folds - 1) / folds * (((inner - outer) ** 2).mean(axis=-1) - noise), naive, folds * naive)
    return normal_p(ratio(gaps.mean(axis=-1), np.sqrt(squared)))


@cache
def _tukeys_bar(models: int, df: int) -> float:
    return float(stats.studentized_range.isf(ALPHA, models, df))


def _errors(study: Study) -> Floats:
    return np.stack([own["error"].spread.by_split for own in study.measured.values()])


def _differences(by_model: Floats) -> Floats:
    return by_model[:, None] - by_model
