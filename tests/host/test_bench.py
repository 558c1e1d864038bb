"""kmstri bench, off screen. No test depends on the speed of the machine."""

import csv
import fcntl
import json
import os
import pty
import re
import resource
import signal
import subprocess
import time
from xml.etree import ElementTree

import pytest

from paths import BUILD, ROOT

BENCH_ARGUMENTS = ["bench", "--offscreen", "--size", "64x64"]
BENCH_COMMAND = [BUILD / "kmstri", *BENCH_ARGUMENTS]
SHADER = "void main() { gl_FragColor = vec4(1.0); }\n"
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def bench(kmstri):
    def run(*arguments, count=200, **kwargs):
        return kmstri(*BENCH_ARGUMENTS, "--count", count, *arguments, **kwargs)
    return run


@pytest.fixture
def report(bench):
    def run(*arguments, **kwargs):
        return json.loads(bench("--json", "-", *arguments, **kwargs).stdout)
    return run


def parse_csv(text):
    return list(csv.DictReader(text.splitlines()))


def test_text_report_fits_80x24_and_is_labeled_offscreen(bench):
    lines = bench().stdout.splitlines()
    assert len(lines) <= 24
    # Board and renderer names have no length limit.
    assert max(len(line) for line in lines if not line.startswith(("System", "Renderer"))) <= 80
    assert "off screen" in lines[-1]
    assert any(line.startswith("Off-screen") for line in lines)
    assert not any("Presented" in line for line in lines)


def test_unmeasured_metrics_are_null(report):
    result = report()
    assert (result["format_version"], result["frames"], result["run"]) == (1, 200, "offscreen")
    assert result["hardware_vblank"] is False and result["interrupted"] is False
    for key in "missed_vblanks", "headroom_percent", "input_latency_ms", "refresh_hz", "driver":
        assert result[key] is None
    for key in "fps", "first_frame_ms", "cpu_ms_per_frame", "cpu_percent", "peak_memory_mib":
        assert result[key] > 0
    assert result["software_renderer"] == any("software" in text for text in result["warnings"])


def test_metrics_match_csv_rows(report, tmp_path):
    result = report("--csv", "frames.csv", count=20000)  # exceeds RECORDER_RING_CAPACITY
    rows = parse_csv((tmp_path / "frames.csv").read_text())
    assert [int(row["frame"]) for row in rows] == list(range(20000))
    for previous, row in zip(rows, rows[1:]):
        interval_ns = int(row["gpu_done_ns"]) - int(previous["gpu_done_ns"])
        assert int(row["interval_ns"]) == max(interval_ns, 1)
        assert row["flip_ns"] == row["missed_vblanks"] == ""
    for key, column in ("frame_time_ms", "interval_ns"), ("render_time_ms", "render_ns"):
        times = sorted(int(row[column]) / 1e6 for row in rows)
        assert result[key] == pytest.approx({
            "samples": 20000, "mean": sum(times) / 20000, "min": times[0], "p50": times[9999],
            "p95": times[18999], "p99": times[19799], "p99_9": times[19979], "max": times[-1],
        }, rel=1 / 8192, abs=1e-6)
    assert result["fps"] == pytest.approx(1000 / result["frame_time_ms"]["mean"], rel=1e-3)
    assert sum(entry["frames"] for entry in result["histogram"]) == 20000


def test_single_frame_run_produces_finite_report(report, tmp_path):
    times = report("--plot", "plot.svg", count=1)["render_time_ms"]
    assert times["min"] == times["p50"] == times["max"] > 0
    assert not re.search(r"\b(nan|inf)\b", (tmp_path / "plot.svg").read_text())


def test_options_are_recorded(report):
    result = report("--scene", "rgb", "--scale", 0.3, "--rotate", 90, "--redraw", "full", "--hud")
    expected = {"scene": "rgb", "scale": 0.3, "rotate": 90, "redraw": "full", "hud": True}
    assert expected.items() <= result["options"].items()


def test_default_options_match_format_1(report):
    expected = json.loads((ROOT / "tests/reports/format1_paced.json").read_text())["options"]
    expected["pacing"] = None  # --offscreen excludes it
    options = report()["options"]
    assert json.dumps({key: options[key] for key in expected}) == json.dumps(expected)


@pytest.mark.parametrize("arguments, expected", [
    ([], "--scene triangle --redraw damage"),
    (["--shader", "s.frag", "--time", 0], "--shader s.frag --redraw damage"),
    (["--mouse", "0.5,-1", "--keep-aspect", "--rotate", 0],
     "--scene triangle --mouse 0.5,-1 --keep-aspect --rotate 0 --redraw damage")])
def test_options_line_omits_implied_options(bench, tmp_path, arguments, expected):
    (tmp_path / "s.frag").write_text(SHADER)
    assert f"Options   {expected}" in bench(*arguments).stdout.splitlines()


def test_manual_documents_every_key(report, bench):
    def collect_keys(value):
        if isinstance(value, dict):
            return set(value).union(*map(collect_keys, value.values()))
        return set().union(*map(collect_keys, value)) if isinstance(value, list) else set()

    paced = json.loads((ROOT / "tests/reports/format1_paced.json").read_text())
    rows = parse_csv(bench("--csv", "-").stdout)
    names = collect_keys([report("--budget", "fps=0"), paced, rows])
    manual = (ROOT / "docs/reports.md").read_text()
    assert [name for name in names if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("option, parse", [
    ("--json", json.loads), ("--csv", parse_csv), ("--plot", ElementTree.fromstring)])
@pytest.mark.parametrize("path", ["-", "/dev/stdout"])
def test_file_on_stdout_moves_text_report_to_stderr(bench, option, parse, path):
    result = bench(option, path)
    assert len(parse(result.stdout)) > 0
    assert " frames in " in result.stderr and " frames in " not in result.stdout


@pytest.mark.parametrize("first, second", [
    ("-", "-"), ("-", "/dev/stdout"), ("new", "new"), ("new", "./new"), ("old", "link")])
def test_duplicate_output_paths_are_rejected(bench, tmp_path, first, second):
    (tmp_path / "old").write_text("original")
    (tmp_path / "link").symlink_to("old")
    assert "both write" in bench("--json", first, "--plot", second, status=2).stderr
    assert sorted(os.listdir(tmp_path)) == ["link", "old"]


@pytest.mark.parametrize("option", ["--json", "--csv", "--plot"])
@pytest.mark.parametrize("path", ["missing/file", ".", ""])
def test_bad_path_fails_before_the_run(bench, option, path):
    result = bench(option, path, count=10**15, status=1)
    assert "cannot write" in result.stderr and result.stdout == ""


def test_failed_run_preserves_files_and_prints_no_report(bench, tmp_path):
    for name in "abc":
        (tmp_path / name).write_text("original")
    result = bench("--shader", "missing.frag", "--json", "a", "--csv", "b", "--plot", "c", status=1)
    assert result.stdout == ""
    assert [path.read_text() for path in tmp_path.iterdir()] == ["original"] * 3


def test_write_error_affects_only_that_file(bench, tmp_path):
    (tmp_path / "frames.csv").write_text("original")
    result = bench("--csv", "frames.csv", "--json", "report.json", count=20000, status=1,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20)))
    assert "cannot write frames.csv: File too large" in result.stderr
    assert (tmp_path / "frames.csv").read_text() == "original"
    assert json.loads((tmp_path / "report.json").read_text())["frames"] == 20000
    assert " frames in " in result.stdout


def test_option_strings_are_escaped(bench, tmp_path):
    name = b"<a>&\"'\x1b[2J\n\xff\xef\xbf\xbf\xc3\xa9.frag"
    (tmp_path / os.fsdecode(name)).write_text(SHADER)
    result = bench("--shader", os.fsdecode(name), "--json", "report.json", "--plot", "plot.svg")
    assert "\x1b" not in result.stdout and "\\x1b[2J\\x0a" in result.stdout
    saved = json.loads((tmp_path / "report.json").read_bytes())
    assert saved["options"]["shader"] == name.decode(errors="replace")
    plot = ElementTree.parse(tmp_path / "plot.svg")
    captions = [node.text or "" for node in plot.iter(SVG + "text")]
    assert any("<a>&\"'\\x1b[2J\\x0a\ufffd\u00e9.frag" in caption for caption in captions)


def test_plot_size_is_bounded(bench):
    plot = bench("--plot", "-", count=30000).stdout
    assert plot.rstrip().endswith("</svg>") and len(plot) < 100_000


def test_budgets_within_limits_pass(report):
    result = report("--budget", "p99=1e6", "--budget", "max=1e6", "--budget", "fps=0.001")
    assert [(entry["key"], entry["passed"]) for entry in result["budgets"]] == [
        ("p99", True), ("max", True), ("fps", True)]
    assert result["budgets"][0]["value"] == result["frame_time_ms"]["p99"]


@pytest.mark.parametrize("budget", ["p99=0", "max=0", "fps=1000000000"])
def test_failed_budget_is_reported(bench, tmp_path, budget):
    result = bench("--budget", budget, "--budget", "p50=1e6", "--json", "report.json", status=3)
    assert f"budget {budget} failed: measured" in result.stderr
    assert "p50" not in result.stderr and " frames in " in result.stdout
    assert json.loads((tmp_path / "report.json").read_text())["budgets"][0]["passed"] is False


@pytest.mark.parametrize("budget", [
    "", "p99", "p99=", "=17", "p9=17", "p99=17ms", "p99=16,7", "p99=-1", "p99=nan", "max=inf",
    "missed=0"])
def test_invalid_budget_is_rejected_before_the_run(bench, budget):
    assert "--budget" in bench("--budget", budget, count=10**15, status=2).stderr


def test_terminal_shows_progress_and_sigint_gives_partial_report(tmp_path):
    pty_master, pty_slave = pty.openpty()
    with subprocess.Popen([*BENCH_COMMAND, "--duration", "100", "--json", "report.json"],
                          cwd=tmp_path, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=pty_slave, text=True) as process:
        os.close(pty_slave)
        output = b""
        while b"Measuring" not in output:
            output += os.read(pty_master, 1000)
        process.send_signal(signal.SIGINT)
        text = process.communicate(timeout=60)[0]
    os.close(pty_master)
    assert process.returncode == 0 and "the run was interrupted" in text
    saved = json.loads((tmp_path / "report.json").read_text())
    assert saved["interrupted"] is True and saved["frames"] > 0 and saved["duration_s"] < 100


def test_interrupted_run_fails_its_budgets():
    with subprocess.Popen([*BENCH_COMMAND, "--duration", "100", "--budget", "p99=1e6",
                           "--csv", "-", "--json", "/dev/stderr"], stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        for _ in range(10):  # CSV rows show that the measurement has started
            process.stdout.readline()
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == 3
    assert "budget p99=1000000 failed: the run was interrupted" in errors
    [outcome] = json.JSONDecoder().raw_decode(errors, errors.index("{"))[0]["budgets"]
    assert outcome["passed"] is False and outcome["value"] < outcome["limit"]


def test_progress_is_omitted_without_a_terminal(bench):
    assert not re.search("Warming up|Measuring", bench().stderr)


def has_signal_handler(process, signal_number):
    with open(f"/proc/{process.pid}/status") as status:
        return int(re.search(r"SigCgt:\s*(\w+)", status.read())[1], 16) >> (signal_number - 1) & 1


def test_sigint_before_first_frame_fails(tmp_path):
    # With the stderr pipe full, the software rendering warning blocks kmstri during startup.
    reader, writer = os.pipe()
    os.write(writer, b" " * fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ))
    with subprocess.Popen([*BENCH_COMMAND, "--json", "report.json"], cwd=tmp_path,
                          env={**os.environ, "LIBGL_ALWAYS_SOFTWARE": "1"}, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=writer) as process, open(reader) as errors:
        os.close(writer)
        while process.poll() is None and not has_signal_handler(process, signal.SIGINT):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert "no frame was measured" in errors.read()
        assert process.stdout.read() == ""
    assert process.returncode == 1 and os.listdir(tmp_path) == []
