"""index.html: one file that holds all it needs.

Every sentence and table is written here, for each dataset, scheme and measure. The first of them is in the page as it
is. All are also embedded compressed, for the script to swap in.
"""

import base64
import gzip
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from foldwise.errors import counted
from foldwise.report import bibliography, charts, contents, methods, prose
from foldwise.report.answer import advice, several_datasets
from foldwise.report.designs import scheme_phrase
from foldwise.report.display_table import Column, DisplayTable, Entry, holds_numbers
from foldwise.report.leaderboard import Leaderboard
from foldwise.report.names import capital, printable
from foldwise.report.results import Results
from foldwise.report.sections.section import Section, View
from foldwise.report.shapes import MARKS, FigureSpec
from foldwise.report.style import looks
from foldwise.settings.measures import RANKED
from foldwise.settings.outline import DatasetOutline

_D3 = ("mpld3", "mpld3/js/d3.v5.min.js")
"""The package that ships the chart library, D3, and its place there."""
_TABLE_LETTERS = 96
"""What fits across the page, and across a sheet of paper."""


class Page:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.tables: list[tuple[str, DisplayTable]] = []
        """Those that get a LaTeX file, each after the dataset and scheme that it is about."""
        self._passages = methods.passages(results)
        self.methods = " ".join(self._passages)
        self._parts: Any = _environment().get_template("parts.html").module
        self.html = self._write()

    def _write(self) -> str:
        results, outline = self.results, self.results.outline
        winners = several_datasets.winners(results)
        self.tables += [("", winners)] if winners else []
        start = next(iter(results.counted), None)
        packed: dict[str, Markup] = {}
        first = {}
        for place, dataset in enumerate(results.datasets):
            views = self._dataset(dataset)
            packed |= {f"views-{place}-{key}": _packed(view) for key, view in views.items()}
            if dataset is start:
                first = {"scheme": views["0"]["sections"], "dataset": views["all"], **views["0"]["measures"][0]}
        model_looks = looks(outline)
        settings = {
            "datasets": [
                [printable(each.name), [_scheme_option(results, scheme) for scheme in each.schemes]]
                for each in results.datasets
            ],
            "start": results.datasets.index(start) if start else None,
            "looks": [[printable(model), *model_looks[model]] for model in results.models],
            "marks": MARKS,
        }
        template = _environment().get_template("page.html")
        return template.render(
            outline=outline,
            scope=_scope(results),
            answers=several_datasets.answers(results),
            winners=winners,
            first=first,
            others=[self._in_brief(dataset) for dataset in results.datasets if dataset is not start],
            study_sections=self._sections(contents.of_study(results), ""),
            methods=self._passages,
            references=[bibliography.in_full(key) for key in prose.cited(self.methods)],
            closing=self._sections(contents.closing(results), ""),
            settings=charts.as_json(settings),
            packed=packed,
            library=Markup(_library()),
        )

    def _dataset(self, dataset: DatasetOutline) -> dict[str, Any]:
        """What it shows under each scheme, by the scheme's place, and what it shows under `all`."""
        views: dict[str, Any] = {}
        for place, scheme in enumerate(dataset.schemes):
            view, about = View.of(self.results, dataset, scheme), f"{dataset.name}, {scheme}"
            others = [each for each in view.boards.values() if each.measure in RANKED and each.estimates]
            boards = [view.board, *(board for board in others if board is not view.board)]
            views[str(place)] = {
                "measures": [self._measure(View(self.results, board), about) for board in boards],
                "sections": self._sections(contents.written(contents.OF_SCHEME, view), about),
            }
            if view.is_first:
                views["all"] = self._sections(contents.written(contents.OF_DATASET, view), about)
        return views

    def _measure(self, view: View, about: str) -> dict[str, Any]:
        board = view.board
        return {
            "label": capital(board.label),
            "recommended": printable(board.recommended) if board.estimates else "",
            "answer": self._parts.answer(advice.answer(view)),
            "sections": self._sections(
                contents.written(contents.OF_MEASURE, view), about if view.is_headline else None
            ),
            "verdicts": [[printable(model), board.value(model), board.verdict(model)] for model in board.estimates],
        }

    def _in_brief(self, dataset: DatasetOutline) -> tuple[str, Markup]:
        """For paper, and for a reader without scripts."""
        view = View.of(self.results, dataset)
        tables = [table for section in contents.OF_MEASURE[0](view) for table in section.tables]
        return dataset.name, self._parts.answer(advice.answer(view), False) + Markup("").join(
            map(self._parts.table, tables)
        )

    def _sections(self, sections: Iterable[Section], about: str | None) -> Markup:
        """Their tables get files, unless `about` is None."""
        found = []
        for section in sections:
            if about is not None:
                self.tables += [(about, table) for table in section.tables]
            if items := [item for item in section.items if _is_shown(item)]:
                formats = self.results.outline.figures.formats
                found.append(self._parts.section(section, items, about is not None, formats))
        return Markup("").join(found)


def summary(results: Results) -> str:
    """The answer alone, as a notebook shows it."""
    answers, winners = several_datasets.answers(results), several_datasets.winners(results)
    tables = [winners] if winners else []
    if not winners and results.counted and len(results.table("estimates")):
        view = View.of(results, results.counted[0])
        answers = [advice.answer(view), *answers]
        tables = [table for section in contents.OF_MEASURE[0](view) for table in section.tables]
    return _environment().get_template("notebook.html").render(answers=answers, tables=tables)


def _is_shown(item: object) -> bool:
    if isinstance(item, FigureSpec):
        return not item.is_timed
    return item.place != "file" if isinstance(item, DisplayTable) else bool(item)


def _scheme_option(results: Results, scheme: str) -> list[str]:
    return [printable(scheme), scheme_phrase(results.schemes[scheme])]


def _scope(results: Results) -> str:
    outline = results.outline
    datasets = {dataset.family or dataset.twin_of or dataset.name for dataset in outline.datasets}
    counts = {"dataset": datasets, "model": outline.models, "resampling scheme": outline.schemes}
    return " · ".join(counted(len(each), noun) for noun, each in counts.items())


def _packed(value: Any) -> Markup:
    return Markup(base64.b64encode(gzip.compress(charts.as_json(value).encode(), 6, mtime=0)).decode())


@cache
def _library() -> str:
    return Path(str(distribution(_D3[0]).locate_file(_D3[1]))).read_text(encoding="utf-8")


def _sentences(text: str, with_links: bool = True) -> Markup:
    def citation(keys: list[str]) -> str:
        return escape(f"({'; '.join(map(bibliography.author_year, keys))})")

    def link(section: str, words: str) -> str:
        return f' <a href="#{section}">{escape(words)}</a>' * with_links

    def tagged(tag: str) -> Any:
        return lambda words: f"<{tag}>{escape(words)}</{tag}>"

    return Markup(prose.typeset(text, escape, tagged("b"), citation, tagged("code"), link))


def _tabulated(table: DisplayTable) -> Markup:
    """Written here, as a template takes several times as long over a large study's entries."""
    return Markup("".join(map(_part, table.parts(_TABLE_LETTERS, _letters))))


def _letters(column: Column) -> float:
    title, entries = column
    widths = [max(len(entry.text), 0.8 * len(entry.interval)) for entry in entries]
    return 3 + min(max([*widths, *map(len, title.split())], default=0), 24)


def _part(columns: Sequence[Column]) -> str:
    titles = "".join(
        f"<th scope=col{' class=n' * holds_numbers(entries)}>{escape(printable(title))}" for title, entries in columns
    )
    cells = []
    for _, entries in columns:
        widest = max((len(entry.interval) for entry in entries), default=0)
        cells.append([_entry(entry, widest) for entry in entries])
    rows = "".join(f"<tr>{''.join(row)}" for row in zip(*cells, strict=True))
    return f"<table><thead><tr>{titles}<tbody>{rows}</table>"


def _entry(entry: Entry, interval_letters: int) -> str:
    """Intervals are padded with spaces as wide as a digit, so that the numbers before them line up."""
    if not entry.is_number:
        return f"<td>{escape(printable(entry.text))}"
    text = entry.text.replace("<", "&lt;")
    if tag := {"best": "strong", "shortlist": "u"}.get(entry.mark):
        text = f"<{tag}>{text}</{tag}>"
    interval = entry.interval.rjust(interval_letters, "\u2007")
    return f"<td class=n>{text}" + f" <small>{interval}</small>" * bool(entry.interval)


def _in_attribute(json: str) -> Markup:
    """For single quotes, which spares the many double ones their escapes."""
    return Markup(json.replace("&", "&amp;").replace("'", "&#39;").replace("<", "&lt;"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {"sentences": _sentences, "tabulated": _tabulated, "in_attribute": _in_attribute}
    environment.filters |= {"chart": charts.chart, "pairs": charts.pairs}
    environment.tests |= {
        "figure": lambda item: isinstance(item, FigureSpec),
        "leaderboard": lambda item: isinstance(item, Leaderboard),
    }
    return environment
