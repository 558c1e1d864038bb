"""kmstri render, against reference frames from a browser's WebGL."""

import math
import os
import resource

import numpy
import pytest

import images


@pytest.fixture
def render(kmstri, tmp_path):
    def run(*arguments):
        kmstri("render", "-o", "out.png", *arguments)
        return images.load_rgb(tmp_path / "out.png")
    return run


@pytest.mark.parametrize("frame", images.list_reference_frames(), ids=lambda frame: frame.stem)
def test_render_matches_reference_frame(render, frame):
    expected = images.load_rgb(frame)
    image = render("--scene", frame.name.split("_")[0], *images.get_render_arguments(frame))
    images.assert_matches_away_from_edges(image, expected)
    # The browser's four samples give steps of 64. A hard edge would differ by 128.
    assert abs(image - expected).max() < 96


def test_edges_are_antialiased(render):
    assert len(numpy.unique(render("--scene", "white", "--size", "333x211"))) > 50


@pytest.mark.parametrize("seconds", [2592000, 999999999])
def test_large_time_matches_first_period(render, seconds):
    late, early = render("--time", seconds), render("--time", math.fmod(seconds, 4 * math.pi))
    assert abs(late - early).max() <= 1


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_rotation_is_clockwise(render, quarter_turns):
    scene_arguments = ["--time", 1, "--mouse", "0.5,0.2"]
    unrotated = render("--size", "200x300" if quarter_turns % 2 else "300x200", *scene_arguments)
    rotated = render("--size", "300x200", "--rotate", 90 * quarter_turns, *scene_arguments)
    images.assert_matches_away_from_edges(rotated, numpy.rot90(unrotated, -quarter_turns))


def test_keep_aspect_draws_in_centered_square(render):
    image = render("--size", "400x200", "--keep-aspect", "--time", 1)
    assert abs(image[:, 100:300] - render("--size", "200x200", "--time", 1)).max() <= 1
    assert (image[:, :100] == images.BACKGROUND).all()
    assert (image[:, 300:] == images.BACKGROUND).all()


def test_scale_preserves_shape(render):
    small, full = render("--scale", 0.5, "--time", 1), render("--time", 1)
    assert 0 < abs(small - full).mean() < 0.5


@pytest.mark.parametrize("size", ["1x1", "2x3", "4000x3", "320x1480"])
def test_unusual_size_is_rendered(render, size):
    image = render("--size", size)
    assert f"{image.shape[1]}x{image.shape[0]}" == size
    assert (image != images.BACKGROUND).any()


def test_failed_write_preserves_old_file(kmstri, tmp_path):
    (tmp_path / "out.png").write_text("old")
    # The limit would stop Mesa writing its shader cache too.
    result = kmstri("render", "-o", "out.png", status=1, env={"MESA_SHADER_CACHE_DISABLE": "true"},
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
    assert "cannot write out.png: File too large" in result.stderr
    assert os.listdir(tmp_path) == ["out.png"]
    assert (tmp_path / "out.png").read_text() == "old"


def test_symlink_is_followed(kmstri, tmp_path):
    (tmp_path / "real.png").touch()
    (tmp_path / "link.png").symlink_to("real.png")
    kmstri("render", "-o", "link.png", "--size", "8x8")
    assert images.load_rgb(tmp_path / "real.png").shape == (8, 8, 3)


@pytest.mark.parametrize("path, cause", [("no/such.png", "No such file"), (".", "Is a directory"),
                                         ("/dev/full", "No space left")])
def test_unwritable_path_reports_cause(kmstri, path, cause):
    assert f"cannot write {path}: {cause}" in kmstri("render", "-o", path, status=1).stderr
