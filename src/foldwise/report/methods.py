"""A methods paragraph, written from what was run."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from foldwise.errors import counted
from foldwise.report.designs import scheme_phrase, test_phrase
from foldwise.report.names import label, listed, printable
from foldwise.report.prose import cite, code, name, names
from foldwise.report.results import Results
from foldwise.report.rounding import percent
from foldwise.report.sections.data import encoding, preparation
from foldwise.settings.measures import ONE_SIDED, default_measure
from foldwise.settings.models import KINDS
from foldwise.settings.outline import DatasetOutline, ModelOutline
from foldwise.settings.tuning import Tuning

_EVERY = 1000
_IDLE = (("prune", False), ("random_cuts", False), ("subsample", 1))
"""Settings that switch nothing on."""
_VARIANCES = {
    "guarded_t": (
        "The guarded t-test is foldwise's own: to the sampling variance of the test rows it adds a bound on what the "
        f"overlapping training sets contribute, in the manner of the corrected resampled t-test{cite('nadeau2003')}."
    ),
    "nested_t": (
        "The measured variance is foldwise's own: to the sampling variance of the test rows it adds what the rows "
        "contribute in training, as measured by refitting without each pair of folds; nested cross-validation"
        f"{cite('bates2024')} uses the same fits."
    ),
    "mcnemar_5x2": "The mean table's variance was taken as 11/20 of one table's, to allow for the halves' overlap.",
}
_HONEST = {
    "nested": f"repeating the choice on each training set's inner folds{cite('varma2006')}",
    "bootstrap": f"bootstrap bias correction{cite('tsamardinos2018')}",
}
_TEST_SOURCES = {
    "mcnemar_exact": ("mcnemar1947",),
    "mcnemar_clustered": ("obuchowski1998",),
    "mcnemar_5x2": ("mcnemar1947",),
    "delong": ("delong1988",),
}


def passages(results: Results) -> list[str]:
    """The paragraph's parts on the data, the models and the statistics, with names and citations marked."""
    estimates = results.table("estimates")
    if estimates.empty:
        return []
    if not any(dataset.schemes for dataset in results.outline.datasets):
        scope = f"{counted(len(results.models), 'model')} on {counted(len(results.outline.datasets), 'dataset')}"
        return [" ".join([f"We compared the given scores of {scope} with foldwise.", *_further(results)])]
    finished, with_results = set(estimates["model"]), set(estimates["dataset"])
    models = [model for model in results.outline.models if model.name in finished]
    datasets = [dataset for dataset in results.outline.datasets if dataset.name in with_results]
    files = [dataset for dataset in datasets if dataset.twin_of not in with_results]
    version = results.outline.versions.get("foldwise", "")
    opening = (
        f"We compared {counted(len(models), 'model')} on {_datasets(files)}, using "
        f"{f'foldwise {version}'.strip()} with seed {results.outline.seed}."
    )
    failed = len(results.problems("failed")[["dataset", "scheme", "model"]].drop_duplicates())
    left_out = [f"We left out {counted(failed, 'combination')} of dataset, scheme and model that failed."] * (
        failed > 0
    )
    parts = (
        [opening, *_data(datasets, models)],
        [
            *_models(models, datasets),
            *_tuning(results, models, datasets),
            *_resampling(results, models, datasets),
            *left_out,
        ],
        [*_tests(results, datasets), *_choice(results, datasets), *_further(results)],
    )
    return [" ".join(sentences) for sentences in parts if sentences]


def _datasets(datasets: list[DatasetOutline]) -> str:
    families: dict[str, list[DatasetOutline]] = {}
    for dataset in datasets:
        families.setdefault(dataset.family or dataset.name, []).append(dataset)
    phrases = []
    for family, (first, *rest) in families.items():
        summary = first.summary
        facts = [f"{len(rest) + 1} draws of {summary.rows:,} rows" if rest else counted(summary.rows, "row")]
        facts += [counted(len(summary.features), "feature")] if summary.features else []
        facts.append(counted(len(summary.classes), "class", "classes") if summary.classes else "a numeric target")
        phrases.append(f"{name(family)} ({', '.join(facts)})")
    return f"{len(phrases)} datasets: {listed(phrases, _EVERY)}" if len(phrases) > 1 else phrases[0]


def _data(datasets: list[DatasetOutline], models: list[ModelOutline]) -> Iterator[str]:
    twins = {dataset.twin for dataset in datasets}
    for dataset in {each.family or each.name: each for each in datasets if each.name not in twins}.values():
        yield from preparation(dataset, most_columns=12)
        if dataset.twin:
            yield (
                f"As {names(dataset.summary.suspects, _EVERY)} may leak the outcome, {name(dataset.name)} was also "
                f"analysed without it, as {name(dataset.twin)}, on which the conclusions rest."
            )
    yield from encoding(models, datasets)


def _models(models: list[ModelOutline], datasets: list[DatasetOutline]) -> Iterator[str]:
    if outside := [model.name for model in models if model.type == "outside"]:
        yield f"The predictions of {names(outside, _EVERY)} were made elsewhere."
    alike: dict[tuple[str, str], list[ModelOutline]] = {}
    for model in models:
        if model.type != "outside":
            alike.setdefault((model.type, _settings(model)), []).append(model)
    phrases = []
    for (kind, settings), group in alike.items():
        called, sources = code(kind), ["pedregosa2011"] * kind.startswith("sklearn.")
        if declared := KINDS.get(kind):
            cited = (source for each in datasets for source in declared.sources_for(len(each.summary.classes)))
            called, sources = declared.phrase, list(dict.fromkeys(cited))
        members = [" + ".join(map(name, model.members)) for model in group if model.members]
        phrases.append(f"{called}{cite(*sources)}{f' over {listed(members, _EVERY)}' if members else ''}{settings}")
    if phrases:
        yield f"The models were {'; '.join(phrases)}."


def _settings(model: ModelOutline) -> str:
    values = dict(model.settings)
    tuned = values.pop("tune", {})
    steps = [phrase(values.pop(step)) for step, phrase in _STEPS.items() if step in values]
    values.pop("input", None)
    values |= values.pop("params", {})
    written = [
        f"{key} = {_value(value)}"
        for key, value in values.items()
        if key not in tuned and value not in (None, {}, [], ()) and (key, value) not in _IDLE
    ]
    for key, tried in tuned.items():
        if isinstance(tried, dict):
            written.append(f"{key} tuned between {_value(tried['low'])} and {_value(tried['high'])}")
        else:
            written.append(f"{key} tuned over {listed([_value(each) for each in tried], _EVERY)}")
    return f", with {listed([*map(printable, written), *steps], _EVERY)}" if written or steps else ""


def _selected(select: dict[str, Any]) -> str:
    by = {"anova": "the ANOVA F statistic", "mutual_information": "mutual information", "lasso": "the lasso"}
    amount = select.get("k") or f"{percent(select['share'])} of"
    return f"the best {amount} features by {by[select.get('by', 'anova')]}"


def _thresholded(threshold: Any) -> str:
    if isinstance(threshold, dict):
        aim = next(f"{measure} of {value:g}" for measure, value in threshold.items() if value)
        return f"a threshold set for a {aim} on out-of-fold predictions"
    aims = {"youden": "Youden's index", "f1": "F1", "cost": "expected cost"}
    if threshold in aims:
        return f"a threshold chosen by {aims[threshold]} on out-of-fold predictions"
    return f"a threshold of {threshold:g}"


_STEPS: dict[str, Callable[[Any], str]] = {
    "select": _selected,
    "balance": {
        "weights": "classes balanced by weights",
        "undersample": "classes balanced by undersampling",
        "smote": f"classes balanced by SMOTE{cite('chawla2002')}",
    }.__getitem__,
    "calibrate": {
        "sigmoid": f"sigmoid calibration{cite('platt1999')}",
        "isotonic": f"isotonic calibration{cite('zadrozny2002')}",
    }.__getitem__,
    "threshold": _thresholded,
}


def _tuning(results: Results, models: list[ModelOutline], datasets: list[DatasetOutline]) -> Iterator[str]:
    study = results.outline.study
    if not study or not (tuned := [model for model in models if model.settings.get("tune")]):
        return
    tuning = Tuning.model_validate(study.get("tuning", {}))
    measures = [
        label(tuning.for_task(summary.task, study.get("measure")).measure or default_measure(summary.class_counts))
        for summary in (dataset.summary for dataset in datasets)
    ]
    halved = [
        model.name
        for model in tuned
        if tuning.halving or study[model.section].get(model.variant_of or model.name, {}).get("tune") == "auto"
    ]
    yield (
        f"Tuning optimised {listed(list(dict.fromkeys(measures)))} by {tuning.folds}-fold cross-validation inside each "
        "training set"
        + (f", over {tuning.trials} random candidates" if tuning.trials else "")
        + (f", by successive halving{cite('jamieson2016')} for {names(halved, _EVERY)}" if halved else "")
        + "."
    )


def _value(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)


def _resampling(results: Results, models: list[ModelOutline], datasets: list[DatasetOutline]) -> Iterator[str]:
    run = set(results.table("estimates")["scheme"])
    schemes = [scheme for scheme in results.outline.schemes if scheme.name in run]
    measures = dict.fromkeys(dataset.judging.measure for dataset in datasets)
    phrases = [scheme_phrase(scheme) + cite(*scheme.declared.sources) for scheme in schemes]
    yield f"We estimated {listed([label(each) for each in measures])} by {', and by '.join(phrases)}."
    if any(dataset.judging.measure == "auc" and len(dataset.summary.classes) > 2 for dataset in datasets):
        yield f"With more than two classes, AUC is the mean over pairs of classes{cite('hand2001')}."
    if all(model.type == "outside" for model in models):
        return
    drawn = [scheme for scheme in schemes if scheme.declared.draws_splits]
    is_stratified = drawn and all(scheme.settings.get("stratify", True) for scheme in drawn)
    by_class = " and those drawn at random were stratified by class," if is_stratified else ""
    by_class *= any(dataset.summary.classes for dataset in datasets)
    tuning = " and tuning" * any(model.settings.get("tune") for model in models)
    yield f"All models shared the same splits,{by_class} and all preprocessing{tuning} used training rows only."


def _tests(results: Results, datasets: list[DatasetOutline]) -> Iterator[str]:
    judging, comparisons = datasets[0].judging, results.table("comparisons").dropna(subset="p")
    own = comparisons["dataset"].map({dataset.name: dataset.judging.measure for dataset in datasets})
    used = comparisons.loc[comparisons["measure"] == own, ["test", "scheme"]].drop_duplicates()
    schemes = {scheme.name: scheme_phrase(scheme) for scheme in results.outline.schemes}
    phrases = [
        f"{test_phrase(str(test))}{cite(*_TEST_SOURCES.get(str(test), ()))}"
        + (f" under {listed([schemes[each] for each in rows['scheme']], _EVERY)}" if len(schemes) > 1 else "")
        for test, rows in used.groupby("test", sort=False)
    ]
    if phrases:
        yield f"We tested differences with {', and with '.join(phrases)}."
        yield from (_VARIANCES[test] for test in dict.fromkeys(used["test"]) if test in _VARIANCES)
        holdouts = [scheme.name for scheme in results.outline.schemes if scheme.declared.draws_training_set]
        if (used["test"].isin(["delong", "bootstrap"]) & used["scheme"].isin(holdouts)).any():
            yield (
                "On a single holdout, the variance was widened for the random draw of the training set where its "
                f"size was known{cite('nadeau2003')}."
            )
        sided = [each.judging.measure for each in datasets if len(each.summary.classes) == 2]
        if sided := [label(measure) for measure in dict.fromkeys(sided) if measure in ONE_SIDED]:
            yield (
                f"For {listed(sided)}, the variance included foldwise's allowance for where a fit puts its cut between "
                "the classes, wherever the splits could not show that."
            )
        pairs = f"the pairs with {name(judging.control)}" if judging.control else "all pairs of models"
        yield (
            f"Pairwise p-values and {percent(1 - judging.alpha)} intervals were made simultaneous over {pairs} by the "
            f"max-T method{cite('hothorn2008')}, for each dataset, scheme and measure."
        )
        if judging.margin:
            yield f"Two models were equivalent if the interval of their difference lay within ±{judging.margin:g}."


def _choice(results: Results, datasets: list[DatasetOutline]) -> Iterator[str]:
    headlines = {(each.name, each.schemes[0], each.judging.measure) for each in datasets if each.schemes}
    choices = results.table("choice").set_index(["dataset", "scheme", "measure"])["honest_method"]
    # Only a choice that was tested has a method.
    methods = dict.fromkeys(method for place, method in choices.items() if place in headlines and method in _HONEST)
    if not methods:
        return
    yield (
        f"The shortlist came from multiple comparisons with the best{cite('hsu1984', 'lei2020')}, and holds the best "
        f"model with {percent(1 - datasets[0].judging.alpha)} confidence. We recommended the best model, or a simpler "
        "or cheaper one that was on the shortlist and close to it."
    )
    phrases = [_HONEST[method] for method in methods]
    yield f"To allow for that choice, its performance was estimated by {', or by '.join(phrases)}."


def _further(results: Results) -> Iterator[str]:
    if len(results.table("across_shortlist")):
        yield "Over these datasets, we averaged each difference and combined its variances within the datasets."
    if results.table("rank_comparisons")["p"].notna().any():
        yield (
            f"For a new dataset, we compared mean ranks{cite('demsar2006')}: a pair differed when its gap in mean rank "
            "did, allowing for all pairs, and Wilcoxon's signed-rank test on the pair alone agreed. We also report "
            f"that test with Holm's correction{cite('holm1979', 'benavoli2016')}."
        )
        yield "Elo ratings came from a Bradley–Terry model in which every dataset weighed the same."
    if len(results.table("ablation")):
        yield "The effect of a setting was its mean over the other varied settings, with Bonferroni's correction."
    if len(rows := results.table("permutation")):
        shuffles = counted(rows["permutations"].max(), "shuffle")
        yield f"We tested for any signal with {shuffles} of the outcome{cite('ojala2010')}."
    if len(results.table("importance")):
        yield f"A feature's importance was the loss on test rows when it was shuffled{cite('breiman2001')}."
    if columns := dict.fromkeys(results.table("subgroups")["by"]):
        yield f"We broke the results down by {names(columns, _EVERY)}, and tested whether the levels differed."
