"""bench --repeat, its results for CI, and the significance of a comparison."""

import csv
import json
import os
import statistics
from xml.etree import ElementTree

import numpy
import pytest
from junitparser import JUnitXml
from scipy import stats

from paths import ROOT

BENCH = ["bench", "--offscreen", "--size", "16x16"]
PACED = ROOT / "tests/reports/format1_paced.json"


def test_report_has_medians_and_intervals_of_its_runs(kmstri, tmp_path):
    result = kmstri(*BENCH, "--duration", 0.02, "--repeat", 11, "--json", "r.json", "--csv", "-",
                    "--verbose")
    report = json.loads((tmp_path / "r.json").read_text())
    assert result.stderr.count("rendering with") == 11
    (frame_count,) = {run["frames"] for run in report["runs"]}
    assert [int(row["run_index"]) for row in csv.DictReader(result.stdout.splitlines())] == [
        index for index in range(11) for _ in range(frame_count)]
    assert report["frames"] == 11 * frame_count
    means = sorted(run["render_time_ms"]["mean"] for run in report["runs"])
    assert report["render_time_ms"]["mean"] == statistics.median(means)
    rank = int(stats.binom.ppf(0.025, 11, 0.5))
    assert report["intervals"]["render_time_ms.mean"] == [means[rank - 1], means[-rank]]
    assert "Median of 11 runs, and its 95% interval" in result.stderr


@pytest.fixture
def compare_runs(kmstri, tmp_path):
    """Compares reports whose runs differ only in the values of `key`."""
    def run(first, second, *arguments, key="cpu_ms_per_frame", status=0, **fields):
        for name, values in ("a.json", first), ("b<&>.json", second):
            report = json.loads(PACED.read_text())
            runs = [{**report, key: float(value)} for value in values]
            report.update({key: float(numpy.median(values)), "runs": runs, **fields})
            (tmp_path / name).write_text(json.dumps(report))
        return kmstri("compare", "a.json", "b<&>.json", *arguments, status=status)
    return run


def get_p_value(result):
    return json.loads(result.stdout)["metrics"]["cpu_ms_per_frame"][1]["p_value"]


@pytest.mark.parametrize("first_count, second_count, method", [
    (10, 10, "exact"), (5, 17, "exact"), (30, 30, "exact"), (40, 90, "asymptotic")])
def test_p_value_agrees_with_scipy(compare_runs, first_count, second_count, method):
    generator = numpy.random.default_rng(first_count)
    first, second = generator.normal(9, 1, first_count), generator.normal(10.2, 1, second_count)
    if method == "asymptotic":
        first, second = first.round(1), second.round(1)
    expected = stats.mannwhitneyu(first, second, method=method).pvalue
    # It is the smallest of three primary metrics' p-values.
    assert 3 * expected < 1
    assert get_p_value(compare_runs(first, second, "--json", "-")) == pytest.approx(3 * expected)


def test_p_value_with_ties_agrees_with_permutation_test(compare_runs):
    first, second = [1, 1, 2, 2, 3, 4], [3, 4, 4, 5, 5, 5]
    expected = stats.permutation_test(
        (first, second), lambda a, b: stats.mannwhitneyu(a, b).statistic, vectorized=False).pvalue
    assert get_p_value(compare_runs(first, second, "--json", "-")) == pytest.approx(3 * expected)


BASELINE = numpy.linspace(99, 101, 10)


@pytest.mark.parametrize("key, ratio, status, mark", [
    ("cpu_ms_per_frame", 1.1, 3, "1.10x *"), ("cpu_ms_per_frame", 1.04, 0, "1.04x *"),
    ("cpu_ms_per_frame", 0.5, 0, "0.50x *"), ("cpu_ms_per_frame", 1.001, 0, "1.00x ~"),
    ("fill_capacity", 0.9, 3, "0.90x *"), ("fill_capacity", 1.1, 0, "1.10x *")])
def test_only_a_significant_regression_above_the_limit_fails(compare_runs, key, ratio, status,
                                                             mark):
    result = compare_runs(BASELINE, BASELINE * ratio, "--fail-if-worse", 5, key=key, status=status)
    assert mark in result.stdout
    assert (f"{key} is 10.0% worse" in result.stderr) == (status == 3)


@pytest.mark.parametrize("run_count", [1, 4])
@pytest.mark.parametrize("ratio", [1, 2])
def test_too_few_runs_give_no_verdict(compare_runs, run_count, ratio):
    values = BASELINE[:run_count]
    result = compare_runs(values, values * ratio, "--fail-if-worse", 5, status=1)
    assert "too few runs" in result.stderr and "Too few runs" in result.stdout


def test_interrupted_report_gives_no_verdict(compare_runs):
    result = compare_runs(BASELINE, BASELINE, "--fail-if-worse", 5, interrupted=True, status=1)
    assert "was interrupted" in result.stderr


def test_comparison_names_files_and_prints_each_warning_once(compare_runs, tmp_path):
    text = compare_runs(BASELINE, BASELINE * 2, "--plot", "c.svg", warnings=["hot"]).stdout
    assert ["a.json", "b<&>.json"] in [line.split() for line in text.splitlines()]
    assert text.count("hot") == 1
    plot = ElementTree.parse(tmp_path / "c.svg")
    assert "b<&>.json" in [node.text for node in plot.iter()]
    assert sum(node.tag.endswith("circle") for node in plot.iter()) == 3 * 20


def test_junit_and_lava_list_metrics_and_budgets(kmstri, tmp_path):
    name = os.fsdecode(b"<a> &\"'\x01\n\xff]]>.frag")
    (tmp_path / name).write_text("void main() { gl_FragColor = vec4(1.0); }")
    lava = kmstri(*BENCH, "-c", 20, "-S", name, "--junit", "r.xml", "--lava", "-", "--budget",
                  "render_p99=1e6", "--budget", "cpu=0", status=3).stdout
    (suite,) = JUnitXml.fromfile(str(tmp_path / "r.xml"))
    assert "<a> &\"'\\x01\\x0a\ufffd]]>.frag" in suite.name
    assert {case.name for case in suite if case.result} == {"budget_cpu"}
    rows = {name: (result, float(value) > 0, unit)
            for name, result, value, unit in map(str.split, lava.splitlines())}
    assert list(rows) == [case.name for case in suite]
    assert rows["budget_cpu"] == ("fail", True, "%")
    assert rows["budget_render_p99"] == rows["render_time_ms_mean"] == ("pass", True, "ms")
