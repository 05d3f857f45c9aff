"""Schemes and tests, in words."""

from foldwise.report.names import counted, printable
from foldwise.report.rounding import percent
from foldwise.settings.outline import SchemeOutline

TESTS = {
    "mcnemar_exact": "McNemar's exact test",
    "mcnemar_clustered": "McNemar's test for clustered rows",
    "mcnemar_5x2": "McNemar's test on the mean 5×2 table",
    "delong": "DeLong's test",
    "bootstrap": "a paired bootstrap",
    "guarded_t": "the guarded t-test",
}
_PLAIN = {
    "five_by_two": "5×2 cross-validation",
    "loo": "leave-one-out cross-validation",
    "jackknife": "the jackknife",
    "fixed": "a fixed test set",
}
_OVERLAPPING = {
    "loo": "Leave-one-out fits share nearly all their rows",
    "jackknife": "Jackknife fits share nearly all their rows",
    "bootstrap": "Bootstrap samples overlap heavily",
}


def scheme_phrase(scheme: SchemeOutline) -> str:
    """Such as `10-fold cross-validation, repeated 10 times`."""
    match scheme.type, scheme.settings:
        case "kfold", {"folds": folds}:
            phrase = f"{folds}-fold cross-validation"
        case "holdout", {"test": share}:
            phrase = f"a holdout of {percent(round(share, 3))} of the rows"
        case "bootstrap", {"samples": samples}:
            phrase = f"the .632+ bootstrap on {counted(samples, 'sample')}"
        case "forward", {"folds": folds}:
            phrase = f"forward validation over {counted(folds, 'period')}"
        case "given", {"column": column} if column:
            phrase = f"the folds given in the column {printable(column)}"
        case _:
            phrase = _PLAIN.get(scheme.type, "the given splits")
    repeats = scheme.settings.get("repeats", 1)
    return phrase + (f", repeated {'twice' if repeats == 2 else f'{repeats} times'}" if repeats > 1 else "")


def test_phrase(test: str) -> str:
    return TESTS.get(test, test)


def why_no_verdict(scheme: SchemeOutline) -> str:
    if scheme.type in _OVERLAPPING:
        return (
            f"There is no verdict. {_OVERLAPPING[scheme.type]}, so no test on them holds its error rate. "
            "Add kfold or five_by_two to the study for one."
        )
    return "There is no verdict, since too few test rows or splits define this measure."
