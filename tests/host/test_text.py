"""The text scene through kmstri render, against a reference model of its shaders."""

import math
import os
import subprocess
from pathlib import Path

import numpy
import pytest
from PIL import ImageFont

import images

CJK_FONT = "WenQuanYi Micro Hei"
SQUARE = ["--text", "■", "--font", CJK_FONT]
ES2 = {"MESA_GLES_VERSION_OVERRIDE": "2.0", "MESA_EXTENSION_OVERRIDE": "-GL_ARB_ES3_compatibility"}


@pytest.fixture
def render(kmstri, tmp_path):
    def run_render(*arguments, size="480x270", env=None):
        kmstri("render", "-o", "out.png", "--scene", "text", "--size", size, *arguments, env=env)
        return images.load_rgb(tmp_path / "out.png")
    return run_render


@pytest.fixture
def render_error(kmstri, tmp_path):
    def run_render(*arguments, env=None):
        result = kmstri("render", "-o", "out.png", "--scene", "text", *arguments, status=1, env=env)
        assert not (tmp_path / "out.png").exists()
        return result.stderr
    return run_render


def find_font_file(name):
    return Path(subprocess.check_output(["fc-match", "-f", "%{file}", name], text=True))


def create_font_env(directory, *names):
    """Returns an environment in which fontconfig finds only the fonts in `names`."""
    (directory / "fonts").mkdir()
    for path in map(find_font_file, names):
        (directory / "fonts" / path.name).symlink_to(path)
    (directory / "fonts.conf").write_text(
        f"<fontconfig><dir>{directory}/fonts</dir>"
        f"<cachedir>{directory}/cache</cachedir></fontconfig>")
    return {"FONTCONFIG_FILE": str(directory / "fonts.conf")}


def get_extent(image):
    """Returns the width and height of the bounding box of the non-background pixels."""
    rows, columns = numpy.nonzero(images.get_foreground_mask(image))
    return numpy.ptp(columns) + 1, numpy.ptp(rows) + 1


def split_lines(image):
    """Returns one image per line of text, from top to bottom."""
    changes = numpy.flatnonzero(numpy.diff(images.get_foreground_mask(image).any(axis=1))) + 1
    return [image[top - 1:bottom] for top, bottom in zip(changes[::2], changes[1::2])]


def rotate_normal(normal, pointer):
    x, y, z = normal
    yaw, pitch = 0.45 * pointer[0], 0.35 * pointer[1]
    y, z = y * math.cos(pitch) + z * math.sin(pitch), z * math.cos(pitch) - y * math.sin(pitch)
    x, z = x * math.cos(yaw) + z * math.sin(yaw), z * math.cos(yaw) - x * math.sin(yaw)
    return numpy.array([x, y, z])


def shade_pixel(normal, view):
    opacity = numpy.minimum(5 * (1 + view @ normal) ** 2, 1)[..., None]
    color = 255 * numpy.array([max(normal[0], 0), max(normal[1], 0), 1])
    return opacity * color + (1 - opacity) * images.BACKGROUND


def test_cap_color_and_opacity_match_model(render):
    pointers = [(0, 0), (1, 1), (-1, 1), (1, -0.5), (-0.8, -1)]
    center = slice(160, 240)
    faces = [render(*SQUARE, "--glitch", 0, f"--mouse={x},{y}", size="400x400")[center, center]
             for x, y in pointers]
    right, down = numpy.meshgrid(*[numpy.arange(400)[center] - 199.5] * 2)

    def get_max_error(focal_length):
        view = numpy.dstack([right, -down, numpy.full_like(right, -focal_length)])
        view /= numpy.linalg.norm(view, axis=2, keepdims=True)
        return max(abs(face - shade_pixel(rotate_normal((0, 0, 1), pointer), view)).max()
                   for face, pointer in zip(faces, pointers))

    # The focal length is the only free parameter; one value must fit every pixel of every image.
    assert min(map(get_max_error, range(300, 1000, 5))) <= 2
    assert numpy.ptp(faces[1][..., 2]) > 30


@pytest.mark.parametrize("wall, pointer", [((1, 0, 0), (-1, 0)), ((-1, 0, 0), (1, 0)),
                                           ((0, 1, 0), (0.5, -1))])
def test_side_wall_is_opaque_with_normal_color(render, wall, pointer):
    image = render(*SQUARE, "--glitch", 0, "--mouse={},{}".format(*pointer), size="800x800")
    grazing_view = numpy.zeros(3)
    expected = shade_pixel(rotate_normal(wall, pointer), grazing_view)
    assert (abs(image - expected) <= 1).all(axis=2).sum() > 500


def test_glitch_shifts_whole_bands_within_its_amplitude(render):
    times = numpy.arange(12) * 0.83
    masks = [images.get_foreground_mask(render(*SQUARE, "--time", time,
                                               size="800x800")) for time in times]
    rows = numpy.flatnonzero(masks[0].any(axis=1))
    font = ImageFont.truetype(str(find_font_file(CJK_FONT)), 1000)
    pixels_per_unit = len(rows) / (1.4 * (font.getmask("■").getbbox()[3] / 1000 + 0.012))
    rows = rows[len(rows) // 5:-len(rows) // 5]
    still = images.get_foreground_mask(render(*SQUARE, "--glitch", 1e-6, size="800x800"))
    left_edges = numpy.array([mask[rows].argmax(axis=1) for mask in masks])
    offset = (left_edges - numpy.median(left_edges)) / pixels_per_unit
    assert numpy.ptp(still[rows].argmax(axis=1)) <= 2
    assert 0.02 < abs(offset).max() <= 0.075
    assert 0.5 < (abs(offset) < 0.005).mean() < 0.9
    # A band is shifted as a whole: an edge is straight, except for a few sharp steps.
    steps = abs(numpy.diff(left_edges, axis=1))
    assert steps.max() > 8 and (steps > 0).mean() < 0.03


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("time_s, pointer", [(0, "0,0"), (1.7, "1,1"), (9.1, "-1,-1")])
def test_silhouette_is_antialiased(render, time_s, pointer, rotation):
    image = render("--time", time_s, f"--mouse={pointer}", "--rotate", rotation, size="960x540")
    # Blue is 255 wherever the rim is opaque, so it measures coverage there.
    coverage = (image[..., 2] - images.BACKGROUND[2]) / (255 - images.BACKGROUND[2])
    for axis in 0, 1:
        edge_count = numpy.diff(coverage > 0, axis=axis).sum()
        hard_edge_count = (abs(numpy.diff(coverage, axis=axis)) > 0.98).sum()
        # Without antialiasing, the ratio is above 0.5.
        assert hard_edge_count < 0.25 * edge_count


def test_large_time_wraps_without_precision_loss(render):
    time_s = 31536000.25
    after_one_year = render("--time", time_s)
    assert (after_one_year == render("--time", math.fmod(time_s, 200 * math.pi))).all()
    assert (after_one_year != render("--time", time_s + 1 / 60)).any()


@pytest.mark.parametrize("size", ["800x300", "300x800", "400x400"])
def test_projection_preserves_aspect_ratio(render, size):
    width, height = get_extent(render(*SQUARE, size=size))
    assert width == pytest.approx(height, rel=0.05)
    assert width > 0.55 * min(map(int, size.split("x")))


@pytest.mark.parametrize("size", ["480x270", "270x480"])
@pytest.mark.parametrize("text", ["Hello", "縦\n書\nき"])
@pytest.mark.parametrize("pointer", ["0,0", "1,1", "-1,0.3"])
def test_text_fills_viewport_without_clipping(render, size, text, pointer):
    image = render("--text", text, f"--mouse={pointer}", size=size)
    for border in image[0], image[-1], image[:, 0], image[:, -1]:
        assert (border == images.BACKGROUND).all()
    width, height = get_extent(image)
    assert max(width / image.shape[1], height / image.shape[0]) > 0.7


@pytest.mark.parametrize("rotation_index", [1, 2, 3])
def test_rotation_is_clockwise(render, rotation_index):
    logical = render("--mouse=0.5,0.2", size="400x600" if rotation_index % 2 else "600x400")
    rotated = render("--mouse=0.5,0.2", "--rotate", 90 * rotation_index, size="600x400")
    assert abs(rotated - numpy.rot90(logical, -rotation_index)).mean() < 1


def test_lines_are_top_to_bottom_and_centered(render):
    image = render("--text", "HHHH\nH\nHH")
    lines = split_lines(image)
    assert [round(get_extent(line)[0] / get_extent(image)[0] * 4) for line in lines] == [4, 1, 2]
    assert all(abs(images.get_centroid(line)[0]) < 0.03 for line in lines)
    assert (render("--text", r"HHHH\nH\nHH") == image).all()


@pytest.mark.parametrize("text", ["Hello", "こんにちは\n안녕 你好",
                                  "\n".join(["鬱蒼たる森林" * 6] * 27)], ids=len)
def test_es2_output_matches_es3(render, text):
    image = render("--text", text, env=ES2)
    assert images.get_foreground_mask(image).mean() > 0.02
    assert abs(image - render("--text", text)).mean() < 0.1


def test_default_is_hello_in_quicksand_bold(render):
    expected = render("--text", "Hello", "--font", find_font_file("Quicksand:bold"))
    assert (render() == expected).all()
    assert (render() != render("--font", CJK_FONT)).any()


def test_missing_default_font_uses_fallback(kmstri, render, tmp_path):
    env = create_font_env(tmp_path, CJK_FONT)
    assert "fonts-quicksand" in kmstri("render", "-o", "out.png", "--text", "a", env=env).stderr
    assert images.get_foreground_mask(render(env=env)).mean() > 0.02


def test_font_file_works_without_installed_fonts(render, render_error, tmp_path):
    env = create_font_env(tmp_path)
    assert "no outline font is installed; install fonts-quicksand" in render_error(env=env)
    assert (render("--font", find_font_file("Quicksand:bold"), env=env) == render()).all()


def test_fallback_is_logged_only_with_font_option(kmstri):
    arguments = ["render", "-o", "out.png", "--text", "a世界"]
    assert "U+" not in kmstri(*arguments).stderr
    log = kmstri(*arguments, "--font", "Quicksand").stderr
    assert log.count("no glyph for U+4E16") == 1


def test_missing_glyph_reports_code_point_and_package(render_error, tmp_path):
    message = render_error("--text", "a世", env=create_font_env(tmp_path, "Quicksand"))
    assert "U+4E16 (世)" in message and "fonts-wqy-microhei" in message


@pytest.mark.parametrize("text, cause", [
    ("", "empty or blank"),
    (" \t\\n\u200d", "empty or blank"),
    ("世" * 1001, "longer than 1000 characters"),
    (os.fsdecode(b"caf\xe9"), "byte 4 (0xe9) is not valid UTF-8"),
], ids=["empty", "blank", "long", "latin-1"])
def test_invalid_text_reports_cause(render_error, text, cause):
    assert cause in render_error("--text", text)


@pytest.mark.parametrize("font, cause", [
    ("No Such Font", "fc-list"),
    ("missing/font.ttf", "No such file"),
    ("directory/", "a directory"),
    ("directory", "a directory"),
    ("./pipe", "not an outline font"),
    ("empty.ttf", "not an outline font"),
    ("truncated.ttf", "corrupt"),
])
def test_invalid_font_reports_name_and_cause(render_error, tmp_path, font, cause):
    (tmp_path / "directory").mkdir()
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "empty.ttf").touch()
    (tmp_path / "truncated.ttf").write_bytes(find_font_file("Quicksand").read_bytes()[:3000])
    message = render_error("--font", font)
    assert font in message and cause in message


def test_only_text_scene_initializes_fontconfig(kmstri):
    def get_fontconfig_log(scene):
        return kmstri("render", "-o", "out.png", "--scene", scene, env={"FC_DEBUG": "1024"}).stdout
    assert "config" in get_fontconfig_log("text")
    assert get_fontconfig_log("triangle") == ""
