"""Each learner alone, bagged and boosted."""

from collections.abc import Iterator, Mapping, Sequence
from math import nan

from foldwise.settings.measures import as_loss
from foldwise.settings.outline import ModelOutline
from foldwise.statistics.frames import Block


def bagging_vs_boosting(
    models: Sequence[ModelOutline], measure: str, values: Mapping[str, float], tests: Block | None
) -> Iterator[Block]:
    """`tests` are the measure's comparisons of all pairs. Of two ensembles of one kind over a learner, the first."""
    wrapped: dict[str, dict[str, str]] = {}
    for model in models:
        if model.type in ("bagging", "adaboost") and model.members:
            wrapped.setdefault(model.members[0], {}).setdefault(model.type, model.name)
    reference = next((values[model.name] for model in models if model.type == "xgboost"), nan)

    results: dict[tuple[str, str], tuple[float, str]] = {}
    if tests is not None:
        for a, b, p, verdict in zip(*(tests[key] for key in ("model_a", "model_b", "p_holm", "verdict")), strict=True):
            results[a, b] = (p, str(verdict))
            results[b, a] = (p, {"a": "b", "b": "a"}.get(verdict, str(verdict)))

    def worded(a: str, b: str, if_a: str, if_b: str) -> str:
        verdict = results.get((a, b), (nan, ""))[1]
        return {"a": if_a, "b": if_b}.get(verdict, verdict)

    for learner, ensembles in wrapped.items():
        bagged, boosted = ensembles.get("bagging", ""), ensembles.get("adaboost", "")
        single, bagging, boosting = (values.get(name, nan) for name in (learner, bagged, boosted))
        yield {
            "learner": learner,
            "single": single,
            "bagging": bagging,
            "boosting": boosting,
            "reference": reference,
            "difference": bagging - boosting,
            "p_holm": results.get((bagged, boosted), (nan, ""))[0],
            "verdict": worded(bagged, boosted, "bagging", "boosting"),
            "measure": measure,
            "bagging_model": bagged,
            "boosting_model": boosted,
            "bagging_gain": as_loss(measure, single) - as_loss(measure, bagging),
            "boosting_gain": as_loss(measure, single) - as_loss(measure, boosting),
            "bagging_verdict": worded(bagged, learner, "better", "worse"),
            "boosting_verdict": worded(boosted, learner, "better", "worse"),
        }
