"""Figures across datasets."""

from collections.abc import Iterator

from foldwise.report.figures.spec import FigureSpec, only_the
from foldwise.report.mean_ranks import MeanRanks, rankings, win_rows
from foldwise.report.names import counted, label
from foldwise.report.plots import critical_difference, heatmaps, rows
from foldwise.report.results import Results
from foldwise.settings.outline import SchemeOutline

_BIAS_MODELS = 6


def charts(results: Results) -> Iterator[FigureSpec]:
    for ranking in rankings(results):
        yield from _critical_difference(ranking)
        yield from _ranks(results, ranking)
    yield from _wins(results)
    yield from _scheme_bias(results)


def _critical_difference(ranking: MeanRanks) -> Iterator[FigureSpec]:
    if len(ranking.mean_ranks) < 2:
        return
    joined = (
        f"the control, {ranking.control}, and its neighbours that are not told from it"
        if ranking.control
        else "models of which no two are told apart"
    )
    caption = (
        f"Models by their mean rank in {label(ranking.measure)} over {counted(ranking.datasets, 'dataset')}. "
        f"A thick bar joins {joined} by Wilcoxon's signed-rank test, with Holm's correction, at "
        f"{ranking.alpha:g}. That does not show that they are alike. {ranking.friedman} {ranking.note}"
    )
    arguments = {
        "models": list(ranking.mean_ranks),
        "ranks": list(ranking.mean_ranks.values()),
        "groups": ranking.groups(),
    }
    title, place = f"Critical-difference diagram: {ranking.title}", (ranking.scheme, ranking.measure)
    yield FigureSpec("critical_difference", title, caption.strip(), critical_difference.diagram, arguments, *place)


def _ranks(results: Results, ranking: MeanRanks) -> Iterator[FigureSpec]:
    rank, tied = ranking.matrix("rank"), ranking.matrix("tied_with_best")
    if min(rank.shape) < 2:
        return
    most = heatmaps.most_columns(results.outline.figures, rank.columns)
    caption = (
        f"Each model's rank in {label(ranking.measure)} on each dataset: darker is better. A star marks the best, and "
        "a dot each model that the test does not tell from it. A model with no result has a blank."
        + only_the(most, len(rank), "first datasets", "overview")
    )
    arguments = {"rank": rank.head(most).T.astype(float), "tied": tied.head(most).T.eq(True)}
    place = (ranking.scheme, ranking.measure)
    yield FigureSpec("overview", f"Ranks by dataset: {ranking.title}", caption, heatmaps.ranks, arguments, *place)


def _wins(results: Results) -> Iterator[FigureSpec]:
    for scheme, table in win_rows(results).items():
        caption = (
            "For each learner, the datasets on which the first-named method has the better estimate (wins), the same "
            "and the worse. These count any difference, however small: each dataset's section has the tests."
        )
        frame = table[["wins", "ties", "losses"]].assign(label=table["learner"] + ": " + table["comparison"])
        title = f"Bagging against boosting under {scheme}"
        yield FigureSpec("bagging_vs_boosting_wins", title, caption, rows.wins, {"rows": frame}, scheme)


def _scheme_bias(results: Results) -> Iterator[FigureSpec]:
    table = results.table("scheme_bias").dropna(subset="bias")
    for generator, own in table.groupby("generator", sort=False):
        models = list(dict.fromkeys(own["model"]))
        fitted = [model for model in models if model not in results.models_of_type("prior")] or models
        own = own[own["model"].isin(fitted[:_BIAS_MODELS])]
        estimator = [
            _estimator(results.schemes[scheme], measure) for scheme, measure in own[["scheme", "measure"]].to_numpy()
        ]
        caption = (
            "Each scheme's estimate less the true error, which a large fresh sample gives: the mean (its bias) and "
            f"one standard deviation either side (its spread), over {counted(own['draws'].max(), 'dataset')} drawn "
            "from the generator. A good scheme has short lines around zero. One to the left is too hopeful."
            + only_the(_BIAS_MODELS, len(fitted), "first models", "scheme_bias")
        )
        frame = own[["model", "bias", "spread"]].assign(estimator=estimator)
        arguments = {"rows": frame, "title": "Estimate less true error"}
        title = f"Bias and spread of the schemes: {generator}"
        yield FigureSpec("scheme_bias", title, caption, rows.scheme_bias, arguments, subject=str(generator))


def _estimator(scheme: SchemeOutline, measure: str) -> str:
    if measure != "error":
        return f"{scheme.name}: {label(measure).removesuffix(' error')}"
    return f"{scheme.name}: .632+" if scheme.type == "bootstrap" else scheme.name
