"""What each setting of a `vary` adds: the main effects of a factorial design."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from foldwise.settings.outline import ModelOutline
from foldwise.statistics.frames import Piece
from foldwise.statistics.pooled import Pooled


def ablation(models: Sequence[ModelOutline], pooled: Pooled, alpha: float) -> Iterator[Piece]:
    """The rows for each varied model. Its intervals hold together, by Bonferroni's bound."""
    varied = defaultdict(list)
    for model in models:
        if model.variant_of and model.name in pooled.by_draw.dropna(axis=1, how="all"):
            varied[model.variant_of].append(model)
    for name, variants in varied.items():
        own = pooled.having([model.name for model in variants])
        levels = list(_levels(variants)) if len(own.by_draw) else []
        is_first = np.array([at == first for _, _, at, first in levels], bool)
        if not (effects := int((~is_first).sum())):
            continue
        found = own.mean_differences([list(zip(at, first, strict=True)) for _, _, at, first in levels])
        effect, reach = own.sign * found.difference + 0.0, np.where(is_first, np.nan, found.reach(alpha / 2 / effects))
        p = np.where(is_first, np.nan, np.minimum(found.p * effects, 1))
        verdict = np.where(p < alpha, np.where(found.difference < 0, "better", "worse"), "unclear")
        yield {
            "model": name,
            "setting": np.array([each[0] for each in levels], object),
            "level": np.array([each[1] for each in levels], object),
            "effect": effect,
            "low": effect - reach,
            "high": effect + reach,
            "value": own.sign * np.array([own.losses[at].mean(axis=None) for _, _, at, _ in levels]),
            "p": p,
            "verdict": np.where(np.isnan(p), "", verdict),
        }


def _levels(variants: Sequence[ModelOutline]) -> Iterator[tuple[str, str, list[str], list[str]]]:
    """Each setting and level, with the models at that level, and those that differ from them only in having the first.

    Where a model failed, its counterpart is left out too, so that no other setting's effect creeps in.
    """
    names = {frozenset(model.levels.items()): model.name for model in variants}
    for setting, first in variants[0].levels.items():
        for level in dict.fromkeys(model.levels[setting] for model in variants):
            matched = {
                model.name: names[other]
                for model in variants
                if model.levels[setting] == level
                and (other := frozenset((model.levels | {setting: first}).items())) in names
            }
            if matched:
                yield setting, level, list(matched), list(matched.values())
