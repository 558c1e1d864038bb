"""Loading images and comparing them with the reference frames."""

import re
from pathlib import Path

import numpy
from PIL import Image, ImageFilter

REFERENCE_DIR = Path(__file__).with_name("reference")
BACKGROUND = (15, 18, 23)


def load_rgb(path):
    return numpy.asarray(Image.open(path).convert("RGB")).astype(int)


def list_reference_frames(scene="*"):
    return sorted(REFERENCE_DIR.glob(f"{scene}_*.png"))


def get_render_arguments(frame):
    """The --size, --time and --mouse that a reference frame's name gives."""
    size, time, mouse = re.fullmatch(r"[a-z]+_(.+)_t(.+)_m(.+)", frame.stem).groups()
    return ["--size", size, "--time", time, f"--mouse={mouse}"]


def get_foreground_mask(image):
    """True where `image` differs from the background color, read from its top left pixel."""
    return (image != image[0, 0]).any(axis=2)


def get_edge_mask(image):
    """True within 2 pixels of the shape's outline."""
    shape = Image.fromarray(numpy.pad(get_foreground_mask(image), 2).astype("uint8"))
    dilated, eroded = shape.filter(ImageFilter.MaxFilter(5)), shape.filter(ImageFilter.MinFilter(5))
    return (numpy.asarray(dilated) != numpy.asarray(eroded))[2:-2, 2:-2]


def assert_matches_away_from_edges(image, expected):
    assert image.shape == expected.shape
    assert abs(image - expected)[~get_edge_mask(expected)].max() <= 2


def get_centroid(image):
    """The centroid of the foreground, in clip space."""
    rows, columns = numpy.nonzero(get_foreground_mask(image))
    height, width = image.shape[:2]
    return (columns.mean() + 0.5) * 2 / width - 1, 1 - (rows.mean() + 0.5) * 2 / height
