"""The installed unit, under systemd as PID 1."""

import re

import pytest

from harness import is_solid_color, is_triangle, wait_until
from kiosk import (add_drop_in, assert_login_works, boot_kiosk, get_unit_property, has_login_prompt,
                   set_options, wait_for_status)

ESCAPE_CHORDS = [["esc"], ["ctrl", "c"], ["ctrl", "alt", "f2"], ["alt", "right"],
                 ["ctrl", "alt", "delete"], ["alt", "sysrq", "b"]]


@pytest.fixture(scope="module")
def booted_board():
    with boot_kiosk() as board:
        yield board


@pytest.fixture
def board(booted_board):
    """For a test that starts the service itself; a restart costs seconds here."""
    yield booted_board
    print(booted_board.run_shell("journalctl -u kmstri -n 30 --no-pager"))
    if booted_board.command_succeeds("rm /run/systemd/system/kmstri.service.d/*"):
        booted_board.run_shell("systemctl stop kmstri; systemctl daemon-reload")


@pytest.fixture
def default_kiosk(board):
    if not board.command_succeeds(
            "systemctl is-active kmstri && grep '^KMSTRI_OPTIONS=\"\"' /etc/default/kmstri"):
        set_options(board, "")


def get_active_vt(board):
    return board.run_shell("cat /sys/class/tty/tty0/active")


def wait_for_replacement(board, old_pid):
    wait_until(lambda: get_unit_property(board, "MainPID") not in (old_pid, "0") and
               get_unit_property(board, "ActiveState") == "active", "a new process")
    board.wait_for_image(is_triangle)


def wait_for_watchdog_notification(board):
    timestamp = get_unit_property(board, "WatchdogTimestampMonotonic")
    wait_until(lambda: get_unit_property(board, "WatchdogTimestampMonotonic") != timestamp,
               "a watchdog notification")


def test_boot_shows_triangle(board, default_kiosk):
    board.wait_for_image(is_triangle)
    assert not has_login_prompt(board)
    assert board.run_shell(f"stat -c %u /proc/{get_unit_property(board, 'MainPID')}") != "0"
    wait_until(lambda: re.fullmatch(r"triangle on Virtual-1 at 640x480@[\d.]+, [\d.]+ fps, .*",
                                    get_unit_property(board, "StatusText")), "the status line")
    board.move_pointer_to(1, 0)
    board.wait_for_pointer(1, 1)
    assert board.run_shell(f"ls -l /proc/{get_unit_property(board, 'MainPID')}/fd | "
                           "grep -c /dev/input/event") == "3"


def test_units_verify_and_are_sandboxed(board):
    assert board.run_shell("systemd-analyze verify --man=no kmstri{,-vt-lock}.service") == ""
    summary = board.run_shell("systemd-analyze security kmstri | tail -n 1")
    print(summary)
    assert float(re.search(r": ([\d.]+) ", summary)[1]) <= 2.5


def test_second_instance_reports_service(board, default_kiosk):
    assert '"sudo systemctl stop kmstri"' in board.run_kmstri("", status=1)


def test_keys_are_ignored_and_static_scene_notifies_watchdog(board):
    set_options(board, "--scene white")
    expected = board.wait_for_image(lambda image: (image[240, 320] == 255).all())
    pid, vt = get_unit_property(board, "MainPID"), get_active_vt(board)
    for keys in *ESCAPE_CHORDS, ["4"], ["h"], ["spc"]:
        board.press_keys(*keys)
    for _ in range(3):
        wait_for_watchdog_notification(board)
    assert (board.get_screen_image() == expected).all()
    assert (get_unit_property(board, "MainPID"), get_active_vt(board)) == (pid, vt)


@pytest.mark.parametrize("command", ["kill -KILL $pid", "systemctl --no-block restart kmstri"])
def test_keys_reach_no_console_during_a_restart(board, default_kiosk, command):
    add_drop_in(board, "ExecStartPre=+sh -c 'touch /run/paused; until rm /run/resume; "
                "do sleep 0.2; done'")
    pid, vt = get_unit_property(board, "MainPID"), get_active_vt(board)
    board.run_shell(f": </dev/tty2; rm -f /run/paused; pid={pid}; {command}")
    wait_until(lambda: board.command_succeeds("[ -e /run/paused ]"), "the next start")
    for keys in ["x"], ["ret"], *ESCAPE_CHORDS:
        board.press_keys(*keys)
    board.run_shell("sleep 1")
    assert get_active_vt(board) == vt
    assert board.run_shell("tr -d ' ' </dev/vcs") == ""
    board.run_shell("touch /run/resume")
    wait_for_replacement(board, pid)


def test_stop_between_restarts_restores_login(board, default_kiosk):
    add_drop_in(board, "RestartSec=1h")
    board.run_shell(f"kill -KILL {get_unit_property(board, 'MainPID')}")
    wait_until(lambda: get_unit_property(board, "SubState") == "auto-restart", "the restart delay")
    assert board.run_shell("cat /proc/sys/kernel/sysrq") == "0"
    board.run_shell("systemctl stop kmstri")
    assert_login_works(board)
    assert board.run_shell("cat /proc/sys/kernel/sysrq") != "0"


@pytest.mark.parametrize("command", ["restart getty.target", "start getty@tty1"])
def test_starting_getty_leaves_the_kiosk_running(board, default_kiosk, command):
    pid = get_unit_property(board, "MainPID")
    board.run_shell(f"systemctl {command}")
    wait_until(lambda: board.command_succeeds("grep -q login: /dev/vcs1"),
               "getty on the inactive VT")
    assert get_unit_property(board, "MainPID") == pid and not has_login_prompt(board)
    board.wait_for_image(is_triangle)


def test_cache_is_on_disk_and_a_read_only_var_is_tolerated(board, default_kiosk):
    assert board.run_shell("ls /var/cache/private/kmstri") != ""
    board.run_shell("systemctl stop kmstri; rm -r /var/cache/private; mount --bind -o ro /var /var")
    try:
        board.run_shell("systemctl start kmstri")
        board.wait_for_image(is_triangle)
    finally:
        board.run_shell("umount -l /var; systemctl restart kmstri")


@pytest.mark.parametrize("signal", ["KILL", "STOP"])
def test_killed_or_stopped_process_is_restarted(board, default_kiosk, signal):
    pid = get_unit_property(board, "MainPID")
    board.run_shell(f"kill -{signal} {pid}")
    wait_for_replacement(board, pid)
    assert not has_login_prompt(board)


def test_watchdog_tolerates_slow_start_and_detects_gpu_hang(board):
    add_drop_in(board, "WatchdogSec=4\n"
                "Environment=LD_PRELOAD=/usr/local/bin/faults.so FAULTS=slow-start,gpu-hang")
    set_options(board, "")
    assert get_unit_property(board, "NRestarts") == "0"
    pid = get_unit_property(board, "MainPID")
    board.run_shell(f"install -d -m777 /proc/{pid}/root/tmp/home; "
                    f"touch /proc/{pid}/root/tmp/home/fault")
    wait_for_replacement(board, pid)
    assert "Watchdog timeout (limit 4s)" in board.run_shell("journalctl -u kmstri")


def test_watchdog_tolerates_a_low_frame_rate(board):
    add_drop_in(board, "WatchdogSec=4")
    set_options(board, "--fps 0.15")
    pid = get_unit_property(board, "MainPID")
    for _ in range(7):  # one per second, so these span a whole frame period
        wait_for_watchdog_notification(board)
    assert get_unit_property(board, "MainPID") == pid


def test_stop_restores_login_and_start_hides_it(board, default_kiosk):
    board.run_shell("systemctl stop getty@tty1 kmstri")
    assert_login_works(board)
    board.run_shell("systemctl start kmstri")
    board.wait_for_image(is_triangle)
    assert not has_login_prompt(board)


@pytest.mark.parametrize("options, closing_quote, cause", [
    ("--no-such-thing", '"', "--no-such-thing"),
    ("--text 'Open", '"', "a quote is not closed"),
    ("--text 'Open'", "", "a quote is not closed"),
    ("--count 3", '"', "would end the kiosk"),
    ("--connector HDMI-A-9", '"', "HDMI-A-9"),
    ("--shader missing.frag", '"', "cannot read missing.frag"),
])
def test_invalid_options_show_the_triangle_and_the_cause(board, options, closing_quote, cause):
    set_options(board, options, closing_quote)
    board.wait_for_image(is_triangle)
    wait_for_status(board, cause)
    assert get_unit_property(board, "NRestarts") == "0"


def test_options_are_split_as_by_a_shell(board):
    set_options(board, r"--shader 'two words\n$5.frag'")
    wait_for_status(board, r"cannot read two words\n$5.frag")


def test_kiosk_shows_user_shader_and_text(board):
    shader = "echo 'void main() { gl_FragColor = vec4(%s); }' >/etc/kmstri/mine.frag"
    board.run_shell(shader % "1.0")
    set_options(board, "--shader mine.frag")
    board.wait_for_image(is_solid_color((255, 255, 255)))
    assert board.run_shell("kmstri check 2>/dev/null").split() == ["ok", "mine.frag"]
    board.run_shell(shader % "0.2")
    board.wait_for_image(is_solid_color((51, 51, 51)))
    set_options(board, "--text 'Two words'")
    assert get_unit_property(board, "StatusText").startswith("text on ")


def test_check_reports_a_directory_that_the_service_cannot_enter(board):
    board.run_shell("mkdir -m700 /etc/kmstri/private; install -m644 "
                    "/usr/local/share/kmstri/examples/tunnel.png /etc/kmstri/private")
    for argument, message in (("private", "cannot read private"),
                              ("private/tunnel.png", "cannot enter /etc/kmstri/private")):
        assert message in board.run_shell(f"KMSTRI_OPTIONS={argument} kmstri check", status=1)


def wait_for_animated_shader(board):
    """Waits for two different frames, because video memory keeps the last one across a rescan."""
    def is_shader(image):
        return (image[..., :2] == (0, 255)).all()
    blue = board.wait_for_image(is_shader)[0, 0, 2]
    board.wait_for_image(lambda image: is_shader(image) and image[0, 0, 2] != blue)


def test_device_removal_during_frame_keeps_user_shader(board):
    board.run_shell("echo 'uniform float u_time; void main() { gl_FragColor = "
                    "vec4(0, 1, fract(u_time / 7.0), 1); }' >/etc/kmstri/animated.frag")
    add_drop_in(board, "Environment=LD_PRELOAD=/usr/local/bin/faults.so FAULTS=pause-in-swap")
    set_options(board, "--shader animated.frag")
    wait_for_animated_shader(board)
    directory = f"/proc/{get_unit_property(board, 'MainPID')}/root/tmp/home"
    board.run_shell(f"install -d -m777 {directory}; touch {directory}/fault; "
                    f"while [ -e {directory}/fault ]; do sleep 0.05; done; "
                    "echo 1 >/sys/class/drm/card0/device/remove")
    try:
        wait_for_status(board, "Waiting: ")
    finally:
        board.run_shell("echo 1 >/sys/bus/pci/rescan")
    wait_for_animated_shader(board)
    assert "crashed" not in get_unit_property(board, "StatusText")
