"""Pacing and scaling, on vkms with a Pi's commit deadline and plane scaler.

The board's clock counts instructions, so the results do not depend on the host's load.
"""

import json
import re

import pytest

import images
from harness import Board, is_solid_color
from paths import ROOT

PARAMETERS = "/sys/module/vkms/parameters"
READ_MODESET_COUNT = f"cut -d, -f1 {PARAMETERS}/modeset_count"
RAMP = ("'uniform vec2 u_resolution; void main() { gl_FragColor = "
        "vec4(gl_FragCoord.xy / u_resolution, 1.0, 1.0); }'")


@pytest.fixture(scope="module")
def booted_board():
    with Board("vkms", use_icount=True,
               cmdline="video=Virtual-1:640x480@60 vkms.commit_deadline_us=1000") as board:
        board.copy_files(ROOT / "shaders/examples/sunset.glsl", destination="/tmp")
        board.run_kmstri("-c 5")  # warms the caches
        yield board


def set_plane_scaling(board, is_enabled):
    board.run_shell(f"echo {int(is_enabled)} >{PARAMETERS}/plane_scaling")


def run_bench(board, arguments):
    board.run_kmstri(f"bench --json /tmp/home/r.json {arguments}")
    return json.loads(board.run_shell("cat /tmp/home/r.json"))


@pytest.mark.parametrize("flags", ["", "-n -l 8/300"])
def test_no_vblank_is_missed(board, flags):
    observed = json.loads(board.run_shell(f"HOME=/tmp/home observe {flags} 2 kmstri 2>/dev/null"))
    assert observed["missed_vblanks"] == 0


def test_fps_limit(board):
    report = run_bench(board, "--fps 20 --duration 1")
    assert report["fps"] == pytest.approx(59.94 / 3, abs=0.1) and report["missed_vblanks"] == 0


def test_console_is_covered_before_first_frame_with_one_modeset(board):
    initial_count = int(board.run_shell(READ_MODESET_COUNT))
    process = board.start_kmstri("--mode 800x600@60", faults="slow-start")
    board.wait_for_image(is_solid_color(images.BACKGROUND))
    board.wait_for_pointer(0, 0)
    assert int(board.run_shell(READ_MODESET_COUNT)) == initial_count + 1
    process.stop()


@pytest.mark.parametrize("is_supported, arguments, expected",
                         [(True, "", True), (False, "", False), (True, "--hud", False)])
def test_plane_scaler_is_used_where_possible(board, is_supported, arguments, expected):
    set_plane_scaling(board, is_supported)
    assert run_bench(board, f"--scale 0.5 -c 5 {arguments}")["plane_scaling"] == expected


@pytest.mark.parametrize("arguments", ["--scale 0.5", "--scale 0.3 --rotate 90"])
def test_screenshot_of_scaled_plane_equals_gl_pass(board, arguments):
    board.run_shell(f"echo {RAMP} >/tmp/home/ramp.frag")
    screens = []
    for is_supported in False, True:
        set_plane_scaling(board, is_supported)
        process = board.start_kmstri(f"--shader /tmp/home/ramp.frag {arguments}")
        screens.append(board.wait_for_image(lambda image: (image[..., 2] == 255).all()))
        process.stop()
    assert screens[1].shape == (480, 640, 3) and abs(screens[0] - screens[1]).max() <= 3


def test_plane_scales_an_item_that_follows_a_smaller_one(board):
    set_plane_scaling(board, True)
    board.run_shell(r"printf 'item-duration=0.1\n[item]\nscale=0.25\n[item]\nscale=0.5' "
                    ">/tmp/scales.conf")
    process = board.start_kmstri("--config /tmp/scales.conf --verbose")
    process.wait_for_log("scaling 320x240 on the plane", min_count=2)
    process.stop()
    assert set(re.findall("on the plane of Virtual-1: (.*)", process.read_log())) == {"accepted"}


def test_auto_scale_holds_refresh_rate(board):
    set_plane_scaling(board, True)
    report = run_bench(board, "--shader /tmp/sunset.glsl --scale auto --duration 2")
    assert 0.3 < report["auto_scale"] < 0.6
    assert report["frame_time_ms"]["p50"] < 17 and report["fps"] > 55
