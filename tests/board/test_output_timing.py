"""Two outputs on one device, on a board whose clock counts instructions."""

import json
import os
import re

import pytest

from harness import Board

PARAMETERS = "/sys/module/vkms/parameters"
REPLUG_COUNT = 20 if os.environ.get("KMSTRI_SOAK") == "full" else 3


@pytest.fixture(scope="module")
def booted_board():
    with Board("vkms", use_icount=True,
               cmdline="vkms.output_count=2 vkms.commit_deadline_us=1000 "
                       "video=Virtual-1:640x480@60 video=Virtual-2:640x480@75") as board:
        board.run_kmstri("-c 5")  # warms the caches
        yield board


def run_bench(board, second_hz):
    board.run_kmstri("bench --duration 2 --json /tmp/home/r.json --connector Virtual-1 "
                     f"--connector Virtual-2 --mode 640x480@{second_hz}")
    report = json.loads(board.run_shell("cat /tmp/home/r.json"))
    reports = [report, *report["other_outputs"]]
    assert [report["connector"] for report in reports] == ["Virtual-1", "Virtual-2"]
    print([(report["fps"], report["refresh_hz"]) for report in reports])
    return reports


def test_each_output_runs_at_its_own_rate(board):
    first, second = run_bench(board, 75)
    assert first["fps"] > 0.99 * 59.94 and second["fps"] > 0.99 * second["refresh_hz"] > 73


def test_replug_does_not_disturb_other_output(board):
    # Waiting for the host's disk skips time, so these load every file first.
    board.set_connector_status("detect", "Virtual-2")
    board.run_shell("mkfifo /tmp/never; HOME=/tmp/home kmstri --redraw full -c 30")
    # A fork would itself cost a vblank on the one core, so the script has none. A partial redraw
    # would compile a shader after the warm-up frames.
    log = board.run_shell(f"""
        read_counts() {{ IFS=, read -r first second <{PARAMETERS}/modeset_count; }}
        exec 9<>/tmp/never
        HOME=/tmp/home kmstri --redraw full --verbose >/tmp/log 2>&1 &
        read -t 1.5 -u9; read_counts; initial=$first
        for ((i = 0; i < {REPLUG_COUNT}; i++)); do for status in off detect; do
            previous=$second
            echo $status >/sys/class/drm/card0-Virtual-2/status
            echo change >/sys/class/drm/card0/uevent
            until ((second > previous)); do read -t 0.1 -u9; read_counts; done
            read -t 0.15 -u9
        done; done
        kill $!; wait $!; cat /tmp/log; echo modesets: $((first - initial))""", timeout=900)
    assert log.count("starting Virtual-2") == 1 + REPLUG_COUNT
    assert log.endswith("modesets: 0")
    # Software rendering maps its buffers during the first frames, before the first replug.
    assert not re.search("Virtual-1 .* missed", log[log.index("disabling Virtual-2"):]), log


def test_modeset_without_an_event_is_repeated(board):
    board.set_connector_status("off", "Virtual-2")
    process = board.start_kmstri("--fps 2 --verbose", faults="drop-modeset-event")
    process.wait_for_log("starting Virtual-1")
    board.run_shell("touch /tmp/home/fault")
    board.set_connector_status("detect", "Virtual-2")
    process.wait_for_log("starting Virtual-2")
    process.stop()
    assert "modeset timed out after 5000 ms on Virtual-2" in process.read_log()


@pytest.mark.parametrize("second_hz", [60, 75])
def test_serialized_commits_hold_the_lower_rate(board, second_hz):
    board.run_shell(f"echo 1 >{PARAMETERS}/serialize_commits")
    try:
        assert min(report["fps"] for report in run_bench(board, second_hz)) >= 58
    finally:
        board.run_shell(f"sleep 0.2; echo 0 >{PARAMETERS}/serialize_commits")
