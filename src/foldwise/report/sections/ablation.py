"""What each setting of a `vary` adds."""

from collections.abc import Callable, Iterator

import pandas as pd

from foldwise.report import rounding
from foldwise.report.display_table import NOTHING, DisplayTable, numbers, p_values, texts, with_intervals
from foldwise.report.names import capital, file_stem, label
from foldwise.report.results import Results, text_of
from foldwise.report.sections.section import Section
from foldwise.report.shapes import Dot, Dots, FigureSpec
from foldwise.settings.measures import MEASURES

_TITLE = "What each setting adds"


def sections(results: Results) -> Iterator[Section]:
    """One for each scheme and measure. Of several datasets, the mean over them comes first."""
    for place, ((scheme, measure), rows) in enumerate(
        results.table("ablation").groupby(["scheme", "measure"], sort=False)
    ):

        def stem(*names: str, own: tuple[str, str] = (scheme, measure)) -> str:
            return file_stem("ablation", *own, *names)

        items = [item for model, own in rows.groupby("model", sort=False) for item in _of_model(str(model), own, stem)]
        yield Section(stem(), f"{_TITLE}: {label(measure)} under {scheme}", items, is_folded=place > 0)


def _of_model(model: str, rows: pd.DataFrame, stem: Callable[[str], str]) -> Iterator[FigureSpec | DisplayTable]:
    rows = rows.assign(dataset=rows["dataset"].map(text_of)).sort_values(
        "dataset", key=lambda names: names != "", kind="stable"
    )
    measure, first = rows["measure"].iloc[0], rows[rows["dataset"] == rows["dataset"].iloc[0]]
    is_mean, baseline = first["dataset"].iloc[0] == "", first.groupby("setting")["level"].first()
    better = "Higher" if MEASURES[measure].better == "higher" else "Lower"
    reading = (
        f"The change in {label(measure)} when a setting of {model} moves from its first value to another, as a mean "
        f"over the other varied settings. {better} is better. The intervals of one dataset hold all at once."
    )
    if is_mean and MEASURES[measure].has_units:
        reading += " The mean over the datasets is a share of what guessing scores."
    dots = [
        Dot(
            f"{row.setting}: {baseline[row.setting]} → {row.level}",
            row.effect,
            row.low,
            row.high,
            hollow=row.verdict == "unclear",
        )
        for row in first.itertuples()
        if row.level != baseline[row.setting]
    ]
    caption = f"{reading} A hollow dot marks an unclear effect." + " This is the mean over the datasets." * is_mean
    yield FigureSpec(
        stem(model), f"{_TITLE} to {model}", caption, Dots(dots, f"Change in {label(measure)}", reference=0)
    )

    values, effects = [], []
    for _, own in rows.groupby("dataset", sort=False):
        places = rounding.decimals(own["value"], own["high"] - own["low"])
        values += numbers(own["value"], places)
        entries = with_intervals(own[["effect", "low", "high"]].to_numpy(float).tolist(), places)
        effects += [
            entry if later else NOTHING for entry, later in zip(entries, own["setting"].duplicated(), strict=True)
        ]
    columns = [
        *[("Dataset", texts(dataset or "mean of all" for dataset in rows["dataset"]))] * is_mean,
        ("Setting", texts(f"{row.setting} = {row.level}" for row in rows.itertuples())),
        (capital(label(measure)), values),
        ("Change", effects),
        ("p", p_values(rows["p"])),
        ("Verdict", texts(rows["verdict"])),
    ]
    yield DisplayTable("ablation", stem(model), f"{_TITLE} to {model}", reading, columns)
