"""bench --suite and --workload, off screen."""

import json

import pytest

from paths import BUILD

BENCH = ["bench", "--offscreen", "--size", "150x131"]
LOAD_PER_LAYER = {"fill": 1, "texture": 4, "arithmetic": 384, "geometry": 8192, "draws": 1024,
                  "upload": 1}
ES2 = {"MESA_GLES_VERSION_OVERRIDE": "2.0", "MESA_EXTENSION_OVERRIDE": "-GL_ARB_ES3_compatibility"}
SKIP_DRAWS = {"LD_PRELOAD": str(BUILD / "tests/board/guest/faults.so"), "FAULTS": "skip-draws"}


@pytest.mark.parametrize("workload", LOAD_PER_LAYER)
def test_workload_passes_its_pixel_check_only_if_fully_drawn(kmstri, workload):
    arguments = [*BENCH, "-c", 1, "--workload", workload, "--load"]
    assert "OpenGL ES 2.0" in kmstri(*arguments, 0.3 * LOAD_PER_LAYER[workload], env=ES2).stdout
    load = 17.6 * LOAD_PER_LAYER[workload]
    assert f"--workload {workload}" in kmstri(*arguments, load).stdout
    assert "wrong pixels" in kmstri(*arguments, load, env=SKIP_DRAWS, status=1).stderr


def test_suite_reports_every_capacity(kmstri, tmp_path):
    text = kmstri(*BENCH, "--suite", "--fps", 1000, "--json", "r.json").stdout
    report = json.loads((tmp_path / "r.json").read_text())
    assert report["suite_version"] == 1 and "holds 1000 fps" in text
    assert all(report[f"{workload}_capacity"] >= 0 for workload in LOAD_PER_LAYER)
    assert "Geometry, triangles" in kmstri("compare", "r.json", "r.json").stdout


def test_wrong_driver_cannot_score(kmstri, tmp_path):
    lava = kmstri(*BENCH, "--suite", "--fps", 1000, "--lava", "-", status=1,
                  env={**SKIP_DRAWS, "FAULTS": "skip-all-draws"}).stdout
    assert lava.splitlines() == [f"{workload}_capacity fail" for workload in LOAD_PER_LAYER]


@pytest.mark.parametrize("arguments, expected", [
    ("--workload fill", "requires --load"), ("--suite --count 1", "mutually exclusive"),
    ("--workload upload --load 1e6", "limit of 1024"), ("--suite --fps 1", "--fps 10 or more"),
    ("--synthetic-input", "mutually exclusive"), ("--budget headroom=1", "--offscreen")])
def test_invalid_usage_is_rejected(kmstri, arguments, expected):
    assert expected in kmstri(*BENCH, *arguments.split(), status=2).stderr
