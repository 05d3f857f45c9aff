"""All tables of one dataset under one scheme."""

from collections import defaultdict
from collections.abc import Mapping
from math import isnan

import numpy as np
import pandas as pd

from foldwise.measures.tested import Tested
from foldwise.records.arrays import Bools
from foldwise.records.panel import Panel
from foldwise.settings.measures import RANKED
from foldwise.statistics import criteria, curves, roc
from foldwise.statistics.bagging_vs_boosting import bagging_vs_boosting
from foldwise.statistics.design import Design
from foldwise.statistics.disagreement import Disagreement
from foldwise.statistics.estimates import estimates
from foldwise.statistics.frames import Piece, frame
from foldwise.statistics.measured import Measured, measure_all
from foldwise.statistics.replicates import Replicates
from foldwise.statistics.resample_result import ResampleResult
from foldwise.statistics.selection import selection
from foldwise.statistics.subgroups import subgroups
from foldwise.statistics.verdicts import Verdicts

TABLES = (
    *("estimates", "comparisons", "mcnemar", "bagging_vs_boosting", "confusion", "curves", "roc_dominance"),
    *("operating_points", "criteria", "tuning", "selection", "subgroups", "subgroup_tests", "timings"),
    *("shortlist", "choice", "standard_errors", "split_estimates"),
)
Pieces = dict[str, list[Piece]]


def evaluate(panel: Panel) -> dict[str, pd.DataFrame]:
    pieces: Pieces = {table: [] for table in TABLES}
    if panel.models:
        _fill(pieces, panel)
    return {table: frame(table, pieces[table], dataset=panel.dataset, scheme=panel.scheme.name) for table in TABLES}


def _fill(pieces: Pieces, panel: Panel) -> None:
    design, judging = Design.of(panel), panel.judging
    replicates = Replicates.of(design, judging.seed)
    measured: dict[str, dict[str, Measured]] = defaultdict(dict)
    rocs: dict[int, dict[str, roc.Roc]] = defaultdict(dict)
    wrong: dict[str, Bools] = {}
    # Whatever may be the headline of this dataset or another.
    pooled = list(dict.fromkeys([judging.measure, *judging.measures, "error", "auc", "rmse"]))

    # One model at a time, so that only one model's rankings are held.
    for model in panel.models:
        result = ResampleResult(model.name, panel, design, replicates)
        tested, own = result.tested, measure_all(result)
        own_rocs = roc.mean_rocs(tested) if panel.classes and "scores" not in result.lacks else {}
        for measure, each in own.items():
            if not isnan(each.value):
                measured[measure][model.name] = each
        for k, curve in own_rocs.items():
            rocs[k][model.name] = curve
        if "error" in own:
            wrong[model.name] = tested.labels != tested.y
        pieces["estimates"] += estimates(result, own)
        pieces["split_estimates"] += criteria.split_estimates(
            result, {name: own[name] for name in pooled if name in own}
        )
        pieces["curves"] += curves.curves(result, own_rocs)
        pieces["confusion"] += criteria.confusion(result)
        pieces["criteria"].append(criteria.criteria(result))
        pieces["tuning"] += criteria.tuning(result)
        pieces["selection"] += selection(result)
        by_level, level_tests = subgroups(result)
        pieces["subgroups"] += by_level
        pieces["subgroup_tests"] += level_tests
        pieces["timings"] += criteria.timings(result)

    errors = Disagreement.of(wrong, design) if len(wrong) > 1 else None
    values: dict[str, dict[str, float]] = defaultdict(dict)
    for row in pieces["estimates"]:
        if not isnan(row["value"]):
            values[row["measure"]][row["model"]] = row["value"]
    of_ensembles = judging.measure if values[judging.measure] else "error" if panel.classes else "rmse"
    for measure in dict.fromkeys([judging.measure, *RANKED]):
        verdicts = Verdicts(measure, values[measure], measured[measure], errors, design, panel)
        if verdicts.shortlist.values:
            pieces["shortlist"].append(verdicts.shortlist.piece())
            pieces["choice"].append(verdicts.choice)
        if verdicts.comparison and verdicts.pairs:
            pieces["comparisons"].append(verdicts.pairs)
            pieces["standard_errors"] += [verdicts.comparison.errors()] if measure in pooled else []
        if measure == "error" and errors is not None:
            pieces["mcnemar"].append(errors.piece(design, judging.control, verdicts.pairs))
        if measure == of_ensembles:
            every = {model.name: values[measure].get(model.name, np.nan) for model in panel.models}
            pieces["bagging_vs_boosting"] += bagging_vs_boosting(panel.models, measure, every, verdicts.all_pairs)
    _add_joint_curves(pieces, panel.classes, tested, rocs)


def _add_joint_curves(
    pieces: Pieces, classes: tuple[str, ...], tested: Tested, rocs: Mapping[int, Mapping[str, roc.Roc]]
) -> None:
    """What belongs to no one model. `tested` is any model's, for its truths, costs and priors."""

    def add(curve: str, k: int, x: np.ndarray, y: np.ndarray) -> None:
        points = {"x": x, "y": y, "low": np.nan, "high": np.nan}
        pieces["curves"].append({"model": "", "curve": curve, "class": classes[k]} | points)

    for k, own in rocs.items():
        add("roc_hull", k, *roc.hull(own))
        pieces["roc_dominance"] += [{"class": classes[k], **piece} for piece in roc.dominance(own)]
    if len(classes) != 2:
        return
    shares = tested.actual[0] / tested.size[0]
    if any(piece["curve"] == "net_benefit" for piece in pieces["curves"]):
        add("net_benefit_all", tested.positive, curves.THRESHOLDS, curves.net_benefit_of_all(shares[tested.positive]))
    if rocs:
        costs = 1 - np.eye(2) if tested.costs is None else tested.costs
        priors = shares if tested.priors is None else tested.priors
        pieces["operating_points"].append(roc.operating_point(rocs[tested.positive], costs, priors, tested.positive))
