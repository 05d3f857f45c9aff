"""What the models predicted, as curves."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from foldwise.report import rounding
from foldwise.report.display_table import DisplayTable, plain, texts
from foldwise.report.names import label
from foldwise.report.sections.mistakes import most_missed
from foldwise.report.sections.section import Section, View
from foldwise.report.shapes import Clouds, FigureSpec, Line, Lines
from foldwise.report.trimming import only

_CLASSES = 8
_WHOLE = ((0.0, 1.0), (0.0, 1.0))
_OF_NO_USE = 0.05
"""The share of the highest net benefit below which the figure ends."""


@dataclass(frozen=True)
class CurveKind:
    title: str
    labels: tuple[str, str]
    order: str
    """The measure that orders the models. Not the study's own, so that a change of that redraws no curve."""
    short: str
    """That measure's name in the legend."""
    reading: str


CURVES = {
    "roc": CurveKind(
        "ROC curves",
        ("False positive rate", "True positive rate"),
        *("auc", "AUC"),
        "As a model's threshold falls, it finds more of the positive cases (up) and raises more false alarms among "
        "the others (right). Nearer the top left corner is better, and the diagonal is guessing.",
    ),
    "precision_recall": CurveKind(
        "Precision–recall curves",
        ("Recall", "Precision"),
        *("average_precision", "AP"),
        "Of the cases that a model calls positive, the share that are (precision), against the share of positive "
        "cases that it finds (recall). Higher is better.",
    ),
    "reliability": CurveKind(
        "Calibration",
        ("Predicted probability", "Observed share"),
        *("brier", "Brier"),
        "Cases are grouped by their predicted probability, and each point shows how often the prediction came true. "
        "Probabilities that can be taken at face value follow the diagonal, and a flatter line is overconfident.",
    ),
    "net_benefit": CurveKind(
        "Net benefit",
        ("Threshold probability", "Net benefit"),
        *("brier", "Brier"),
        "The gain from acting on every case whose risk is above a threshold: true positives per case, less false "
        "alarms weighted by the threshold's odds. A model is of use where it lies above both treating all and none.",
    ),
}


def sections(view: View) -> Iterator[Section]:
    table = view.rows("curves").dropna(subset=["x", "y"])
    lines = _lines(table)
    if figures := [figure for name in CURVES if (figure := _curve(view, name, lines))]:
        yield Section("curves", "Thresholds and probabilities", [*figures, *_operating_point(view), *_dominance(view)])
    if clouds := lines.get("residuals"):
        caption = (
            "Each dot is a test row: the true value less the predicted one, against the prediction. A good model "
            "leaves a level, even band. A slope or a bend is a missed pattern, and a funnel is error that grows."
        )
        by_model = {cloud.series: cloud for cloud in clouds}
        labels = (f"Predicted {view.dataset.summary.target}", "Residual")
        shape = Clouds([by_model[model] for model in view.in_order(by_model)], labels, zero=True)
        figure = view.figure("residuals", "Residuals", caption, shape, view.is_new_evidence)
        yield Section("mistakes", "Where the models go wrong", [figure])


def _lines(table: pd.DataFrame) -> dict[str, list[Line]]:
    """By kind of curve."""
    found: dict[str, list[Line]] = {}
    columns = table.reindex(columns=["x", "y", "low", "high"]).to_numpy(float)
    groups = table[["curve", "model", "class"]].fillna("").groupby(["curve", "model", "class"], sort=False).indices
    for (curve, model, facet), rows in sorted(groups.items(), key=lambda group: group[1][0]):
        x, y, low, high = columns[rows].T.tolist()
        band = () if np.isnan(low).all() else (low, high)
        found.setdefault(curve, []).append(Line(model, x, y, *band)._replace(facet=facet))
    return found


def _curve(view: View, name: str, all_lines: dict[str, list[Line]]) -> FigureSpec | None:
    kind, lines = CURVES[name], [line for line in all_lines.get(name, []) if line.series in view.results.models]
    if not lines:
        return None
    order = view.boards[kind.order].estimates if kind.order in view.boards else {}
    models = list(dict.fromkeys([*order, *(line.series for line in lines)]))
    classes = list(dict.fromkeys(line.facet for line in lines))
    worst = most_missed(view, models[0], classes)[:_CLASSES]
    lines = sorted(
        (line for line in lines if line.facet in worst),
        key=lambda line: (classes.index(line.facet), models.index(line.series)),
    )
    remarks = {model: f"{kind.short} {rounding.number(each.value, 3)}" for model, each in order.items()}
    lines = [line._replace(remark=remarks.get(line.series, "")) for line in lines]
    shape = Lines(lines, kind.labels, _WHOLE, diagonal=name in ("roc", "reliability"))
    caption = kind.reading + f" The legend gives each model's {label(kind.order)}." * bool(order)
    if any(line.low for line in lines):
        caption += f" A band is the {view.board.level} interval at each point."
    if len(classes) > 1:
        caption += " Each class is set against the rest." + only(len(worst), len(classes), "classes missed most")
    else:
        caption += f" The positive class is {classes[0]}." if classes[0] else " Each row counts by its likeliest class."
    if name == "roc" and len(classes) == 1 and "roc_hull" in all_lines:
        points = [(row.false_positive_rate, row.true_positive_rate) for row in view.records("operating_points")]
        shape = replace(shape, hull=all_lines["roc_hull"][0], ring=next(iter(points), None))
        caption += " The wide grey line is the best that any model, or a mix of two, can reach"
        caption += ", and the ring its point of least expected cost." if points else "."
    elif name == "reliability":
        # One overconfident model, such as a tree that says 0 or 1, would squeeze the others into a corner.
        best = next((line for line in lines if line.series != view.board.prior), lines[0])
        chosen = view.in_order(models)[0]
        ends = _range_with_data([line for line in lines if line is best or line.series == chosen])
        shape = replace(shape, limits=(ends, ends))
        caption += " The axes cover the risks that the best models give." * (ends != _WHOLE[0])
    elif name == "net_benefit":
        shape = _with_plain_policies(shape, all_lines.get("net_benefit_all", []))
    return view.figure(name, kind.title, caption, shape, name != "precision_recall" or view.is_new_evidence)


def _range_with_data(lines: list[Line]) -> tuple[float, float]:
    values = [value for line in lines for value in (*line.x, *line.y, *line.low, *line.high)]
    return float(np.floor(20 * np.nanmin(values)) / 20), min(float(np.floor(20 * np.nanmax(values) + 1) / 20), 1.0)


def _with_plain_policies(shape: Lines, treat_all: list[Line]) -> Lines:
    """The thresholds end where no model is of use any more."""
    top = max(0.01, *(max(line.y) for line in shape.lines))
    useful = [x for line in shape.lines for x, y in zip(line.x, line.y, strict=True) if y > _OF_NO_USE * top]
    last = min(float(np.floor(10 * max(useful, default=0) + 1) / 10), 1.0)
    guides = [Line("treat none", [0, 1], [0, 0]), *(Line("treat all", line.x, line.y) for line in treat_all)]
    return replace(shape, limits=((0, last), (-0.25 * top, 1.2 * top)), guides=guides)


def _operating_point(view: View) -> Iterator[DisplayTable]:
    if len(rows := view.rows("operating_points")):
        caption = (
            "The point of least expected cost on the hull of the ROC curves. It is picked on the test rows, so its "
            "cost is hopeful; the measure named expected cost is not."
        )
        titles = {"model": "Model", "false_positive_rate": "False positive rate"}
        titles |= {"true_positive_rate": "True positive rate", "expected_cost": "Expected cost", "slope": "Slope"}
        yield view.table("operating_points", "Operating point", caption, plain(rows, titles), place="folded")


def _dominance(view: View) -> Iterator[DisplayTable]:
    """With more than two classes, a model must dominate in every one."""
    classes = len(view.dataset.summary.classes)
    pairs = view.rows("roc_dominance").groupby(["model_a", "model_b"], sort=False).size()
    below: dict[str, list[str]] = {}
    for model, other in pairs[pairs >= (classes if classes > 2 else 1)].index:
        below.setdefault(model, []).append(other)
    if below:
        caption = "A model dominates another when its ROC curve is nowhere below the other's"
        caption += f"{', for every class' * (classes > 2)}. This describes the curves, and is no test."
        columns = [("Model", texts(below)), ("Dominates", texts(map(", ".join, below.values())))]
        yield view.table("roc_dominance", "ROC dominance", caption, columns, place="folded")
