"""The benchmark's metrics against the kernel's, on a board whose clock counts instructions."""

import csv
import json
import re

import pytest

from harness import Board

JSON_OPTION = "--json /tmp/home/r.json"


@pytest.fixture(scope="module")
def booted_board():
    """vkms, and a bochs device whose driver is not loaded."""
    with Board("bochs", modules="vkms", use_icount=True,
               cmdline="video=Virtual-1:640x480@60") as board:
        board.run_kmstri("-c 5")  # warms the caches
        yield board


def read_report(board):
    return json.loads(board.run_shell("cat /tmp/home/r.json; rm /tmp/home/r.json"))


def run_bench(board, arguments, duration_s=1, **options):
    board.run_kmstri(f"bench {JSON_OPTION} --duration {duration_s} {arguments}", **options)
    return read_report(board)


def format_stall_command(after_s, duration_s):
    """Returns a job that stops kmstri for `duration_s`. It does not fork, so the time is exact."""
    return ("mkfifo /tmp/never 2>/dev/null; (exec 9<>/tmp/never; "
            "until grep -qs 'allocated by = kmstri' /sys/kernel/debug/dri/0/state; do sleep 0.1; "
            f"done; pid=$(pgrep -x kmstri); read -t {after_s} -u9; kill -STOP $pid; "
            f"read -t {duration_s} -u9; kill -CONT $pid) >/dev/null 2>&1 & disown; ")


def test_fps_and_missed_vblanks_match_external_observer(board):
    board.get_mode()
    observed = json.loads(board.run_shell(format_stall_command(2.5, 0.2) +
                                          "HOME=/tmp/home observe 4 kmstri bench "
                                          "--json /tmp/home/r.json 2>/dev/null"))
    metrics = read_report(board)
    assert 11 <= metrics["missed_vblanks"] <= 14
    assert abs(metrics["missed_vblanks"] - observed["missed_vblanks"]) <= 1
    # The two measurement windows differ, so the stall is a different fraction of each.
    assert metrics["fps"] == pytest.approx(observed["fps"], rel=0.015)
    assert 195 <= metrics["frame_time_ms"]["max"] <= 235
    assert metrics["frame_time_ms"]["p50"] == pytest.approx(1000 / 59.94, abs=0.01)
    assert metrics["hardware_vblank"] and metrics["software_renderer"]


def test_latency_matches_external_observer(board):
    observed = json.loads(board.run_shell(f"HOME=/tmp/home observe 3 kmstri bench {JSON_OPTION} "
                                          "2>/dev/null"))
    latency_ms = read_report(board)["input_latency_ms"]
    synthetic_ms = run_bench(board, "--synthetic-input", duration_s=3)["input_latency_ms"]
    print(observed["latency_mean_ms"], latency_ms["mean"], synthetic_ms["mean"])
    assert latency_ms["p50"] == pytest.approx(observed["latency_p50_ms"], rel=0.15)
    assert synthetic_ms["p50"] == pytest.approx(observed["latency_p50_ms"], rel=0.15)


def test_repeat_restarts_the_display_and_labels_synthetic_input(board):
    text = board.run_kmstri(f"bench {JSON_OPTION} -c 20 --repeat 2 --synthetic-input "
                            "--budget latency_p99=100 --budget headroom=1", groups="video,render")
    assert [run["frames"] for run in read_report(board)["runs"]] == [20, 20]
    assert "Synthetic input" in text and "Input to flip" not in text


def test_wall_clock_jumps_do_not_affect_metrics(board):
    # Each line of the file has the uptime and the wall clock, in seconds.
    board.run_shell("log_clocks() { read -r uptime _ </proc/uptime; echo $uptime $EPOCHSECONDS; }; "
                    "read_flips() { IFS=, read -r flips _ </sys/module/vkms/parameters/flip_count; "
                    "}; date; sleep 0; read_flips; after_warm_up=$((flips + 90)); "
                    "(log_clocks; until read_flips; ((flips > after_warm_up)); do sleep 0.2; done; "
                    "date -s '30 days' >/dev/null; log_clocks; sleep 0.5; "
                    "date -s '20 days ago' >/dev/null; log_clocks) >/tmp/clocks & disown")
    metrics = run_bench(board, "--csv /tmp/home/frames.csv", duration_s=4)
    frames = list(csv.DictReader(board.run_shell("cat /tmp/home/frames.csv").splitlines()))
    (_, start_s), *jumps = (map(float, line.split())
                            for line in board.run_shell("cat /tmp/clocks").splitlines())
    for (uptime_s, wall_clock_s), expected_days in zip(jumps, [30, 10], strict=True):
        assert round((wall_clock_s - start_s) / 86400) == expected_days
        assert int(frames[0]["flip_ns"]) < uptime_s * 1e9 < int(frames[-1]["flip_ns"])
    assert metrics["duration_s"] == pytest.approx(4, abs=0.05)
    assert metrics["frame_time_ms"]["max"] < 60 and metrics["fps"] > 58


def test_render_time_distinguishes_loads_at_full_rate(board):
    light, heavy = run_bench(board, ""), run_bench(board,
                                                   "--scene rgb --redraw full --mode 1024x768@60")
    assert light["fps"] > 59 and heavy["fps"] > 59
    assert heavy["render_time_ms"]["mean"] > 2 * light["render_time_ms"]["mean"]


def test_render_time_above_refresh_period_does_not_halve_fps(board):
    heavy = "--scene rgb --redraw full --mode 2560x1600"
    late, eager = run_bench(board, heavy), run_bench(board, heavy + " --pacing eager")
    assert late["render_time_ms"]["mean"] > 17
    assert late["fps"] > 0.95 * 1000 / late["render_time_ms"]["mean"]
    assert late["fps"] > 1.1 * eager["fps"]


@pytest.mark.parametrize("gpu_ms", [8, 20])
def test_asynchronous_gpu_time_is_measured(board, gpu_ms):
    metrics = run_bench(board, "", faults=f"gpu-time-{gpu_ms}ms")
    render_ms = metrics["render_time_ms"]["mean"]
    assert gpu_ms < render_ms < gpu_ms + 4
    assert metrics["fps"] > 0.96 * min(60, 1000 / render_ms)


def test_slow_first_frame_affects_neither_warning_nor_mean(board):
    log = board.run_kmstri("--duration 3", faults="slow-first-frame")
    assert "--scale" not in log
    assert float(re.search(r"([\d.]+) ms mean render time", log)[1]) < 10


def test_sustained_overload_suggests_scale(board):
    board.run_shell("echo 'uniform float u_time; void main() { float x = u_time + gl_FragCoord.x; "
                    "for (int i = 0; i < 2; i++) x = sin(x); gl_FragColor = vec4(x); "
                    "}' >/tmp/slow.frag")
    log = board.run_kmstri("--duration 3 -S /tmp/slow.frag")
    render_ms, scale = re.search(r"render time is (\d+) ms.*try --scale ([\d.]+)", log).groups()
    assert 17 < int(render_ms) < 500 and float(scale) < 1


def test_uncapped_draws_more_frames_than_it_presents(board):
    metrics = run_bench(board, "--uncapped")
    assert metrics["run"] == "uncapped" and metrics["drawn_fps"] > 3 * metrics["fps"] > 3 * 58


def test_kernel_command_line_mode_is_selected(board):
    assert run_bench(board, "")["width"] == 640


def test_device_without_vblank_is_paced_by_timer(board):
    board.run_shell("modprobe bochs; udevadm settle")
    board.run_kmstri("-D /dev/dri/card1 -c 5")
    text = board.run_kmstri(f"bench -D /dev/dri/card1 --duration 1 {JSON_OPTION}")
    metrics = read_report(board)
    board.run_shell("echo 1 >/sys/class/drm/card1/device/remove")
    assert "no hardware vblank" in text
    assert metrics["hardware_vblank"] is False and metrics["missed_vblanks"] is None
    assert metrics["fps"] == pytest.approx(metrics["refresh_hz"], rel=0.02)
