"""The data, and what was done to them."""

from collections.abc import Iterator, Sequence

from foldwise.errors import counted
from foldwise.report.display_table import texts
from foldwise.report.names import capital, listed
from foldwise.report.prose import cite, message, name, names
from foldwise.report.sections.section import Section, View
from foldwise.settings.outline import DatasetOutline, ModelOutline


def sections(view: View) -> Iterator[Section]:
    facts = _facts(view.dataset)
    columns = [("Fact", texts(facts)), ("Value", texts(facts.values()))]
    table = view.table("", "The table that was used", "", columns, "data")
    notes = [message(finding.message) for finding in view.dataset.summary.findings]
    done = " ".join([*preparation(view.dataset), *encoding(view.results.outline.models, [view.dataset])])
    yield Section("data", "The data, and what was done to them", [table, done, *notes])


def _facts(dataset: DatasetOutline) -> dict[str, str]:
    summary, judging = dataset.summary, dataset.judging
    classes = [f"{name} ({count:,})" for name, count in zip(summary.classes, summary.class_counts, strict=False)]
    features = f"{len(summary.features):,}" + f", of which {summary.categorical:,} categorical" * (
        summary.categorical > 0
    )
    facts = {
        "Task": f"{capital(summary.task)} of {summary.target}",
        "Rows": f"{summary.rows:,}" + f", and {summary.test_rows:,} in an outside test set" * (summary.test_rows > 0),
        "Features": features if summary.features else "",
        "Classes": listed(classes, 30),
        "Positive class": positive_class(dataset) or "",
        "Missing values": f"{summary.missing_values:,}" if summary.features else "",
        "Groups": f"{summary.groups:,}" + f", by {summary.group}" * bool(summary.group) if summary.groups else "",
        "Time": summary.time or "",
        "Case weights": summary.weights or "",
        "Sites": f"{len(summary.sites):,}, by {summary.site}" if summary.site else "",
        "Threshold": f"{judging.threshold:g}" if judging.threshold else "",
        "Source": summary.credit or "",
    }
    return {title: fact for title, fact in facts.items() if fact}


def positive_class(dataset: DatasetOutline) -> str | None:
    return (dataset.judging.positive or dataset.summary.positive) if len(dataset.summary.classes) == 2 else None


def left_out(dataset: DatasetOutline, most: int | None = None) -> list[str]:
    """The columns that no model sees, in a phrase for each reason. By default, every one is named."""
    reasons: dict[str, list[str]] = {}
    for column, reason in dataset.summary.left_out.items():
        reasons.setdefault(reason, []).append(column)
    return [
        f"{names(columns, most or len(columns))} ({message(reason.rstrip('.'))})" for reason, columns in reasons.items()
    ]


def preparation(dataset: DatasetOutline, most_columns: int | None = None) -> Iterator[str]:
    """What was done to one dataset before it was split."""
    summary, whose = dataset.summary, name(dataset.name)
    if dropped := summary.details.get("rows_left_out"):
        phrases = [f"{counted(rows, 'row')} {why}" for why, rows in dropped.items()]
        yield f"In {whose}, we left out {listed(phrases)}."
    if summary.weights:
        yield f"Fits and measures on {whose} were weighted by {name(summary.weights)}."
    if factors := [each for each in (summary.site, *summary.subgroups) if each]:
        yield (
            f"Results on {whose} were broken down by {names(factors, len(factors))}, with jackknife intervals; levels "
            f"were compared by Welch's test{cite('welch1951')}, with Holm's correction{cite('holm1979')}."
        )
    if columns := left_out(dataset, most_columns):
        yield f"In {whose}, no model saw {'; '.join(columns)}."
    if positive := positive_class(dataset):
        threshold = dataset.judging.threshold
        rule = f", predicted from a probability of {threshold:g}" if threshold else ""
        yield f"The positive class of {whose} was {name(positive)}{rule}."
    if summary.groups:
        kept = (
            f"that share a value of {name(summary.group)}" if summary.group else "that belong together, such as copies,"
        )
        yield f"Rows of {whose} {kept} stayed on one side of every split ({counted(summary.groups, 'group')})."


def encoding(models: Sequence[ModelOutline], datasets: list[DatasetOutline]) -> Iterator[str]:
    """What was done to the features inside each training set."""
    if not any(dataset.summary.features for dataset in datasets) or all(each.type == "outside" for each in models):
        return
    steps, skipped = ["numbers were standardised"], any(model.type == "naive_bayes" for model in models)
    if missing := sum(dataset.summary.missing_values for dataset in datasets):
        steps.append("a missing number was replaced by the training mean" + " (naive Bayes skipped it)" * skipped)
    if any(dataset.summary.categorical for dataset in datasets):
        steps.append("each category" + ", missing included," * bool(missing) + " became a 0/1 column")
    yield (
        f"Tree models took the features as they were{', gaps included' * bool(missing)}. For the other models, "
        f"{listed(steps)}, always as learnt from the training rows alone."
    )
    for given, what in (
        ("frame", "the columns by name, as they were read, gaps included"),
        ("encoded", "those numbers"),
    ):
        if own := [model.name for model in models if model.settings.get("input") == given]:
            yield f"{names(own, len(own))} got {what}."
