"""A check of the crossfade's pixels, for each kind of renderer."""

import numpy
from PIL import Image


def assert_crossfade_blends_items(board):
    """One item's top half is red, and the other's left half is blue."""
    red, blue = numpy.zeros((2, 640, 480, 3), "uint8")
    red[:320, :, 0] = blue[:, :240, 2] = 255
    Image.fromarray(red).save(board.share / "red.png")
    Image.fromarray(blue).save(board.share / "blue.png")
    board.run_shell("install -m644 /mnt/red.png /mnt/blue.png /tmp/home")
    process = board.start_kmstri("/tmp/home/{red,blue}.png --rotate 90 --item-duration 1")

    def is_blend(image):
        logical = numpy.rot90(image)
        weight = logical[100, 100, 0] / 255
        return (0.1 < weight < 0.9 and
                abs(logical - (weight * red + (1 - weight) * blue)).max() <= 3)
    board.wait_for_image(is_blend)
    process.stop()
