"""Whether the features say anything about the target at all."""

from collections.abc import Iterator

from foldwise.errors import counted
from foldwise.report import rounding
from foldwise.report.display_table import numbers, p_values, texts
from foldwise.report.names import capital, label
from foldwise.report.sections.section import Section, View


def sections(view: View) -> Iterator[Section]:
    if (rows := view.rows("permutation")).empty:
        return
    rows = rows.set_index("model").loc[view.in_order(rows["model"])]
    alpha, least, count = view.dataset.judging.alpha, rows["p_adjusted"].min(), rows["permutations"].iloc[0]
    copies = counted(count, "shuffled copy", "shuffled copies")
    finding = (
        f"The features carry signal: the best model does better than on {copies} of the table"
        if least <= alpha
        else f"No signal was found: the models often do as well on {copies} of the table"
    )
    places = rounding.decimals(rows["value"])
    columns = [
        ("Model", texts(rows.index)),
        (capital(label(rows["measure"].iloc[0])), numbers(rows["value"], places)),
        ("When shuffled", numbers(rows["chance"], places)),
        ("p alone", p_values(rows["p"])),
        ("p", p_values(rows["p_adjusted"])),
    ]
    caption = (
        "Each model on the first repeat's splits, beside its mean when the features are dealt to other rows. Groups "
        f"move whole, and a series is only shifted in time. p allows for the number of models, and cannot fall below "
        f"{1 / (count + 1):.2g}."
    )
    table = view.table("permutation", "The permutation test", caption, columns)
    yield Section("signal", "Is there any signal?", [f"{finding} ({rounding.p_phrase(least)}).", table], is_folded=True)
