"""What `foldwise check` prints."""

from collections import defaultdict
from collections.abc import Iterator

from foldwise.errors import counted, printable
from foldwise.jobs.upkeep import Holdings
from foldwise.plan.planning import Plan
from foldwise.settings.outline import DatasetOutline

LISTED_CLASSES = 12


def describe(plan: Plan) -> str:
    holdings, cells = Holdings(plan), defaultdict(list)
    for (dataset, scheme, model), cached in holdings.cached_cells().items():
        cells[dataset, scheme].append(model + "*" * cached)
    skipped = defaultdict(list)
    for problem in plan.problems:
        if problem.kind == "skipped":
            skipped[problem.dataset].append(
                f"  skipped {' '.join([problem.scheme, problem.model]).strip()}: {problem.message}"
            )
    lines: list[str] = []
    for outline in plan.outline.datasets:
        lines += _audit(outline)
        lines += [f"  cells under {scheme}: {', '.join(cells[outline.name, scheme])}" for scheme in outline.schemes]
        lines += [*skipped.pop(outline.name, []), ""]
    for dataset, reasons in skipped.items():
        lines += [dataset, *reasons, ""]
    return "\n".join(map(printable, [*lines, f"{holdings.opening()} (marked *). Nothing was fitted."]))


def _audit(dataset: DatasetOutline) -> Iterator[str]:
    summary = dataset.summary
    outside = f" and {summary.test_rows:,} outside test rows" if summary.test_rows else ""
    yield (
        f"{dataset.name}: {summary.rows:,} rows{outside}, {counted(len(summary.features), 'feature')} "
        f"({summary.categorical:,} categorical), {counted(summary.missing_values, 'missing value')}"
    )
    yield f"  target: {summary.target} ({summary.task}); headline measure: {dataset.judging.measure}"
    if summary.classes:
        counts = [
            f"{name} ({count:,}{', positive' if name == dataset.judging.positive else ''})"
            for name, count in zip(summary.classes, summary.class_counts, strict=True)
        ]
        yield f"  {len(counts)} classes: {', '.join(counts[:LISTED_CLASSES])}{', …' * (len(counts) > LISTED_CLASSES)}"
    if summary.group is not None:
        yield f"  groups: {summary.groups:,}, by {summary.group}"
    if summary.time is not None:
        yield f"  time: {summary.time}"
    yield from (f"  left out {column}: {reason}" for column, reason in summary.left_out.items())
    yield from (f"  {finding.level}: {finding.message}" for finding in summary.findings)
