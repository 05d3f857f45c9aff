"""Bagging against boosting."""

import math
from collections.abc import Iterator

from foldwise.errors import counted
from foldwise.report import rounding
from foldwise.report.display_table import Column, DisplayTable, numbers, plain, texts, with_intervals
from foldwise.report.names import capital, file_stem, label
from foldwise.report.prose import link, names
from foldwise.report.results import Results, text_of
from foldwise.report.sections.section import Item, Section, View
from foldwise.report.shapes import Dot, Dots, FigureSpec, Records

_TITLE = "Bagging against boosting"
_MEANING = (
    "Bagging averages many fits of a learner, each on a resample of the rows. Boosting fits it many times in turn, "
    "each time with more weight on the rows that it got wrong."
)
_GAINS = {
    "better": "helped",
    "worse": "hurt",
    "equivalent": "made no difference beyond the margin to",
    "unclear": "made no clear difference to",
}
_OUTCOMES = {
    "bagging": "Bagging did better than boosting",
    "boosting": "Boosting did better than bagging",
    "unclear": "Neither bagging nor boosting was clearly better",
}
_ON_A_NEW_ONE = {
    "bagging": ", and bagging is likely to on a new dataset like them",
    "boosting": ", and boosting is likely to on a new dataset like them",
    "unclear": "; which would win on a new dataset is open",
}


def conclusion(results: Results) -> str:
    """The study's one sentence on it, from the first scheme."""
    for row in results.table("bagging_vs_boosting_overall").itertuples():
        if not text_of(row.learner) and row.verdict in _OUTCOMES:
            where, evidence = "", "ensembles" * (len(results.counted) == 1)
            if row.datasets > 1:
                where = f" over these {counted(row.datasets, 'dataset')}{_ON_A_NEW_ONE.get(row.verdict_new, '')}"
                evidence = file_stem("ensembles", row.scheme)
            return f"{_OUTCOMES[row.verdict]}{where}." + link(evidence, "The evidence") * bool(evidence)
    return ""


def sections(view: View) -> Iterator[Section]:
    if rows := view.records("bagging_vs_boosting"):
        said = []
        for method in ("bagging", "boosting"):
            learners = {gain: [r.learner for r in rows if getattr(r, f"{method}_verdict") == gain] for gain in _GAINS}
            if clauses := [f"{_GAINS[gain]} {names(group)}" for gain, group in learners.items() if group]:
                said.append(f"{capital(method)} {', and '.join(clauses)}.")
        yield Section("ensembles", _TITLE, [_MEANING, " ".join(said), *_figure(view), _table(view)], is_folded=True)


def _figure(view: View) -> Iterator[FigureSpec]:
    rows = [
        row
        for row in view.records("bagging_vs_boosting")
        if not math.isnan(row.bagging) or not math.isnan(row.boosting)
    ]
    if not rows:
        return
    dots = [
        Dot(row.learner, value, series=series, hollow=series == "alone")
        for row in rows
        for series, value in (("alone", row.single), ("bagged", row.bagging), ("boosted", row.boosting))
        if not math.isnan(value)
    ]
    measure, reference = label(rows[0].measure), rows[0].reference
    shape = Dots(dots, capital(measure))
    if not math.isnan(reference):
        shape = Dots(dots, shape.axis, reference, next(iter(view.results.models_of_type("xgboost")), "reference"))
    caption = f"The {measure} of each learner alone, bagged and boosted. The table says which changes are clear."
    yield view.figure("bagging_vs_boosting", _TITLE, caption, shape, view.is_first)


def _table(view: View) -> DisplayTable:
    rows, places = view.rows("bagging_vs_boosting"), view.board.places
    columns: list[Column] = [("Learner", texts(rows["learner"])), ("Alone", numbers(rows["single"], places))]
    for method, title in (("bagging", "Bagged"), ("boosting", "Boosted")):
        if rows[method].notna().any():
            columns += [(title, numbers(rows[method], places)), *plain(rows, {f"{method}_verdict": "Against alone"})]
    caption = (
        f"The {view.board.label} of each learner alone, bagged and boosted, with the verdict on each change. "
        "The winner is that of bagging against boosting."
    )
    return view.table("bagging_vs_boosting", _TITLE, caption, [*columns, *plain(rows, {"verdict": "Winner"})])


def across_datasets(results: Results) -> Iterator[Section]:
    table = "bagging_vs_boosting_wins"
    for scheme, rows in results.table(table).groupby("scheme", sort=False):
        if (rows["wins"] + rows["ties"] + rows["losses"]).max() < 2:
            continue
        name, title = file_stem(table, str(scheme)), f"{_TITLE} under {scheme}"
        caption = (
            "For each learner, the datasets on which the first-named method has the better estimate (wins), the same "
            "and the worse. These count any difference, however small, and are no test."
        )
        bars = [(f"{r.learner}: {r.comparison}", int(r.wins), int(r.ties), int(r.losses)) for r in rows.itertuples()]
        titles = {"learner": "Learner", "comparison": "Comparison", "wins": "Wins", "ties": "Ties", "losses": "Losses"}
        items: list[Item] = [
            _MEANING,
            *_overall(results, str(scheme)),
            FigureSpec(name, "Wins and losses", caption, Records(bars)),
            DisplayTable(table, name, "Wins and losses", caption, plain(rows, titles), place="folded"),
        ]
        yield Section(file_stem("ensembles", str(scheme)), title, items, is_folded=True)


def _overall(results: Results, scheme: str) -> Iterator[DisplayTable]:
    table = "bagging_vs_boosting_overall"
    rows = results.table(table)
    if (rows := rows[rows["scheme"] == scheme]).empty:
        return
    triples = rows[["difference", "low", "high"]].to_numpy(float).tolist()
    places = rounding.decimals(rows["difference"], rows["high"] - rows["low"])
    columns = [
        ("Learner", texts(text_of(learner) or "all together" for learner in rows["learner"])),
        ("Bagged − boosted", with_intervals(triples, places)),
        *plain(rows, {"p": "p", "verdict": "Winner on these datasets", "verdict_new": "On a new dataset"}),
    ]
    caption = f"The mean difference in {label(rows['measure'].iloc[0])} over the datasets, with its interval."
    caption += " It is given as a share of the value for guessing." * bool(rows["scaled"].any())
    yield DisplayTable(table, file_stem(table, scheme), "The test", caption, columns)
