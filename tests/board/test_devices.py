"""Device and connector selection, hotplug, and screenshots."""

import numpy
import pytest

import images
from harness import Board, is_console, is_triangle

MAX_DARK_LEVEL = 200  # QEMU draws a gray notice on a display that has no signal


def is_dark(image):
    return (image > MAX_DARK_LEVEL).mean() < 0.01 and (image == 0).mean() > 0.95


@pytest.fixture(scope="module")
def booted_board():
    """As on a Pi 4, card0 has no KMS. The console uses only the connectors enabled at boot."""
    with Board("virtio", modules="vgem,virtio-gpu", cmdline="video=Virtual-2:640x480e") as board:
        yield board


@pytest.fixture
def board(board):
    board.set_connector_status("off", "Virtual-2")
    board.set_connector_status("on")
    return board


def test_kms_device_is_selected_and_others_are_closed(board):
    process = board.start_demo()
    assert board.run_shell(f"ls -l /proc/{process.pid}/fd | grep -o 'card.' | sort -u") == "card1"
    assert "card0 (vgem) cannot drive a display" in board.run_kmstri("-D /dev/dri/card0", status=1)


def test_render_node_eacces_reports_group(board):
    assert "usermod -aG render" in board.run_kmstri("-c 1", groups="video,input")


def test_missing_display_fails_demo_and_makes_kiosk_wait(board):
    board.set_connector_status("off")
    assert "no display is connected" in board.run_kmstri("", status=1)
    process = board.start_kmstri("--kiosk")
    process.wait_for_log("waiting for a display")
    board.set_connector_status("off")
    process.wait_until_idle()
    assert process.read_log().count("waiting for a display") == 1
    board.set_connector_status("on")
    board.wait_for_image(is_triangle)


def test_output_moves_to_connector_without_crtc(board):
    process = board.start_demo()
    board.set_connector_status("off")
    process.wait_for_log("waiting for a display")
    board.set_connector_status("on", "Virtual-2")
    board.wait_for_image(is_triangle, head=1)
    board.set_connector_status("on")
    board.set_connector_status("off", "Virtual-2")
    process.stop()
    assert process.read_log().count("presenting on Virtual-2") == 1


def test_requested_connector_is_awaited(board):
    process = board.start_demo("--connector virtual-1")
    board.set_connector_status("off")
    board.set_connector_status("on", "Virtual-2")
    process.wait_until_idle()
    assert not is_triangle(board.get_screen_image(head=1))
    board.set_connector_status("on")
    board.wait_for_image(is_triangle)


def test_unused_connector_is_disabled_until_exit(board):
    board.set_connector_status("on", "Virtual-2")
    board.wait_for_image(is_console, head=1)
    process = board.start_demo("--connector Virtual-1")
    board.wait_for_image(is_dark, head=1)
    process.stop()
    board.wait_for_image(is_console, head=1)


def test_blanked_console_on_two_displays_logs_nothing(board):
    board.set_connector_status("on", "Virtual-2")
    board.run_shell("echo 4 >/sys/class/graphics/fb0/blank")
    process = board.start_demo()
    board.run_shell("echo 0 >/sys/class/graphics/fb0/blank")
    assert [line for line in process.read_log().splitlines()
            if line.startswith("kmstri: ") and "software rendering" not in line] == []


def test_unknown_connectors_rank_below_connected(board):
    board.start_demo(faults="first-connector-unknown").stop()
    board.set_connector_status("on", "Virtual-2")
    board.start_kmstri(faults="first-connector-unknown")
    board.wait_for_image(is_triangle, head=1)


def test_damage_is_passed_to_the_kernel(board):
    log = board.run_kmstri("-c 5 --scene pink --mode 640x480", faults="log-damage")
    clip = numpy.array(log.split("damage ")[-1].split()[:4], int)
    assert abs(clip - (320, 120, 544, 240)).max() <= 2  # KMS counts rows from the top


@pytest.mark.parametrize("faults", ["", "fake-gpu"], ids=["mapped", "imported"])
def test_screenshot_equals_display(board, faults):
    process = board.start_kmstri("--scene rgb")
    expected = board.wait_for_image(lambda image: image[-5, 15, 1] > 240)
    board.run_kmstri("screenshot /mnt/shot.png", groups=None, faults=faults)
    assert numpy.array_equal(images.load_rgb(board.share / "shot.png"), expected)
    assert numpy.array_equal(board.get_screen_image(), expected) and process.is_running()


def test_screenshot_without_root_reports_cause(board):
    board.start_demo()
    assert "only to root" in board.run_kmstri("screenshot /tmp/home/no.png", status=1)
    assert not board.command_succeeds("ls /tmp/home/no.png*")
