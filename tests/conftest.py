import os

import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """With ASSAY_NO_SKIP set, as in CI, a skipped test is a failed one."""
    report = (yield).get_result()
    if report.skipped and os.environ.get("ASSAY_NO_SKIP"):
        report.outcome = "failed"
