"""The report's sections, in order, by what they depend on. To add one, write its function and name it here."""

from collections.abc import Callable, Iterator, Sequence

from foldwise.report.results import Results
from foldwise.report.sections import (
    ablation,
    across,
    analyses,
    checklist,
    costs,
    curves,
    data,
    drivers,
    ensembles,
    mistakes,
    pairs,
    participants,
    problems,
    scheme_bias,
    selection,
    shortlist,
    signal,
    subgroups,
)
from foldwise.report.sections.section import Section, View
from foldwise.settings.outline import DatasetOutline

Writers = Sequence[Callable[[View], Iterator[Section]]]

OF_MEASURE: Writers = (shortlist.sections, pairs.sections)
"""Written for every dataset, scheme and ranked measure, so keep them light. Only the headline's get files."""
OF_SCHEME: Writers = (
    subgroups.sections,
    curves.sections,
    mistakes.sections,
    shortlist.every_measure,
    ensembles.sections,
    pairs.mcnemar,
    costs.sections,
)
"""For every dataset and scheme, by the headline measure."""
OF_DATASET: Writers = (
    drivers.sections,
    signal.sections,
    selection.sections,
    analyses.sections,
    participants.sections,
    data.sections,
)
"""For every dataset, under its first scheme."""
OF_STUDY: Sequence[Callable[[Results], Iterator[Section]]] = (
    problems.sections,
    across.sections,
    ablation.sections,
    ensembles.across_datasets,
    scheme_bias.sections,
)


def written(writers: Writers, view: View) -> Iterator[Section]:
    for writer in writers:
        yield from writer(view)


def of_panel(results: Results, dataset: DatasetOutline, scheme: str) -> Iterator[Section]:
    """All that has files for one dataset under one scheme."""
    view = View.of(results, dataset, scheme)
    yield from written([*OF_MEASURE, *OF_SCHEME, *(OF_DATASET if view.is_first else ())], view)


def of_study(results: Results) -> Iterator[Section]:
    for writer in OF_STUDY:
        yield from writer(results)


def closing(results: Results) -> Iterator[Section]:
    """What follows the methods."""
    yield from checklist.sections(results)
