"""Schemes and tests, in words."""

from foldwise.settings.outline import SchemeOutline

TESTS = {
    "mcnemar_exact": "McNemar's exact test",
    "mcnemar_clustered": "McNemar's test for clustered rows",
    "mcnemar_5x2": "McNemar's test on the mean table of the ten random halves",
    "delong": "DeLong's test",
    "bootstrap": "a paired bootstrap",
    "guarded_t": "the guarded t-test",
    "nested_t": "a t-test with a measured variance",
}


def scheme_phrase(scheme: SchemeOutline) -> str:
    return scheme.declared.phrase()


def test_phrase(test: str) -> str:
    return TESTS.get(test, test)


def why_no_verdict(scheme: SchemeOutline) -> str:
    if overlap := scheme.declared.overlap:
        return (
            f"There is no verdict. {overlap}, so no test on them holds its error rate. "
            "Add nested or kfold to the study for one."
        )
    return "There is no verdict, since too few test rows or splits define this measure."
