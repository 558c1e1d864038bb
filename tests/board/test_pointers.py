"""Every pointer type, on a panel that is rotated by 90 degrees."""

import json

import numpy
import pytest

from harness import Board, is_solid_color, is_triangle, estimate_pointer, wait_until

IS_GREEN, IS_YELLOW = is_solid_color((0, 255, 0)), is_solid_color((255, 255, 0))
QEMU_DEVICE_KINDS = {"QEMU Virtio Keyboard": "keyboard", "QEMU Virtio Mouse": "mouse",
                     "QEMU Virtio Tablet": "mouse"}


@pytest.fixture(scope="module")
def booted_board():
    panel = "video=Virtual-1:640x480@60,panel_orientation=left_side_up"
    with Board("bochs", cmdline=panel) as board:
        yield board


def send_tap(board, kind, x, y):
    """x and y are from 0 to 1, from the framebuffer's top left."""
    board.send_fake_input(f"send {kind} ABS_X={200 + round(3700 * x)} "
                          f"ABS_Y={200 + round(3700 * y)} "
                          "BTN_TOUCH=1", f"send {kind} BTN_TOUCH=0")


def set_udev_property(board, name, key, value):
    rule = f'ATTRS{{name}}=="{name}", ENV{{{key}}}="{value}"'
    board.run_shell("mkdir -p /run/udev/rules.d; "
                    f"echo '{rule}' >/run/udev/rules.d/99-{name}.rules; "
                    "udevadm control --reload")


def start_color_shader(board, red):
    """Starts a shader that is green, or yellow while the GLSL expression `red` is true."""
    board.run_shell("echo 'void mainImage(out vec4 color, vec2 position) "
                    f"{{ color = vec4({red}, 1, 0, 1); }}' >/tmp/home/press.glsl")
    run = board.start_kmstri("--shader /tmp/home/press.glsl")
    board.wait_for_image(IS_GREEN)
    return run


def get_device_kinds(board, **options):
    board.run_kmstri("info --json /tmp/home/input.json", **options)
    devices = json.loads(board.run_shell("cat /tmp/home/input.json; "
                                         "rm /tmp/home/input.json"))["input"]
    return {device["name"]: device["kind"] for device in devices}


@pytest.mark.parametrize("option, rotation_count",
                         [("--rotate 0", 0), ("--rotate 90", 1), ("--rotate 180", 2), ("", 3)])
def test_rotation_applies_to_image_mouse_and_touch(board, option, rotation_count):
    board.send_fake_input("add touchscreen")
    run = board.start_demo(option)
    board.wait_until_open(run, "touchscreen")
    for _ in range(10):
        board.move_pointer_by(300, -300)
    board.wait_for_pointer(1, 1, rotation_count)
    # In every rotation, the triangle moves toward the contact.
    send_tap(board, "touchscreen", 0.1, 0.3)
    board.wait_for_pointer(-0.8, 0.4)
    board.send_fake_input("remove touchscreen")

    board.press_keys("4")  # rgb has red at the top and green at the bottom left

    def has_logical_orientation(image):
        logical = numpy.rot90(image, rotation_count)
        return logical[15, logical.shape[1] // 2, 0] > 240 and logical[-5, 15, 1] > 240
    board.wait_for_image(has_logical_orientation)


def test_udev_calibration_matrix_is_applied(board):
    set_udev_property(board, "mirrored", "LIBINPUT_CALIBRATION_MATRIX", "-1 0 1 0 1 0")
    run = board.start_demo("--rotate 0")
    board.send_fake_input("add mirrored")
    board.wait_until_open(run, "mirrored")
    send_tap(board, "mirrored", 0.1, 0.3)
    board.wait_for_pointer(0.8, 0.4)
    board.send_fake_input("remove mirrored")


def test_touchpad_motion_is_relative(board):
    run = board.start_demo("--rotate 0 --mouse=-1,0")
    board.send_fake_input("add touchpad")
    board.wait_until_open(run, "touchpad")
    # A stroke to the right, near the top of the pad.
    board.send_fake_input("send touchpad ABS_X=1000 ABS_Y=800 BTN_TOUCH=1 BTN_TOOL_FINGER=1",
                          *(f"send touchpad ABS_X={x}" for x in range(1100, 3000, 100)),
                          "send touchpad BTN_TOUCH=0 BTN_TOOL_FINGER=0")
    x, y = estimate_pointer(board.wait_for_image(lambda image: estimate_pointer(image)[0] > -0.7))
    board.send_fake_input("remove touchpad")
    assert abs(y) < 0.15


def test_pen_position_is_absolute(board):
    run = board.start_demo("--rotate 0")
    board.send_fake_input("add pen")
    board.wait_until_open(run, "pen")
    board.send_fake_input("send pen BTN_TOOL_PEN=1 ABS_X=400 ABS_Y=1200")
    board.wait_for_pointer(-0.8, 0.4)
    board.send_fake_input("remove pen")


@pytest.mark.parametrize("kind, press", [("mouse", "BTN_LEFT=1"),
                                         ("touchscreen", "ABS_X=900 ABS_Y=900 BTN_TOUCH=1"),
                                         ("pen", "ABS_X=900 ABS_Y=900 BTN_TOOL_PEN=1 BTN_TOUCH=1")])
def test_device_removal_releases_press(board, kind, press):
    board.send_fake_input(f"add {kind}")
    run = start_color_shader(board, "iMouse.z > 0.0")
    board.wait_until_open(run, kind)
    board.send_fake_input(f"send {kind} {press}")
    board.wait_for_image(IS_YELLOW)
    board.send_fake_input(f"remove {kind}")
    board.wait_for_image(IS_GREEN)


def test_pointers_are_merged_and_other_devices_ignored(board):
    run = board.start_demo("--rotate 0")
    board.send_fake_input("add silent", "add gamepad", "add accelerometer", "add mouse")
    board.wait_until_open(run, "mouse")
    board.send_fake_input("send gamepad ABS_X=100 ABS_Y=100",
                          "send accelerometer ABS_X=100 ABS_Y=100",
                          *["send mouse REL_X=-400"] * 5)
    board.wait_for_pointer(-1, 0)
    board.send_fake_input("send mouse BTN_LEFT=1 REL_X=-1", "remove mouse", "remove silent",
                          "remove gamepad", "remove accelerometer")
    board.move_pointer_to(1, 1)
    board.wait_for_pointer(1, -1)
    board.press_keys("3")  # a static scene exposes a busy loop on a removed device
    run.wait_until_idle()


def test_switch_to_unallocated_vt_reacquires_display_and_input(board):
    run = board.start_demo("--rotate 0", faults="log-drop-master")
    board.wait_until_open(run, "'QEMU Virtio Keyboard'")
    drop_count = run.read_log().count("DRM master dropped")
    board.press_keys("ctrl", "alt", "f9")
    run.wait_for_log("DRM master dropped", drop_count + 1)

    def has_pointer_moved():
        # Repeated, because motion is lost while the input devices are closed.
        board.move_pointer_by(300, -300)
        image = board.get_screen_image()
        return is_triangle(image) and estimate_pointer(image).min() > 0.8
    wait_until(has_pointer_moved, "the triangle to follow the pointer")
    assert board.run_shell("cat /sys/class/tty/tty0/active") == "tty1"
    board.press_keys("esc")
    assert run.wait() == 0


def format_position(x, y):
    return f"ABS_MT_POSITION_X={x} ABS_MT_POSITION_Y={y}"


FIRST, SECOND = format_position(100, 300), format_position(900, 700)


@pytest.mark.parametrize("kind, frames", [
    ("slots", [f"ABS_MT_TRACKING_ID=1 {FIRST}", f"ABS_MT_SLOT=1 ABS_MT_TRACKING_ID=2 {SECOND}",
               "ABS_MT_SLOT=0 ABS_MT_TRACKING_ID=-1"]),
    ("slotless", [f"{FIRST} SYN_MT_REPORT=0", f"{SECOND} SYN_MT_REPORT=0 {FIRST} SYN_MT_REPORT=0",
                  f"{SECOND} SYN_MT_REPORT=0"])], ids=["slots", "slotless"])
def test_pointer_follows_remaining_finger(board, kind, frames):
    board.send_fake_input(f"add {kind}")
    run = board.start_demo("--rotate 0")
    board.wait_until_open(run, kind)
    board.send_fake_input(f"send {kind} {frames[0]}", f"send {kind} {frames[1]}")
    board.wait_for_pointer(-0.8, 0.4)
    board.send_fake_input(f"send {kind} {frames[2]}")
    board.wait_for_pointer(0.8, -0.4)
    board.send_fake_input(f"remove {kind}")


def test_tap_between_frames_reaches_shader(board):
    board.send_fake_input("add touchscreen")
    run = start_color_shader(board, "iMouse.z < 0.0")  # negative after a click
    board.wait_until_open(run, "touchscreen")
    run.send_signal("STOP")
    send_tap(board, "touchscreen", 0.3, 0.3)
    run.send_signal("CONT")
    board.wait_for_image(IS_YELLOW)
    board.send_fake_input("remove touchscreen")


def test_button_state_is_resynchronized_after_buffer_overrun(board):
    board.send_fake_input("add mouse")
    run = start_color_shader(board, "iMouse.z > 0.0")
    board.wait_until_open(run, "mouse")
    for value, is_expected in (1, IS_YELLOW), (0, IS_GREEN):
        run.send_signal("STOP")
        board.send_fake_input(f"send mouse BTN_LEFT={value}", "repeat mouse 300 REL_Y=1")
        run.send_signal("CONT")
        board.wait_for_image(is_expected)
    board.send_fake_input("remove mouse")


def test_info_lists_kinds_without_permission(board):
    expected = {"touchscreen": "touchscreen", "slots": "touchscreen", "slotless": "touchscreen",
                "touchpad": "touchpad", "pen": "tablet"}
    names = [*expected, "power", "gamepad", "accelerometer"]
    board.send_fake_input(*(f"add {name}" for name in names))
    kinds = get_device_kinds(board, groups="video")
    board.send_fake_input(*(f"remove {name}" for name in names))
    assert kinds == expected | QEMU_DEVICE_KINDS


def test_udev_properties_exclude_devices(board):
    set_udev_property(board, "ignored", "LIBINPUT_IGNORE_DEVICE", "1")
    set_udev_property(board, "other-seat", "ID_SEAT", "seat1")
    board.send_fake_input("add ignored", "add other-seat")
    kinds = get_device_kinds(board)
    run = board.start_demo("--rotate 0")
    board.wait_until_open(run, "'QEMU Virtio Tablet'")
    open_count = int(board.run_shell(f"ls -l /proc/{run.pid}/fd | grep -c /dev/input/event"))
    board.send_fake_input("remove ignored", "remove other-seat")
    assert kinds == QEMU_DEVICE_KINDS
    assert open_count == len(QEMU_DEVICE_KINDS)


def test_input_and_hotplug_work_without_udevd(board):
    board.run_shell("udevadm control --exit; rm -rf /run/udev")
    try:
        assert get_device_kinds(board) == QEMU_DEVICE_KINDS
        run = board.start_demo("--rotate 0", groups=None)  # a new node belongs to root
        board.send_fake_input("add touchscreen")
        board.wait_until_open(run, "touchscreen")
        send_tap(board, "touchscreen", 0.1, 0.3)
        board.wait_for_pointer(-0.8, 0.4)
        board.send_fake_input("remove touchscreen")
        board.press_keys("esc")
        assert run.wait() == 0
        assert "without input" not in run.read_log()
    finally:
        board.start_udev()
