"""The packaged kiosk under systemd: content that crashes or stalls the driver, and removal."""

import os
import subprocess

import pytest

import bad_shaders
from harness import Board, is_solid_color, is_triangle
from kiosk import (LIMIT_FRAME_RATE, add_drop_in, assert_login_works, get_unit_property,
                   set_options, wait_for_status)
from paths import BUILD, ROOT

GRAY_SHADER = "void main() { gl_FragColor = vec4(%s); }"


@pytest.fixture(scope="module")
def board():
    with Board("bochs", systemd=True) as board:
        environment = {name: value for name, value in os.environ.items() if name != "CFLAGS"}
        subprocess.run(["make", "-s", "-C", ROOT, "deb", f"BUILD={BUILD}/package"], check=True,
                       env={**environment, "DEB_BUILD_OPTIONS": "noopt noautodbgsym"})
        board.copy_files(*(BUILD / "package").glob("kmstri_*.deb"), destination="/root/package")
        board.start_systemd()
        # The board has the libraries but no package database.
        board.run_shell("mkdir -p /var/lib/dpkg; touch /var/lib/dpkg/status; "
                        "rm -f /usr/sbin/policy-rc.d; "
                        f"dpkg -i --force-depends /root/package/*.deb 2>&1 && {LIMIT_FRAME_RATE}")
        assert get_unit_property(board, "ActiveState") == "inactive"
        add_drop_in(board, "Nice=5\nWatchdogSec=9\n"
                    "Environment=LD_PRELOAD=/usr/local/bin/faults.so FAULTS=slow-link")
        yield board
        print(board.run_shell("journalctl -u kmstri -n 50 --no-pager"))


def save_shader(board, source):
    (board.share / "mine.frag").write_text(source)
    board.run_shell("install -m644 /mnt/mine.frag /etc/kmstri/")


def start_with_white_shader(board):
    save_shader(board, GRAY_SHADER % 1.0)
    set_options(board, "--shader mine.frag")
    board.wait_for_image(is_solid_color((255, 255, 255)))
    return get_unit_property(board, "MainPID")


def assert_file_is_still_watched(board, pid):
    save_shader(board, GRAY_SHADER % 0.2)
    board.wait_for_image(is_solid_color((51, 51, 51)))
    assert (get_unit_property(board, "MainPID"), get_unit_property(board, "NRestarts")) == (pid,
                                                                                            "0")


def test_compiler_crash_at_start_shows_the_triangle(board):
    save_shader(board, bad_shaders.STACK_OVERFLOW)
    set_options(board, "--shader mine.frag")
    board.wait_for_image(is_triangle)
    wait_for_status(board, "mine.frag: loading crashed the driver")
    assert "mine.frag: loading crashed the driver" in board.run_shell("journalctl -u kmstri")
    assert_file_is_still_watched(board, get_unit_property(board, "MainPID"))


def test_saving_an_endless_shader_shows_the_triangle(board):
    pid = start_with_white_shader(board)
    save_shader(board, (ROOT / "tests/shaders/hang-loop.glsl").read_text())
    board.wait_for_image(is_triangle)
    wait_for_status(board, "mine.frag: drawing the first frame timed out")
    assert_file_is_still_watched(board, pid)


def test_compile_error_keeps_the_last_shader_and_is_in_the_status(board):
    pid = start_with_white_shader(board)
    save_shader(board, "void main() { typo; }")
    wait_for_status(board, "mine.frag:1: `typo' undeclared")
    assert is_solid_color((255, 255, 255))(board.get_screen_image())
    assert_file_is_still_watched(board, pid)


def test_slow_reload_does_not_trigger_the_watchdog(board):
    pid = start_with_white_shader(board)
    board.run_shell(f"install -d -m777 /proc/{pid}/root/tmp/home; "
                    f"touch /proc/{pid}/root/tmp/home/fault")
    assert_file_is_still_watched(board, pid)
    assert not board.command_succeeds(f"[ -e /proc/{pid}/root/tmp/home/fault ]")


def test_package_removal_stops_kiosk_and_restores_login(board):
    start_with_white_shader(board)
    board.run_shell("dpkg -r kmstri 2>&1")
    assert not board.command_succeeds("pgrep -x kmstri")
    assert_login_works(board)
