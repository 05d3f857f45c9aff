"""How the recommended model does at each site and in each subgroup."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from foldwise.report import rounding
from foldwise.report.display_table import NOTHING, Column, DisplayTable, Entry, numbers, p_values, texts, with_intervals
from foldwise.report.names import capital, label, listed, printable
from foldwise.report.prose import code, name, names
from foldwise.report.results import text_of
from foldwise.report.sections.section import Section, View
from foldwise.report.shapes import Dot, Dots, FigureSpec
from foldwise.report.trimming import only

_DRAWN_LEVELS = 40
_OWN_LABELS = {"observed_expected": "observed ÷ expected events", "mean_residual": "mean of truth − prediction"}
_CALIBRATION = ("observed_expected", "calibration_slope", "mean_residual")
_VERDICTS = {"differs": "differs", "unclear": "no clear difference"}

Level = tuple[str, str]
Rows = dict[Level, dict[str, Any]]
"""One model's records, by column and level, and then by measure."""


def sections(view: View) -> Iterator[Section]:
    records = view.records("subgroups")
    if not records:
        return
    model = view.in_order(row.model for row in records)[0]
    rows: Rows = {}
    for row in (row for row in records if row.model == model):
        rows.setdefault((row.by, row.level), {})[row.measure] = row
    tests = [row for row in view.records("subgroup_tests") if row.model == model]
    summary = view.dataset.summary
    title = "By " + " and ".join(["site"] * bool(summary.site) + ["subgroup"] * bool(summary.subgroups))
    findings, forests = _findings(view, model, rows, tests), _forests(view, model, rows)
    yield Section("subgroups", title, [*findings, *forests, *_tables(view, model, rows, tests)])


def _label(measure: str) -> str:
    return _OWN_LABELS.get(measure, label(measure))


def _any(row: dict[Any, Any]) -> Any:
    return next(iter(row.values()))


def _is_small(row: dict[str, Any]) -> bool:
    return text_of(_any(row).note).startswith("too small")


def _findings(view: View, model: str, rows: Rows, tests: Sequence[Any]) -> Iterator[str]:
    """A paragraph for each column."""
    for by in dict.fromkeys(by for by, _ in rows):
        own = {level: row for (column, level), row in rows.items() if column == by}
        judged = {level: row for level, row in own.items() if not _is_small(row)}
        made = [test for test in tests if test.by == by and text_of(test.verdict)]
        sentences = [_extremes(test, judged) for test in made if test.verdict == "differs"]
        if sentences:
            sentences.insert(0, f"The results of {name(model)} differ by {name(by)}, more than chance explains.")
        elif made:
            sentences.append(
                f"By {name(by)}, {name(model)} shows no clear difference in {_tested(made)}. The intervals say how "
                "large one could still be."
            )
        else:
            sentences.append(f"The levels of {name(by)} were not tested against each other.")
        if small := [level for level in own if level not in judged]:
            sentences.append(f"{names(small)} {'is' if len(small) == 1 else 'are'} too small to judge.")
        if by == view.dataset.summary.site and view.board.scheme.declared.draws_splits:
            sentences.append(f"Here each fit saw other rows of every site; {code('sites')} shows a site that is new.")
        yield " ".join(sentences)


def _tested(tests: Sequence[Any]) -> str:
    topics = ("calibration" if test.measure in _CALIBRATION else label(test.measure) for test in tests)
    return " or ".join(dict.fromkeys(topics))


def _extremes(test: Any, levels: dict[str, dict[str, Any]]) -> str:
    own = [row[test.measure] for row in levels.values() if not math.isnan(row[test.measure].value)]
    low, *_, high = sorted(own, key=lambda row: row.value)
    ends = [f"{rounding.number(row.value, _places(own))} ({name(row.level)})" for row in (low, high)]
    what = "ratio of observed to expected events" if test.measure == "observed_expected" else _label(test.measure)
    return f"The {what} runs from {ends[0]} to {ends[1]}."


def _places(rows: Sequence[Any]) -> int:
    return rounding.decimals([row.value for row in rows], [row.high - row.low for row in rows])


def _forests(view: View, model: str, rows: Rows) -> Iterator[FigureSpec]:
    drawn = [level for level, row in rows.items() if not _is_small(row)]
    present = _any(rows)
    common = (
        f"Lines are {rounding.percent(1 - view.dataset.judging.alpha)} intervals."
        + " Levels that are too small to judge are left out." * (len(drawn) < len(rows))
        + only(_DRAWN_LEVELS, len(drawn), "first levels")
    )

    def dots(measures: Sequence[str]) -> list[Dot]:
        return [
            Dot(f"{by}: {level}", row.value, row.low, row.high, model, capital(_label(measure)), False, _remark(row))
            for measure in measures
            for by, level in drawn[:_DRAWN_LEVELS]
            if not math.isnan((row := rows[by, level][measure]).value)
        ]

    measures = [each for each in dict.fromkeys([view.board.measure, "auc"]) if each in present] or list(present)[:1]
    if shown := dots(measures):
        caption = (
            f"The {listed(list(map(_label, measures)))} of {printable(model)} on each level's own test rows. {common}"
        )
        caption += " A level with more events can have more errors under a model that is as good." * (
            "error" in measures
        )
        yield view.figure("subgroups", "Results by level", caption, Dots(shown))
    if shown := dots([each for each in _CALIBRATION if each in present]):
        reading, right = "Above 0, the predictions are too low.", 0
        if "mean_residual" not in present:
            ratio = "A ratio above 1 means more events than predicted. " * ("observed_expected" in present)
            reading, right = ratio + "A slope below 1 means that the risks are too extreme.", 1
        caption = f"Whether the predictions of {printable(model)} can be taken at their word. {reading} {common}"
        shape = Dots(shown, reference=right, reference_name="well calibrated")
        yield view.figure("subgroup_calibration", "Calibration by level", caption, shape)


def _remark(row: Any) -> str:
    places = _places([row])
    return f"{rounding.number(row.value, places)} ({rounding.interval(row.low, row.high, places)})".removesuffix(" ()")


def _tables(view: View, model: str, rows: Rows, tests: Sequence[Any]) -> Iterator[DisplayTable]:
    present, firsts = _any(rows), [_any(row) for row in rows.values()]
    marked = [level + " (too small)" * _is_small(row) for (_, level), row in rows.items()]
    levels: list[Column] = [("By", texts(by for by, _ in rows)), ("Level", texts(marked))]
    counts: list[Column] = [("Rows", numbers(row.rows for row in firsts))]
    if "observed_expected" in present:
        # By the ratio, so that with case weights the two counts still agree with it.
        expected = [_expected_events(row) for row in rows.values()]
        counts += [("Events", numbers(row.events for row in firsts)), ("Expected events", numbers(expected, 1))]
    main = [each for each in dict.fromkeys([view.board.measure, "auc", *_OWN_LABELS]) if each in present]
    rest = [each for each in present if each not in (*main, "observed", "expected")]
    notes = [printable(f"{by}: {level} is {_any(row).note}.") for (by, level), row in rows.items() if _is_small(row)]
    caption = f"For {printable(model)}, with intervals. The CSV file has every model."

    def columns(measures: Sequence[str]) -> list[Column]:
        return [(capital(_label(each)), _entries([row[each] for row in rows.values()])) for each in measures]

    yield view.table("subgroups", "Results by level", caption, [*levels, *counts, *columns(main)], notes=notes)
    more = [*levels, *columns(rest)]
    yield view.table("subgroups", "More measures by level", caption, more, "subgroup_measures", place="folded")
    tested = [
        ("By", texts(test.by for test in tests)),
        ("Measure", texts(_label(test.measure) for test in tests)),
        ("Levels judged", numbers(test.levels for test in tests)),
        ("Adjusted p", p_values(test.p_holm for test in tests)),
        ("Verdict", texts(_VERDICTS.get(text_of(test.verdict), test.note) for test in tests)),
    ]
    caption = f"For {printable(model)}. Each p allows for all the tests in this table."
    yield view.table("subgroup_tests", "Tests between the levels", caption, tested, place="folded")


def _expected_events(row: dict[str, Any]) -> float:
    ratio = row["observed_expected"]
    return ratio.events / ratio.value if ratio.value > 0 else ratio.rows * row["expected"].value


def _entries(rows: Sequence[Any]) -> list[Entry]:
    entries = with_intervals([(row.value, row.low, row.high) for row in rows], _places(rows), sign="")
    return [NOTHING if math.isnan(row.value) else entry for row, entry in zip(rows, entries, strict=True)]
