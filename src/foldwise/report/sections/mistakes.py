"""Which classes the models confuse."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from foldwise.report.display_table import DisplayTable, numbers, texts
from foldwise.report.sections.section import Section, View
from foldwise.report.shapes import Heatmap, Heatmaps
from foldwise.report.trimming import only

_MOST_CLASSES = 60
_MOST_COUNTS = 120
Counts = dict[tuple[str, str], float]
"""Test rows by true and predicted class."""


def confusions(view: View) -> dict[str, Counts]:
    """By model."""
    found: dict[str, Counts] = {}
    for _, _, model, truth, predicted, count, *_ in view.records("confusion"):
        found.setdefault(model, {})[truth, predicted] = count
    return found


def most_missed(view: View, model: str, classes: Sequence[str]) -> list[str]:
    """The classes, those with the most rows that the model gets wrong first."""
    missed: dict[str, float] = defaultdict(float)
    for (truth, predicted), count in confusions(view).get(model, {}).items():
        missed[truth] += count * (truth != predicted)
    return sorted(classes, key=lambda name: -missed[name])


def sections(view: View) -> Iterator[Section]:
    if not (counts := confusions(view)):
        return
    models, everything = view.in_order(counts), view.dataset.summary.classes
    worst = most_missed(view, models[0], everything)[:_MOST_CLASSES]
    classes = [name for name in everything if name in worst]
    shape = Heatmaps(
        [_matrix(model, counts[model], classes) for model in models],
        *(classes, classes, "share", (0, 1), "Share of the true class"),
        labels=("True", "Predicted"),
        of_models=False,
        priority=worst,
    )
    caption = (
        "Each row holds the test rows of one true class, by what the model predicted, so the mistakes are off the "
        "diagonal. Counts are averaged over repeats. The model to use comes first, and then the others in order of "
        f"{view.board.label}." + only(len(classes), len(everything), "classes missed most")
    )
    figure = view.figure("confusion", "Confusion matrices", caption, shape, view.is_new_evidence)
    yield Section("mistakes", "Where the models go wrong", [figure, *_table(view, counts, models)])


def _matrix(model: str, counts: Counts, classes: list[str]) -> Heatmap:
    totals: dict[str, float] = defaultdict(float)
    for (truth, _), count in counts.items():
        totals[truth] += count
    least = max([0.05, *sorted(counts.values(), reverse=True)[_MOST_COUNTS:]]) if len(classes) > 4 else -1

    def written(count: float) -> str:
        return "" if count <= least else f"{count:.0f}" if count >= 10 or count % 1 == 0 else f"{count:.1f}"

    grid = {truth: [counts.get((truth, predicted), 0) for predicted in classes] for truth in classes}
    shares = [[count / (totals[truth] or 1) for count in row] for truth, row in grid.items()]
    return Heatmap(shares, [list(map(written, row)) for row in grid.values()], series=model)


def _table(view: View, counts: dict[str, Counts], models: list[str]) -> Iterator[DisplayTable]:
    if len(classes := view.dataset.summary.classes) > 3:
        return
    places = int(any(count % 1 for own in counts.values() for count in own.values()))
    columns = [
        (f"{truth} → {predicted}", numbers([counts[model].get((truth, predicted), 0) for model in models], places))
        for truth in classes
        for predicted in classes
    ]
    caption = "Test rows by true class → predicted class, averaged over repeats."
    yield view.table("confusion", "Confusion counts", caption, [("Model", texts(models)), *columns], place="folded")
