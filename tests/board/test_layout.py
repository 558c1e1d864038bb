"""Mirror and span, on two heads of a virtio device and on a second device."""

import numpy
import pytest

import images
from harness import Board, is_triangle, wait_until

# Red and green are the position in the whole image, and blue marks the shader.
RAMP = ("uniform vec2 u_resolution;\n"
        "void main() { gl_FragColor = vec4(gl_FragCoord.xy / u_resolution, 1.0, 1.0); }")
# The second display is 600x800 for the viewer.
TWO_HEADS = ("--connector Virtual-1 --mode 640x480 "
             "--connector Virtual-2 --mode 800x600 --rotate 90")


@pytest.fixture(scope="module")
def booted_board():
    with Board("virtio", cmdline="video=Virtual-2:640x480e") as board:
        (board.share / "ramp.frag").write_text(RAMP)
        board.run_shell("cp /mnt/ramp.frag /tmp")
        yield board


def create_ramp(width, height):
    rows, columns = numpy.mgrid[:height, :width] + 0.5
    return 255 * numpy.stack([columns / width, 1 - rows / height, numpy.ones_like(rows)], axis=2)


def wait_for_match(board, expected, head, tolerance=2, max_mismatch=0):
    board.wait_for_image(lambda image: image.shape == expected.shape and
                         (abs(image - expected) > tolerance).mean() <= max_mismatch, head)


def test_every_display_mirrors_by_default(board):
    board.start_demo()
    board.wait_for_image(is_triangle, head=1)


def test_mirror_fills_each_display(board):
    board.start_kmstri(f"--shader /tmp/ramp.frag {TWO_HEADS}")
    wait_for_match(board, create_ramp(640, 480), 0)
    wait_for_match(board, numpy.rot90(create_ramp(600, 800), -1), 1)


@pytest.mark.parametrize("scale", [1, 0.5])
def test_shader_spans_unequal_displays(board, scale):
    board.start_kmstri(f"--shader /tmp/ramp.frag --scale {scale} --layout span {TWO_HEADS}")
    expected = create_ramp(1240, 800)
    wait_for_match(board, expected[:480, :640], 0)
    wait_for_match(board, numpy.rot90(expected[:, 640:], -1), 1)


@pytest.mark.parametrize("layout", ["mirror", "span"])
def test_buffer_is_shared_by_unequal_displays(board, layout):
    (board.share / "buffer.frag").write_text(
        f"uniform sampler2D u_buffer0;\n#ifdef BUFFER_0\n{RAMP}\n#else\n"
        "void main() { gl_FragColor = texelFetch(u_buffer0, ivec2(gl_FragCoord), 0); }\n#endif")
    board.run_shell("cp /mnt/buffer.frag /tmp")
    board.start_kmstri(f"/tmp/buffer.frag --layout {layout} {TWO_HEADS}")
    wait_for_match(board, create_ramp(1240, 800)[:480, :640] if layout == "span" else
                   create_ramp(640, 480), 0)


def test_triangle_spans_unequal_displays(board, kmstri, tmp_path):
    kmstri("render", "--scene", "rgb", "--size", "1240x800", "-o", "whole.png")
    expected = images.load_rgb(tmp_path / "whole.png")
    board.start_kmstri(f"--scene rgb --layout span {TWO_HEADS}")
    wait_for_match(board, expected[:480, :640], 0, max_mismatch=0.001)
    wait_for_match(board, numpy.rot90(expected[:, 640:], -1), 1, max_mismatch=0.001)


def wait_for_crosshair(board, head, x, y):
    def has_crosshair(image):
        rows, columns = numpy.nonzero((abs(image - (255, 128, 0)) <= 1).all(axis=2))
        return len(rows) > 0 and (numpy.median(columns), numpy.median(rows)) == (x, y)
    board.wait_for_image(has_crosshair, head)


def test_pointer_crosses_span_and_touch_stays_on_its_output(board):
    process = board.start_kmstri("--scene testcard --mode 640x480 --layout span")
    board.run_shell("mkdir -p /run/udev/rules.d; echo 'ATTRS{name}==\"mirrored\", "
                    "ENV{WL_OUTPUT}=\"Virtual-2\"' >/run/udev/rules.d/99-output.rules; "
                    "udevadm control --reload")
    # Before the first frame, no output has a position in the span.
    board.wait_for_image(lambda image: (image[10, 10] == (255, 0, 0)).all(), head=1)
    for name, head in ("touchscreen", 0), ("mirrored", 1):
        board.send_fake_input(f"add {name}")
        board.wait_until_open(process, name)
        # The axes run from 200 to 3900, so this is inside pixel 160, 120.
        board.send_fake_input(f"send {name} ABS_X=1128 ABS_Y=1128 BTN_TOUCH=1",
                              f"send {name} BTN_TOUCH=0")
        wait_for_crosshair(board, head, 160, 120)
        board.send_fake_input(f"remove {name}")
    board.move_pointer_by(-300, 10)
    wait_for_crosshair(board, 0, 500, 130)


def test_shared_mode_falls_back_but_unknown_name_fails(board):
    assert "ignoring --mode" in board.run_kmstri("-c 1 --mode 123x45")
    assert 'unknown connector "Virtual-9"' in board.run_kmstri(
        "--connector Virtual-1 --connector Virtual-9", status=1)


def test_modeline_sets_unlisted_mode_with_exact_border(board):
    board.start_kmstri("--scene testcard --connector Virtual-1 --modeline "
                       "'85.5 1366 1436 1579 1792 768 771 774 798 +hsync +vsync'")
    board.wait_for_image(lambda image: image.shape == (768, 1366, 3) and (image[0] == 255).all())
    # QEMU 7 pads each row of a PPM file to 4 bytes, which skews this width.
    board.execute_qmp("screendump", filename=str(board.share / "card.png"), format="png")
    image = images.load_rgb(board.share / "card.png")
    assert (image[[0, -1]] == 255).all() and (image[:, [0, -1]] == 255).all()
    assert (image[[1, -2], 1:-1] < 255).all() and (image[1:-1, [1, -2]] < 255).all()


def has_screenshot(board, arguments, expected):
    if not board.command_succeeds(f"kmstri screenshot {arguments} /mnt/all.png"):
        return False
    image = images.load_rgb(board.share / "all.png")
    return image.shape == expected.shape and abs(image - expected).max() <= 2


@pytest.mark.parametrize("layout", ["mirror", "span"])
def test_two_devices_are_ordered_by_connector_name(board, layout):
    board.run_shell("modprobe vkms; udevadm settle")
    board.start_kmstri(f"--shader /tmp/ramp.frag --mode 640x480 --layout {layout}")
    expected = (create_ramp(3 * 640, 480) if layout == "span" else
                numpy.tile(create_ramp(640, 480), (1, 3, 1)))
    wait_until(lambda: has_screenshot(board, "", expected), "the three displays side by side")
    wait_for_match(board, expected[:, 640:1280], 1)


@pytest.mark.parametrize("layout", ["mirror", "span"])
def test_two_devices_with_unequal_sizes_and_rotation(board, layout):
    board.run_shell("modprobe vkms; udevadm settle")
    board.start_kmstri(f"--shader /tmp/ramp.frag --layout {layout} "
                       f"{TWO_HEADS.replace('Virtual-2', 'Virtual-3')}")
    span = create_ramp(1240, 800)
    left, right = ((span[:480, :640], span[:, 640:]) if layout == "span" else
                   (create_ramp(640, 480), create_ramp(600, 800)))
    wait_for_match(board, left, 0)
    wait_until(lambda: has_screenshot(board, "--connector Virtual-3", numpy.rot90(right, -1)),
               "the rotated image on the second device")
