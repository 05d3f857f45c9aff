"""Which features a `select` step keeps, and how stable that choice is."""

from collections.abc import Iterator

from foldwise.errors import counted
from foldwise.report.display_table import DisplayTable, Entry, texts
from foldwise.report.prose import name
from foldwise.report.sections.section import Section, View
from foldwise.report.shapes import Dot, Dots, FigureSpec
from foldwise.report.trimming import only

STABLE = 0.8
_DRAWN, _LISTED = 20, 50


def sections(view: View) -> Iterator[Section]:
    shares: dict[str, dict[str, float]] = {}
    for row in view.records("selection"):
        shares.setdefault(row.model, {})[row.feature] = row.share
    if not shares:
        return
    models = view.in_order(shares)
    features = list(dict.fromkeys(feature for model in models for feature in shares[model]))
    reading = (
        "The share of the training sets in which each feature was kept. One that is seldom kept is no finding. The "
        "training sets overlap, so trust even a high share only where the model beats guessing."
    )
    dots = [
        Dot(feature, 100 * shares[model].get(feature, 0), series=model, facet=model)
        for model in models
        for feature in features[:_DRAWN]
    ]
    columns = [
        (model, [Entry(f"{shares[model].get(feature, 0):.0%}", True) for feature in features[:_LISTED]])
        for model in models
    ]
    first = f"features that {models[0]} keeps most often"
    items: list[str | FigureSpec | DisplayTable] = [
        " ".join(_stability(model, shares[model]) for model in models),
        view.figure(
            "selection",
            "How often each feature is kept",
            reading + only(_DRAWN, len(features), first),
            Dots(dots, "Training sets that keep it (%)"),
        ),
        view.table(
            "selection",
            "How often each feature is kept",
            reading + only(_LISTED, len(features), first),
            [("Feature", texts(features[:_LISTED])), *columns],
            place="folded",
        ),
    ]
    yield Section("selection", "Which features are selected", items)


def _stability(model: str, shares: dict[str, float]) -> str:
    stable = sum(share >= STABLE for share in shares.values())
    return (
        f"{name(model)} keeps about {counted(round(sum(shares.values())), 'feature')} in a training set, and "
        f"{len(shares):,} in all; {stable:,} {'is' if stable == 1 else 'are'} kept in at least {STABLE:.0%} of them."
    )
