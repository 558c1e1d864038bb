"""The test card and the solid color."""

import numpy
import pytest

import images


@pytest.fixture
def render(kmstri, tmp_path):
    def render_image(*arguments, **options):
        kmstri("render", "-o", "out.png", *arguments, **options)
        return images.load_rgb(tmp_path / "out.png")
    return render_image


@pytest.mark.parametrize("quarter_turns", range(4))
@pytest.mark.parametrize("size", ["1366x768", "321x481"])
def test_testcard_border_corners_and_crosshair_are_exact(render, size, quarter_turns):
    image = numpy.rot90(render("--scene", "testcard", "--size", size, "--mouse", "0.71,-0.81",
                               "--rotate", 90 * quarter_turns), quarter_turns)
    assert (image[[0, -1]] == 255).all() and (image[:, [0, -1]] == 255).all()
    assert (image[[1, -2], 1:-1] < 255).all() and (image[1:-1, [1, -2]] < 255).all()
    assert image[[2, 2, -3, -3], [2, -3, 2, -3]].tolist() == [[255, 0, 0], [0, 255, 0],
                                                              [0, 0, 255], [255, 255, 0]]
    rows, columns = numpy.nonzero((abs(image - (255, 128, 0)) <= 1).all(axis=2))
    height, width, _ = image.shape
    assert numpy.median(columns) == int(0.855 * width)
    assert numpy.median(rows) == int(0.905 * height)


def test_testcard_is_the_same_on_es2(render):
    assert (render("--scene", "testcard") ==
            render("--scene", "testcard", env={"MESA_GLES_VERSION_OVERRIDE": "2.0"})).all()


@pytest.mark.parametrize("arguments, expected", [([], (255, 255, 255)),
                                                 (["--background", "#01fe80"], (1, 254, 128)),
                                                 (["--background", "FF0000"], (255, 0, 0))])
def test_solid_color_is_exact(render, arguments, expected):
    assert (render("--scene", "solid", *arguments) == expected).all()
