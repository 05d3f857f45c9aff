"""How far each scheme's estimate is from the true error, where a generator makes that known."""

from collections.abc import Iterator

from foldwise.errors import counted
from foldwise.report import rounding
from foldwise.report.display_table import DisplayTable, plain
from foldwise.report.names import file_stem, label, listed
from foldwise.report.prose import name
from foldwise.report.results import Results
from foldwise.report.sections.section import Section
from foldwise.report.shapes import Dot, Dots, FigureSpec
from foldwise.report.trimming import only
from foldwise.settings.outline import SchemeOutline

_MODELS = 6


def answer(results: Results) -> list[str]:
    """For each generator that was drawn many times, the range of the schemes' bias."""
    table = results.table("scheme_bias").dropna(subset="bias")
    table = table[(table["measure"] == "error") & ~table["model"].isin(results.models_of_type("prior"))]
    paragraphs = []
    for generator, rows in table.groupby("generator", sort=False):
        ends = rows.groupby("scheme", sort=False)["bias"].agg(["min", "max"]).round(3)
        ranges = [
            f"{' to '.join(dict.fromkeys(rounding.number(end, 3, '+') for end in pair))} under {name(scheme)}"
            for scheme, *pair in ends.itertuples(name=None)
        ]
        draws = counted(rows["draws"].max(), "dataset")
        paragraphs.append(f"Over {draws} from {name(generator)}, the bias is {listed(ranges, 20)}.")
    headline = "The true error is known here, so each scheme's estimate can be set beside it."
    return [headline, *paragraphs] if paragraphs else []


def sections(results: Results) -> Iterator[Section]:
    for generator, rows in results.table("scheme_bias").dropna(subset="bias").groupby("generator", sort=False):
        stem, draws = file_stem("scheme_bias", str(generator)), counted(rows["draws"].max(), "dataset")
        models = list(dict.fromkeys(rows["model"]))
        fitted = [model for model in models if model not in results.models_of_type("prior")] or models
        dots = [
            Dot(_estimator(results.schemes[r.scheme], r.measure), r.bias, r.bias - r.spread, r.bias + r.spread, r.model)
            for r in rows[rows["model"].isin(fitted[:_MODELS])].itertuples()
        ]
        caption = (
            "Each scheme's estimate less the true error, which a large fresh sample gives: the mean (its bias) and "
            f"one standard deviation either side (its spread), over {draws} drawn from the generator. A good scheme "
            "has short lines around zero. One to the left is too hopeful." + only(_MODELS, len(fitted), "first models")
        )
        figure = FigureSpec(stem, "Bias and spread", caption, Dots(dots, "Estimate less true error", 0.0))
        titles = {"scheme": "Scheme", "model": "Model", "measure": "Estimate", "true_error": "True error"}
        titles |= {"estimate": "Mean estimate", "bias": "Bias", "spread": "Spread"}
        columns = plain(rows.assign(measure=rows["measure"].map(label)), titles)
        caption = f"Each estimate beside the true error, over {draws} from {generator}."
        table = DisplayTable("scheme_bias", stem, "Bias and spread", caption, columns, place="folded")
        yield Section(stem, f"How well the schemes estimate: {generator}", [figure, table])


def _estimator(scheme: SchemeOutline, measure: str) -> str:
    if measure != "error":
        return f"{scheme.name}: {label(measure).removesuffix(' error')}"
    return f"{scheme.name}: .632+" if scheme.type == "bootstrap" else scheme.name
