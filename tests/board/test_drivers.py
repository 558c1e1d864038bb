"""Drivers that load late, and device removal."""

import pytest

from harness import Board, is_triangle


@pytest.fixture(scope="module")
def booted_board():
    with Board("bochs", modules="") as board:
        yield board


def test_kiosk_uses_drivers_that_load_late(board):
    message = board.run_kmstri("", status=1)
    for expected in "no KMS driver", "dtoverlay=vc4-kms-v3d", "render", "bench --offscreen":
        assert expected in message
    process = board.start_kmstri("--kiosk", faults="gpu-if-render-node")
    process.wait_for_log("waiting for a display")
    process.wait_until_idle()
    board.run_shell("modprobe bochs")
    board.wait_for_image(is_triangle)

    board.run_shell("modprobe vgem")
    process.wait_for_log("now rendering with Fake GPU")
    board.move_pointer_to(0.5, 0)
    board.wait_for_pointer(0, 1)
    process.stop()


def test_device_removal_between_frames_is_recovered(board):
    board.run_shell("modprobe bochs; udevadm settle")
    # A static scene is idle, so the removal cannot occur during a frame.
    process = board.start_kmstri("--scene white")
    board.wait_for_image(lambda image: (image[240, 320] == 255).all())
    process.wait_until_idle()
    board.run_shell("echo 1 >/sys/class/drm/card0/device/remove")
    process.wait_for_log("waiting for a display")
    assert not board.command_succeeds(f"ls -l /proc/{process.pid}/fd | grep card")
    board.run_shell("echo 1 >/sys/bus/pci/rescan")
    process.wait_for_log("presenting on")
    board.wait_until_open(process, "'QEMU Virtio Keyboard'")
    board.press_keys("1")
    board.wait_for_image(is_triangle)
    board.move_pointer_to(1, 1)
    board.wait_for_pointer(1, -1)
    process.stop()
