"""Images as cameras save them, and the logo and text over other scenes."""

import os
import subprocess

import numpy
import pytest
from PIL import Image, ImageOps

import images
from paths import BUILD

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
EXIF_ORIENTATION = 0x112


def create_quadrants(width=64, height=32):
    pixels = numpy.array([[RED, GREEN], [BLUE, WHITE]], "uint8")
    return Image.fromarray(pixels).resize((width, height), Image.NEAREST)


@pytest.fixture
def render(kmstri, tmp_path):
    def run_render(*arguments, size="64x32"):
        kmstri("render", "-o", "out.png", "--size", size, *arguments)
        return images.load_rgb(tmp_path / "out.png")
    return run_render


def assert_similar(image, expected):
    assert abs(image - numpy.asarray(expected.convert("RGB"))).mean() < 3


@pytest.mark.parametrize("name, mode, options", [
    ("a.png", "RGB", {}), ("a.png", "P", {}), ("a.png", "L", {}), ("a.png", "1", {}),
    ("a.JPG", "RGB", {}), ("a.jpeg", "RGB", {"progressive": True}), ("a.jpg", "L", {}),
    ("a.jpg", "CMYK", {}),
])
def test_format_is_decoded(render, tmp_path, name, mode, options):
    source = create_quadrants().convert(mode)
    source.save(tmp_path / name, quality=98, subsampling=0, **options)
    assert_similar(render(name), source)


def test_16_bit_png_keeps_its_brightness(render, tmp_path):
    Image.fromarray(numpy.full((32, 64), 100 * 257, "uint16")).save(tmp_path / "a.png")
    assert (render("a.png") == 100).all()


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied(render, tmp_path, name, orientation):
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = orientation
    create_quadrants().save(tmp_path / name, exif=exif, quality=98, subsampling=0)
    expected = ImageOps.exif_transpose(Image.open(tmp_path / name))
    assert_similar(render(name, size="{}x{}".format(*expected.size)), expected)


@pytest.mark.parametrize("fit, top_left, upper_right", [
    ("contain", (16, 32, 48), GREEN), ("cover", RED, GREEN), ("stretch", RED, GREEN)])
def test_fit_selects_visible_area(render, tmp_path, fit, top_left, upper_right):
    source = create_quadrants()
    source.paste(BLACK, (0, 16, 8, 32))
    source.save(tmp_path / "a.png")
    image = render("--image", "a.png", "--fit", fit, "--background", "#102030", size="64x64")
    assert (tuple(image[2, 2]), tuple(image[24, 60])) == (top_left, upper_right)
    assert tuple(image[40, 2]) == (BLUE if fit == "cover" else BLACK)


def test_reduction_averages_fine_detail(render, tmp_path):
    Image.fromarray((numpy.indices((700, 1400)).sum(axis=0) % 2 * 255).astype("uint8")).save(
        tmp_path / "a.png")
    assert abs(render("a.png") - 127.5).max() < 4


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_truncated_file_is_rejected(kmstri, tmp_path, name):
    create_quadrants(640, 320).save(tmp_path / name)
    os.truncate(tmp_path / name, (tmp_path / name).stat().st_size * 2 // 3)
    assert name in kmstri("render", "-o", "out.png", name, status=1).stderr


def measure_peak_memory_mb(path):
    command = [BUILD / "kmstri", "render", "-o", "/dev/null", "--size", "1920x1080", path]
    # GNU time's small process keeps this process's memory out of the child's maximum.
    return int(subprocess.run(["time", "-f", "%M", *command], check=True,
                              capture_output=True).stderr) / 1024


def test_memory_depends_on_display_not_on_image(tmp_path):
    create_quadrants().save(tmp_path / "small.jpg")
    create_quadrants(6000, 4000).save(tmp_path / "large.jpg")
    assert (measure_peak_memory_mb(tmp_path / "large.jpg") -
            measure_peak_memory_mb(tmp_path / "small.jpg")) < 64


def test_progressive_jpeg_over_memory_limit_is_rejected(kmstri, tmp_path):
    create_quadrants().save(tmp_path / "a.jpg", progressive=True)
    data = bytearray((tmp_path / "a.jpg").read_bytes())
    size_offset = data.index(b"\xff\xc2") + 5
    data[size_offset:size_offset + 4] = (10000).to_bytes(2, "big") * 2
    (tmp_path / "a.jpg").write_bytes(data)
    assert "128 MiB" in kmstri("render", "-o", "out.png", "a.jpg", status=1).stderr


@pytest.mark.parametrize("rotation", [0, 90])
def test_logo_is_blended_at_full_resolution(render, tmp_path, rotation):
    stripes = numpy.zeros((20, 20, 4), "uint8")
    stripes[:, ::2] = (*RED, 255)
    Image.fromarray(stripes).save(tmp_path / "logo.png")
    image = render("--scene", "solid", "--logo", "logo.png", "--scale", 0.25, "--rotate", rotation,
                   size="200x200")
    expected = numpy.full((200, 200, 3), 255)
    expected[6:26, 174:194:2] = RED
    assert (numpy.rot90(image, rotation // 90) == expected).all()


def test_text_over_shader_ignores_scale(render, tmp_path):
    (tmp_path / "a.frag").write_text("void main() { gl_FragColor = vec4(0, 0, 1, 1); }")
    full, scaled = (render("a.frag", "--text", "Open", "--color", "#ff0000", "--scale", scale,
                           size="320x180") for scale in (1, 0.2))
    assert (full == scaled).all()
    assert (full == RED).all(axis=2).mean() > 0.03 and (full == BLUE).all(axis=2).mean() > 0.6


@pytest.mark.parametrize("size", ["400x300", "300x400"])
def test_logo_does_not_cover_text(render, tmp_path, size):
    arguments = ["--scene", "solid", "--background", "000000", "--logo", "logo.png", "--text",
                 "The cafe on the second floor closes at five"]
    masks = []
    for alpha in 0, 255:
        Image.new("RGBA", (200, 100), (*BLUE, alpha)).save(tmp_path / "logo.png")
        masks.append((render(*arguments, size=size) == WHITE).all(axis=2))
    assert masks[0].mean() > 0.02 and (masks[0] == masks[1]).all()


def test_sentence_wraps_in_portrait(render):
    sentence = "The cafe on the second floor closes at five"
    heights = [numpy.ptp(images.get_foreground_mask(render("--text", text, size="270x480"))
                         .nonzero()[0]) for text in (sentence, sentence.replace(" ", "\u00a0"))]
    assert heights[0] > 200 and heights[1] < 30
