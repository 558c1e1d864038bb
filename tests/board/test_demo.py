"""The demo on a display: input, the console, and every exit path."""

import json
import re

import numpy
import pytest
from PIL import Image

import images
from harness import Board, is_console, is_triangle, wait_until
from paths import ROOT


@pytest.fixture(scope="module")
def booted_board():
    with Board("bochs") as board:
        yield board


def test_unprivileged_user_without_terminal_runs_demo(board):
    board.record_console_input()
    process = board.start_demo("<&-", prefix="setsid -w")
    board.wait_for_pointer(0, 0)
    board.move_pointer_to(0.9, 0.2)
    board.wait_for_pointer(0.8, 0.6)
    for _ in range(10):
        board.move_pointer_by(-300, 300)
    board.wait_for_pointer(-1, -1)
    for key in "a", "b", "ret":
        board.press_keys(key)
    board.press_keys("esc")
    assert process.wait() == 0
    board.wait_for_image(is_console)
    assert board.read_console_input_until("z") == ""
    assert re.search(r"^\d+ frames, [\d.]+ fps, [\d.]+ ms mean render time$", process.read_log(),
                     re.M)
    assert "software rendering (llvmpipe" in process.read_log()


def test_damage_equals_full_redraw_for_every_buffer_age(board):
    Image.new("RGBA", (200, 100), (0, 0, 255, 128)).save(board.share / "logo.png")
    assert board.run_shell("compare_redraw /mnt/logo.png 2>/dev/null").splitlines() == [
        f"age {age}: 0 wrong" for age in (1, 2, 3, 4) for _ in ("unrotated", "rotated", "RGB565")]


def test_pointer_jumps_leave_no_trail(board):
    process = board.start_demo()
    for step in range(60):
        board.move_pointer_to(step % 2, step // 2 % 2)
        board.run_shell("sleep 0.01")
    board.wait_for_pointer(1, -1)
    process.send_signal("STOP")
    foreground = images.get_foreground_mask(board.get_screen_image())
    # A convex shape has one contiguous span per row and column, apart from faint edge pixels.
    for lines in foreground, foreground.T:
        for line in lines[lines.any(axis=1)]:
            assert numpy.diff(numpy.flatnonzero(line), prepend=line.argmax()).max() <= 3


@pytest.mark.parametrize("keys", [["q"], ["ctrl", "c"]])
def test_quit_key_exits_0(board, keys):
    process = board.start_demo()
    board.press_keys(*keys)
    assert process.wait() == 0


@pytest.mark.parametrize("signal, status", [("INT", 0), ("TERM", 0), ("HUP", 0), ("KILL", 137),
                                            ("SEGV", 139)])
def test_console_is_restored_while_another_client_has_device_open(board, signal, status):
    board.record_console_input()
    process = board.start_demo()
    other_drm_client = board.run_shell("sleep 1000 </dev/dri/card0 >/dev/null 2>&1 & disown; "
                                       "sleep 0.1; echo $!")
    try:
        process.send_signal(signal)
        assert process.wait() == status
        board.wait_for_image(is_console)
        assert board.read_console_input_until("z") == ""
    finally:
        board.run_shell(f"kill {other_drm_client}")


def test_sighup_is_ignored_under_nohup(board):
    process = board.start_demo(prefix="nohup")
    process.send_signal("HUP")
    board.move_pointer_to(0, 0)
    board.wait_for_pointer(-1, 1)
    assert process.is_running()


def start_in_terminal(board):
    board.run_shell("rm -f /tmp/keys /tmp/home/status; mkfifo /tmp/keys")
    return board.start_demo(prefix="/usr/bin/python3 /usr/local/bin/in_terminal.py /tmp/keys")


@pytest.mark.parametrize("exit_command, status", [(r"printf 'q\n' >/tmp/keys", "0"),
                                                  (r"printf '\003\n' >/tmp/keys", "0"),
                                                  ("pkill -KILL -x kmstri", "137")])
def test_terminal_keys_work_and_termios_is_restored(board, exit_command, status):
    process = start_in_terminal(board)
    # Ctrl+Z, an arrow, F2 and Page Up do nothing, even when a slow link sends them all at once.
    board.run_shell(r"printf '\032\n\033[A\033OQ3\033[5~\n' >/tmp/keys")
    board.wait_for_image(lambda image: (image[240, 320] == 255).all())
    board.run_shell(exit_command)
    process.wait()
    assert board.run_shell("cat /tmp/home/status") == status
    assert "terminal restored" in process.read_log()


def test_terminal_keys_work_after_fg(board):
    board.run_shell("rm -f /tmp/keys /tmp/home/status; mkfifo /tmp/keys; echo 'set -m; \"$@\" & "
                    "until [ -e /tmp/fg ]; do sleep 0.2; done; fg 2>/dev/tty' >/tmp/job.sh; "
                    "echo 'exec bash /tmp/job.sh \"$@\" 2>/dev/tty' >/tmp/shell.sh")
    process = board.start_demo(prefix="/usr/bin/python3 /usr/local/bin/in_terminal.py /tmp/keys "
                                      "sh /tmp/shell.sh")
    board.run_shell("touch /tmp/fg; echo q >/tmp/keys")
    process.wait()
    assert board.run_shell("cat /tmp/home/status") == "0"


def test_power_key_of_a_keyboard_ends_demo(board):
    process = board.start_demo()
    board.press_keys("power")
    assert process.wait() == 0


def test_terminal_hangup_exits(board):
    start_in_terminal(board)
    board.run_shell("echo hang up >/tmp/keys")
    wait_until(lambda: not board.command_succeeds("pgrep -x kmstri"), "kmstri to exit")
    board.wait_for_image(is_console)


def test_key_pressed_at_start_is_released_on_console(board):
    board.send_key_events("shift")
    process = board.start_demo()
    board.send_key_events("shift", down=False)
    process.stop()
    board.record_console_input()
    assert board.read_console_input_until("z") == ""  # not Z


def test_hotplugged_keyboard_is_grabbed_and_power_button_is_not(board):
    board.record_console_input()
    process = board.start_demo()
    board.send_fake_input("add keyboard", "add power")
    board.wait_until_open(process, "keyboard")
    board.wait_until_open(process, "power")
    grab = ("/usr/bin/python3 -c 'import evdev; [d.grab() for d in "
            "map(evdev.InputDevice, evdev.list_devices()) if d.name == \"%s\"]'")
    assert board.command_succeeds(grab % "power") and not board.command_succeeds(grab % "keyboard")
    board.send_fake_input("send keyboard KEY_A=1", "send keyboard KEY_A=0", "send keyboard KEY_Q=1")
    assert process.wait() == 0
    board.send_fake_input("remove keyboard", "remove power")
    assert board.read_console_input_until("z") == ""


@pytest.mark.parametrize("use_keyboard", [True, False])
def test_vt_switch_releases_display_and_keyboard(board, use_keyboard):
    board.run_shell(r"printf '\033[44m\033[2J' >/dev/tty2")
    process = board.start_demo()
    if use_keyboard:
        board.press_keys("ctrl", "alt", "f2")
    else:
        board.run_shell("busybox chvt 2")
    board.wait_for_image(is_console)
    wait_until(lambda: board.run_shell("cat /sys/class/tty/tty0/active") == "tty2", "VT 2")
    wait_until(lambda: not board.command_succeeds(f"ls -l /proc/{process.pid}/fd | "
                                                  "grep -E 'event[0-9]|card'"),
               "the devices to be closed")
    board.press_keys("ctrl", "alt", "f1")
    board.wait_for_image(is_triangle)
    board.press_keys("esc")
    assert process.wait() == 0


def test_kiosk_ignores_every_key(board):
    board.run_shell(": </dev/tty2")
    board.record_console_input()
    process = board.start_demo("--kiosk")
    for keys in (["esc"], ["q"], ["ctrl", "c"], ["ctrl", "alt", "f2"], ["alt", "right"], ["3"],
                 ["h"], ["spc"]):
        board.press_keys(*keys)
    board.move_pointer_to(1, 1)
    assert (board.wait_for_pointer(1, -1)[:40, :60] == images.BACKGROUND).all()
    assert board.run_shell("cat /sys/class/tty/tty0/active") == "tty1"
    process.stop()
    assert board.read_console_input_until("z") == ""


def test_bench_ignores_all_keys_but_quit(board):
    process = board.start_demo("bench --duration 1000 --json /tmp/home/keys.json")
    for key in "h", "3", "spc":
        board.press_keys(key)
    board.run_shell("sleep 2")  # past the warm-up
    board.move_pointer_to(0.95, 0.95)
    assert (board.wait_for_pointer(0.9, -0.9)[:40, :60] == images.BACKGROUND).all()
    board.press_keys("q")
    assert process.wait() == 0
    assert json.loads(board.run_shell("cat /tmp/home/keys.json"))["interrupted"]


@pytest.mark.parametrize("command, keys, status", [
    ("", ["esc"], 0), ("", ["ctrl", "alt", "f2"], 0), ("bench", None, 1)])
def test_hung_frame_does_not_block_exit(board, command, keys, status):
    board.copy_files(ROOT / "tests/shaders/hang-loop.glsl")
    board.run_shell(": </dev/tty2")
    process = board.start_kmstri(f"{command} -S /usr/local/bin/hang-loop.glsl")
    board.wait_until_open(process, "'QEMU Virtio Keyboard'")
    board.run_shell("sleep 2")
    if keys:
        board.press_keys(*keys)
    else:
        process.send_signal("TERM")
    board.run_shell(f"timeout 5 tail -s 0.2 --pid {process.pid} -f /dev/null")
    assert process.wait() == status
    board.wait_for_image(is_console)


def test_missing_group_is_reported(board):
    assert re.search(r'/dev/dri/card0.*group video.*"sudo usermod -aG video \$USER"',
                     board.run_kmstri("", status=1, groups="input"))
    process = board.start_demo(groups="video")
    assert re.search(r"without input.*/dev/input/event\d.*usermod -aG input", process.read_log())
    assert "usermod -aG input" in board.run_kmstri("info", groups="video")


def test_busy_drm_master_is_reported(board):
    process = board.start_demo()
    for groups in "video,render,input", None:
        message = board.run_kmstri("", status=1, groups=groups)
        assert f"(kmstri, process {process.pid}) is DRM master of" in message
        assert "sudo systemctl stop display-manager" in message
    message = board.run_kmstri("bench --json /tmp/home/busy.json", status=1)
    assert "is DRM master of" in message and "fps" not in message
    assert not board.command_succeeds("ls /tmp/home/busy.json*")
    assert "is DRM master of" in board.run_kmstri("info")
    assert is_triangle(board.get_screen_image())


def test_run_demo_starts_demo_and_reports_busy_drm_master(board):
    board.copy_files(ROOT / "scripts/run-demo")
    assert board.run_shell("run-demo /usr/local/bin -c 3").splitlines()[-1].startswith("3 frames")
    board.start_demo()
    assert "is DRM master of" in board.run_shell("run-demo /usr/local/bin", status=1)


def test_briefly_busy_drm_master_is_awaited(board):
    # The splash exits only after kmstri has found DRM master busy and closed the device.
    board.run_shell("sleep 1000 </dev/dri/card0 >/dev/null 2>&1 & disown; splash=$!; sleep 0.1; "
                    "(until pid=$(pgrep -x kmstri) && grep -qs poll /proc/$pid/wchan; do :; done; "
                    "kill $splash) >/dev/null 2>&1 & disown")
    assert board.run_kmstri("-c 3").splitlines()[-1].startswith("3 frames")


def test_waiting_kiosk_does_not_grab_keyboard(board):
    splash = board.run_shell("sleep 1000 </dev/dri/card0 >/dev/null 2>&1 & disown; sleep 0.1; "
                             "echo $!")
    board.record_console_input()
    board.start_kmstri("--kiosk").wait_for_log("waiting for a display: another program")
    assert board.read_console_input_until("z") == ""
    board.run_shell(f"kill {splash}")
    board.wait_for_image(is_triangle)


def test_info_reports_output_input_and_renderer(board):
    system_info = json.loads(board.run_kmstri("info --json - 2>/dev/null"))
    assert system_info["choice"] == {"device": "/dev/dri/card0", "connector": "Virtual-1",
                                     "mode": system_info["cards"][0]["connectors"][0]["preferred"],
                                     "format": "XR24"}
    input_kinds = sorted(device["kind"] for device in system_info["input"])
    assert input_kinds == ["keyboard", "mouse", "mouse"]
    assert system_info["obstacles"] == [] and system_info["renderer"]["software"]
    assert "No problems found" in board.run_kmstri("info")


@pytest.mark.parametrize("option, valid_value",
                         [("--mode 123x45", "640x480@"), ("-D /dev/null", "card0"),
                          ("--connector HDMI-A-9", "Virtual-1")])
def test_invalid_value_lists_valid_values(board, option, valid_value):
    assert re.search(f"accepts one of:.*{valid_value}", board.run_kmstri(option, status=1))


def test_driver_without_atomic_is_reported(board):
    assert "has no atomic KMS" in board.run_kmstri("", status=1, faults="no-atomic")
