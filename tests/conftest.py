import os

import pytest

for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # the tests already run one to a core
    os.environ.setdefault(name, "1")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where every program is meant to be installed, a test that skips for want of one fails."""
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("FOLDWISE_NO_SKIPS"):
        report.outcome = "failed"
    return report
