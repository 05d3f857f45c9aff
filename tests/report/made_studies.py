"""Studies of made-up predictions, whose tables come from the real statistics."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from foldwise.records.panel import Panel
from foldwise.records.predictions import Predictions
from foldwise.settings.datasets import Summary
from foldwise.settings.figures import Figures
from foldwise.settings.outline import DatasetOutline, Judging, ModelOutline, Outline, SchemeOutline
from foldwise.statistics.across import summarise
from foldwise.statistics.evaluate import evaluate

CV = SchemeOutline(name="cv", type="kfold", settings={"folds": 5, "repeats": 2, "stratify": True})
FIXED = SchemeOutline(name="fixed", type="fixed")
LOO = SchemeOutline(name="loo", type="loo")
SKILLS = {"prior": 0.0, "tree": 0.9, "bagging-tree": 2.4, "adaboost-tree": 2.5, "xgboost": 1.4}
AWKWARD = ("<script>alert(1)</script>", "$x$", "=1+1", "a_b & 50%", "año", "_hidden", "[模型]", '\\b{~^#"|α\x1b[31m')
TYPES = {"prior": "prior", "xgboost": "xgboost", "bagging": "bagging", "adaboost": "adaboost"}


def model_outline(name):
    kind, _, member = name.partition("-")
    members = (member,) if member and kind in TYPES else ()
    return ModelOutline(name=name, type=TYPES.get(kind, "tree"), members=members, rank=name != "prior")


def study(skills=SKILLS, datasets=("toy",), schemes=(CV,), classes=("no", "yes"), rows=200, figures=None, **judging):
    """An outline and its tables. A model's skill is how far its scores favour the truth; no classes is regression."""
    judging = {
        "measure": "error" if classes else "rmse",
        "positive": classes[1] if len(classes) == 2 else None,
    } | judging
    summary = Summary(
        task="classification" if classes else "regression",
        target="y",
        rows=rows,
        features=("x1", "x2"),
        classes=classes,
        class_counts=tuple(np.bincount(np.arange(rows) % len(classes)).tolist()) if classes else (),
    )
    names = tuple(scheme.name for scheme in schemes)
    outline = Outline(
        name="made",
        datasets=[DatasetOutline(name=n, summary=summary, judging=Judging(**judging), schemes=names) for n in datasets],
        schemes=schemes,
        models=[model_outline(name) for name in skills],
        figures=figures or Figures(formats=("svg",)),
    )
    parts = [
        evaluate(_panel(np.random.default_rng([d, s]), outline, dataset, scheme, skills))
        for d, dataset in enumerate(outline.datasets)
        for s, scheme in enumerate(schemes)
    ]
    tables = joined(*parts)
    return outline, tables | summarise(outline, tables)


def _panel(random, outline, dataset, scheme, skills):
    n, classes = dataset.summary.rows, dataset.summary.classes
    y = np.arange(n) % len(classes) if classes else random.normal(size=n)
    folds, repeats = {"kfold": (5, 2), "fixed": (1, 1), "loo": (n, 1)}[scheme.type]
    tests = [np.sort(part) for _ in range(repeats) for part in np.array_split(random.permutation(n), folds)]
    rows, count = np.concatenate(tests), len(tests)
    shared = random.normal(size=(n, len(classes) or 1))

    def predictions(skill):
        noise = 0.8 * shared[rows] + 0.6 * random.normal(size=shared[rows].shape)
        if classes:
            scores = softmax((skill * np.eye(len(classes))[y[rows]] + noise) * skill, axis=1)
        else:
            scores = (skill * y[rows, None] + noise) * skill / (1 + skill**2)
        return Predictions.of(
            rows,
            scores,
            scores.argmax(axis=1),
            np.array([len(test) for test in tests]),
            repeat=np.arange(count) // folds,
            fold=np.arange(count) % folds,
            n_train=np.full(count, 0.8 * n),
            fit_seconds=np.full(count, 10 ** (skill - 3)),
            predict_seconds=np.full(count, 1e-4 * (1 + skill)),
            size=np.full(count, 1 + round(100 * skill)),
        )

    by_model = {name: predictions(skill) for name, skill in skills.items()}
    return Panel(dataset.name, scheme, dataset.judging, y, classes, None, outline.models, by_model)


def with_analyses(outline, tables):
    """The tables with rows of every analysis, for the first dataset and scheme."""
    random, place = np.random.default_rng(0), {"dataset": outline.datasets[0].name, "scheme": outline.schemes[0].name}

    def frame(level, levels, **columns):
        rows = pd.DataFrame([place | {"model": m.name, level: each} for m in outline.models for each in levels])
        return rows.assign(
            measure="error", **{name: random.uniform(0, top, len(rows)) for name, top in columns.items()}
        )

    return tables | {
        "noise": frame("noise", (0, 0.05, 0.1, 0.2), value=0.3),
        "size": frame("members", range(1, 21), value=0.3),
        "learning_curve": frame("rows", (20, 80, 160), value=0.3),
        "timings_learning_curve": frame("rows", (20, 80, 160), fit_seconds=0.3),
        "importance": frame("feature", [f"feature {j}" for j in range(20)], value=0.1, spread=0.02),
        "diversity": frame("member_a", range(30), kappa=1, error=0.4),
    }


def joined(*parts):
    names = dict.fromkeys(name for part in parts for name in part)
    return {name: pd.concat([part[name] for part in parts if name in part], ignore_index=True) for name in names}


def with_summary(outline, **facts):
    datasets = [each.model_copy(update={"summary": each.summary.model_copy(update=facts)}) for each in outline.datasets]
    return outline.model_copy(update={"datasets": datasets})


def with_leak():
    """A dataset on which b wins by a leak, and its twin, on which a wins."""
    whole, flattered = study({"prior": 0, "a": 1.5, "b": 4}, rows=100)
    twin, honest = study({"prior": 0, "a": 1.5, "b": 0.3}, datasets=("toy-without",), rows=100)
    (leaky,) = with_summary(whole, suspects={"duration": "it alone predicts the target"}).datasets
    datasets = [
        leaky.model_copy(update={"twin": "toy-without"}),
        twin.datasets[0].model_copy(update={"twin_of": "toy"}),
    ]
    return whole.model_copy(update={"datasets": datasets}), joined(flattered, honest)


def of_panel(tables, dataset, scheme):
    return {
        name: table[(table["dataset"] == dataset) & (table["scheme"] == scheme)]
        for name, table in tables.items()
        if "dataset" in table and "scheme" in table
    }


def write_report(outline, tables, folder):
    """Draw and publish under a folder. Returns the figures."""
    from foldwise.report.drawing import draw_overview, draw_panel
    from foldwise.report.publish import publish

    figures = draw_overview(outline, tables, folder / "cache")
    for dataset in outline.datasets:
        for scheme in () if dataset.family else dataset.schemes:
            figures += draw_panel(
                outline, dataset.name, scheme, of_panel(tables, dataset.name, scheme), folder / "cache"
            )
    publish(outline, tables, figures, folder / "cache", folder / "report")
    return figures
