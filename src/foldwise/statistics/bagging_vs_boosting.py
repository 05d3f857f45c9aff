"""Each learner alone, bagged and boosted."""

from collections.abc import Iterator, Mapping, Sequence
from math import nan

import numpy as np
import pandas as pd

from foldwise.settings.measures import as_loss
from foldwise.settings.outline import ModelOutline
from foldwise.statistics import ranks
from foldwise.statistics.frames import Piece
from foldwise.statistics.pooled import Pooled

_CONTESTS = (("bagging", "single"), ("boosting", "single"), ("bagging", "boosting"))


def bagging_vs_boosting(
    models: Sequence[ModelOutline], measure: str, values: Mapping[str, float], tests: Piece | None
) -> Iterator[Piece]:
    """`tests` are the measure's comparisons of all pairs."""
    reference = next((values[model.name] for model in models if model.type == "xgboost"), nan)

    results: dict[tuple[str, str], tuple[float, float, str]] = {}
    if tests is not None:
        columns = (tests[key] for key in ("model_a", "model_b", "p_holm", "p_adjusted", "verdict"))
        for a, b, holm, adjusted, verdict in zip(*columns, strict=True):
            results[a, b] = (holm, adjusted, str(verdict))
            results[b, a] = (holm, adjusted, {"a": "b", "b": "a"}.get(verdict, str(verdict)))

    def worded(a: str, b: str, if_a: str, if_b: str) -> str:
        verdict = results.get((a, b), (nan, nan, ""))[2]
        return {"a": if_a, "b": if_b}.get(verdict, verdict)

    for learner, ensembles in _wrapped(models).items():
        bagged, boosted = ensembles.get("bagging", ""), ensembles.get("adaboost", "")
        single, bagging, boosting = (values.get(name, nan) for name in (learner, bagged, boosted))
        yield {
            "learner": learner,
            "single": single,
            "bagging": bagging,
            "boosting": boosting,
            "reference": reference,
            "difference": bagging - boosting,
            "p_holm": results.get((bagged, boosted), (nan,))[0],
            "p_adjusted": results.get((bagged, boosted), (nan, nan))[1],
            "verdict": worded(bagged, boosted, "bagging", "boosting"),
            "measure": measure,
            "bagging_model": bagged,
            "boosting_model": boosted,
            "bagging_gain": as_loss(measure, single) - as_loss(measure, bagging),
            "boosting_gain": as_loss(measure, single) - as_loss(measure, boosting),
            "bagging_verdict": worded(bagged, learner, "better", "worse"),
            "boosting_verdict": worded(boosted, learner, "better", "worse"),
        }


def overall(models: Sequence[ModelOutline], pooled: Pooled, alpha: float) -> Iterator[Piece]:
    """The one conclusion, over all learners and datasets, and then each learner's, with Bonferroni's correction."""
    both = {
        learner: (own["bagging"], own["adaboost"])
        for learner, own in _wrapped(models).items()
        if len(own) == 2 and set(own.values()) <= set(pooled.models)
    }
    pooled = pooled.having([name for pair in both.values() for name in pair])
    if not both or pooled.by_draw.empty:
        return
    contrasts = {"": list(both.values())} | {learner: [pair] for learner, pair in both.items() if len(both) > 1}
    found, losses = pooled.mean_differences(list(contrasts.values())), pooled.losses

    def worded(p: float, lean: float) -> str:
        return "" if np.isnan(p) else "unclear" if p >= alpha else "bagging" if lean < 0 else "boosting"

    for row, (learner, pairs) in enumerate(contrasts.items()):
        bagging, boosting = (losses[list(side)].to_numpy().mean(axis=1) for side in zip(*pairs, strict=True))
        differences = ranks.denoised(bagging - boosting, np.abs(bagging))
        tests = len(both) if learner else 1
        difference, reach = pooled.sign * found.difference[row], found.reach(alpha / 2 / tests)[row]
        new = ranks.wilcoxon_p(differences) if len(losses) > 1 else nan
        p, p_new = np.minimum(np.array([found.p[row], new]) * tests, 1)
        yield {
            "learner": learner,
            "datasets": len(losses),
            "scaled": pooled.is_scaled,
            "bagging": pooled.sign * bagging.mean(),
            "boosting": pooled.sign * boosting.mean(),
            "difference": difference,
            "low": difference - reach,
            "high": difference + reach,
            "p": p,
            "verdict": worded(p, found.difference[row]),
            "p_new": p_new,
            "verdict_new": worded(p_new, ranks.signed_rank_sum(differences)),
        }


def wins(ensembles: pd.DataFrame, counted_as: Mapping[str, str]) -> Iterator[Piece]:
    """From the table `bagging_vs_boosting`, by each dataset's own measure."""
    for (scheme, learner), own in ensembles.groupby(["scheme", "learner"], sort=False):
        by_dataset = own.groupby([own["dataset"].map(counted_as), "measure"])[["single", "bagging", "boosting"]].mean()
        losses = pd.DataFrame([as_loss(measure, row) for (_, measure), row in by_dataset.iterrows()], dtype=float)
        for a, b in _CONTESTS:
            both = losses[[a, b]].dropna().to_numpy()
            if len(both):
                differences = ranks.denoised(both[:, 0] - both[:, 1], np.abs(both).max(axis=1))
                yield {"scheme": scheme, "learner": learner, "comparison": f"{a} vs {b}"} | ranks.record(differences)


def _wrapped(models: Sequence[ModelOutline]) -> dict[str, dict[str, str]]:
    """Each learner's ensembles, by kind. Of two of one kind, the first."""
    wrapped: dict[str, dict[str, str]] = {}
    for model in models:
        if model.type in ("bagging", "adaboost") and model.members:
            wrapped.setdefault(model.members[0], {}).setdefault(model.type, model.name)
    return wrapped
