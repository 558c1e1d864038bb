"""Shared fixtures. Under CI, a skipped test fails."""

import os
import subprocess

import pytest

from paths import BUILD


@pytest.fixture
def kmstri(tmp_path):
    """Runs the program in `tmp_path`, and asserts that it exits with `status`."""
    def run(*arguments, status=0, env=None, **options):
        result = subprocess.run([BUILD / "kmstri", *map(str, arguments)], cwd=tmp_path, timeout=120,
                                env={**os.environ, **(env or {})}, capture_output=True, text=True,
                                errors="replace", stdin=subprocess.DEVNULL, **options)
        assert result.returncode == status, result.stderr
        return result
    return run


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"skipped under CI: {report.longrepr[2]}"
