"""The Arm builds, and the Pi's own GPU drivers. `make test-cross` builds what these need."""

import math
import os
import re
import subprocess
from pathlib import Path

import pytest

import images
from paths import BUILD, ROOT

CROSS_DIR = Path(__file__).resolve().parent
EXAMPLES = ROOT / "shaders/examples"

# Between them, these use every built-in shader and every example.
SCENE_ARGUMENTS = {name: ["--scene", name]
                   for name in ("triangle", "text", "white", "rgb", "pink", "testcard")}
SCENE_ARGUMENTS["hud"] = ["--hud", "--scale", "0.5"]
SCENE_ARGUMENTS["sign"] = [EXAMPLES / "tunnel.png", "--logo", EXAMPLES / "tunnel.png",
                           "--text", "A"]
for example in sorted([*EXAMPLES.glob("*.frag"), *EXAMPLES.glob("*.glsl")]):
    vertex = example.with_suffix(".vert")
    SCENE_ARGUMENTS[example.name] = ["--shader", example, *(["--vertex", vertex] * vertex.exists())]
SCENE_ARGUMENTS["tunnel.glsl"] += ["--texture", f"iChannel0={EXAMPLES}/tunnel.png"]


def run_kmstri(arch, driver, *arguments, **env):
    return subprocess.run([CROSS_DIR / "arm", arch, driver, BUILD / arch / "kmstri", *arguments],
                          env={**os.environ, **env}, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, timeout=300)


@pytest.mark.parametrize("arch", ["arm64", "armhf"])
def test_render_matches_a_reference_frame(arch, tmp_path):
    frame = images.list_reference_frames("triangle")[0]
    result = run_kmstri(arch, "run", "render", "-o", tmp_path / "a.png",
                        *images.get_render_arguments(frame))
    assert result.returncode == 0, result.stdout
    images.assert_matches_away_from_edges(images.load_rgb(tmp_path / "a.png"),
                                          images.load_rgb(frame))


@pytest.mark.parametrize("driver", ["vc4", "v3d"])
@pytest.mark.parametrize("name", SCENE_ARGUMENTS)
def test_every_shader_compiles(driver, name):
    result = run_kmstri("arm64", driver, "bench", "--offscreen", "--size", "128x96", "-c", "3",
                        *SCENE_ARGUMENTS[name])
    assert result.returncode == 0, result.stdout
    assert re.search(f"Renderer +{driver}", result.stdout, re.I)
    # vc4 skips a draw whose shader its back end rejects, and reports it only here. The shim cannot
    # export fences, which is expected.
    assert not re.search("(?<!export )fail|skipp", result.stdout, re.I), result.stdout


@pytest.mark.parametrize("driver", ["vc4", "v3d"])
@pytest.mark.parametrize("workload", ["fill", "texture", "arithmetic"])
def test_every_workload_shader_compiles(driver, workload):
    result = run_kmstri("arm64", driver, "bench", "--offscreen", "--size", "128x128", "-c", "1",
                        "--workload", workload, "--load", "300" if workload != "fill" else "1")
    # The shim draws nothing, which the pixel check detects.
    assert "wrong pixels" in result.stdout
    assert not re.search("(?<!export )fail|skipp", result.stdout, re.I), result.stdout


def test_float_buffers_compile_on_v3d_and_are_rejected_on_vc4():
    arguments = ["bench", "--offscreen", "--size", "64x64", "-c", "3",
                 ROOT / "tests/shaders/ok-double-buffer.frag"]
    result = run_kmstri("arm64", "v3d", *arguments)
    assert result.returncode == 0, result.stdout
    assert "needs a 32-bit float buffer" in run_kmstri("arm64", "vc4", *arguments).stdout


def count_supertiles_per_frame(*arguments):
    dump = run_kmstri("arm64", "v3d", "bench", "--offscreen", "--size", "1920x1080", *arguments,
                      V3D_DEBUG="cl").stdout
    return [job.count("SUPERTILE_COORDS") for job in dump.split("END_RENDER")[:-1]]


def test_v3d_renders_less_than_half_of_its_supertiles():
    (total_count,) = set(count_supertiles_per_frame("-c", "3", "--redraw", "full"))
    # Dumping a command list is slow, so the triangle's cycle is sampled.
    # A run starts with two clears.
    counts = [count for step in range(11) for count in
              count_supertiles_per_frame("-c", "3", "--time", str(4 * math.pi * step / 11))[2:5]]
    fraction = sum(counts) / len(counts) / total_count
    print(f"v3d renders {fraction:.1%} of its {total_count} supertiles")
    assert len(counts) == 33 and min(counts) > 0 and fraction <= 0.45


def test_v3d_stores_only_single_sampled_color_for_text():
    dump = run_kmstri("arm64", "v3d", "bench", "--offscreen", "--size", "128x96", "-c", "1",
                      "--scene", "text", V3D_DEBUG="cl").stdout
    buffers = set(re.findall(r"Buffer to Store: \d+ /\* (.*) \*/", dump))
    assert buffers == {"Render target 0", "None"}
    assert set(re.findall(r"Multisample Mode \(4x\): (\d)", dump)) == {"0"}
