"""Mesa's hardware path: a render node, asynchronous rendering, real fences and dma-buf import."""

import json
import re

import pytest

import images
from crossfade import assert_crossfade_blends_items
from harness import Board, is_console, is_triangle
from paths import ROOT


@pytest.fixture(scope="module")
def booted_board():
    with Board("virgl") as board:
        board.copy_files(ROOT / "shaders/examples/sunset.glsl", destination="/tmp")
        yield board


def test_triangle_follows_pointer(board):
    process = board.start_demo()
    board.move_pointer_to(1, 0)
    board.wait_for_pointer(1, 1)
    process.stop()
    assert "software rendering" not in process.read_log()
    board.wait_for_image(is_console)


def test_crossfade_blends_items(board):
    assert_crossfade_blends_items(board)


def test_text_is_drawn(board):
    board.start_kmstri("--scene text")
    board.wait_for_image(lambda image: 0.01 < (image[..., 2] > 200).mean() < 0.3 and
                         (abs(image[0, 0] - images.BACKGROUND) <= 1).all())


def test_shader_and_its_screenshot_match_reference(board, kmstri, tmp_path):
    kmstri("render", "--shader", ROOT / "shaders/examples/sunset.glsl", "--time", 2.5,
           "--size", "640x480", "-o", "reference.png")
    expected = images.load_rgb(tmp_path / "reference.png")
    board.run_shell("sed s/iTime/2.5/g /tmp/sunset.glsl >/tmp/home/static.glsl")
    board.start_kmstri("--shader /tmp/home/static.glsl")
    displayed = board.wait_for_image(lambda image: (abs(image - expected) > 8).mean() < 0.01)
    board.run_shell("kmstri screenshot /mnt/screen.png")
    assert abs(images.load_rgb(board.share / "screen.png") - displayed).max() <= 1


def test_damage_equals_full_redraw(board):
    results = re.findall(r"^age \d: (.*)", board.run_shell("compare_redraw"), re.M)
    assert results == ["0 wrong"] * 12


def test_replug_restores_triangle(board):
    process = board.start_demo()
    board.set_connector_status("off")
    process.wait_for_log("waiting for a display")
    board.set_connector_status("detect")
    board.move_pointer_to(0, 1)
    board.wait_for_pointer(-1, -1)
    assert is_triangle(board.get_screen_image())
    process.stop()


def test_offscreen_bench_overlaps_cpu_and_gpu(board):
    board.run_kmstri("bench --offscreen --size 64x64 -c 20 --json /tmp/home/r.json")
    report = json.loads(board.run_shell("cat /tmp/home/r.json"))
    assert report["cpu_gpu_overlap"] and not report["software_renderer"]
    assert report["render_time_ms"]["mean"] > 0
