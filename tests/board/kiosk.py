"""A board that has booted systemd, with the unit installed and enabled."""

import contextlib
import subprocess

from harness import Board, wait_until
from paths import BUILD, ROOT

# At the display's rate, the kiosk would keep one of the host's cores busy while a test waits.
LIMIT_FRAME_RATE = "echo 'fps = 4' >/etc/kmstri/kmstri.conf"


@contextlib.contextmanager
def boot_kiosk(setup="", driver="bochs", **options):
    with Board(driver, systemd=True, **options) as board:
        subprocess.run(["make", "-s", "-C", ROOT, "install", f"BUILD={BUILD}",
                        f"DESTDIR={board.share}/root"], check=True)
        # At Nice=-10 the kiosk would starve the test shell on the board's one core.
        board.run_shell("cp -r /mnt/root/. /; mkdir /etc/systemd/system/kmstri.service.d; "
                        "printf '[Service]\\nNice=5' "
                        ">/etc/systemd/system/kmstri.service.d/nice.conf; "
                        f"{LIMIT_FRAME_RATE}; systemctl enable kmstri; {setup}")
        board.start_systemd()
        yield board


def get_unit_property(board, name):
    return board.run_shell(f"systemctl show kmstri -P {name}")


def has_login_prompt(board):
    return board.command_succeeds("systemctl is-active getty@tty1 && grep -q login: /dev/vcs")


def assert_login_works(board):
    wait_until(lambda: has_login_prompt(board), "the login prompt")
    board.wait_for_image(lambda image: (image == 0).mean() > 0.9 and image.max() > 100)
    for key in "x", "y", "z", "ret":
        board.press_keys(key)
    # A blank cell is a space or a NUL.
    wait_until(lambda: "login:xyzPassword:" in board.run_shell(r"tr -d ' \0' </dev/vcs"),
               "a password prompt")
    board.run_shell("systemctl restart getty@tty1")


def set_options(board, options, closing_quote='"'):
    (board.share / "defaults").write_text(f'KMSTRI_OPTIONS="{options}{closing_quote}\n')
    board.run_shell("cp /mnt/defaults /etc/default/kmstri; systemctl restart kmstri")


def wait_for_status(board, text):
    wait_until(lambda: text in get_unit_property(board, "StatusText"),
               f"{text!r} in the service's status")


def add_drop_in(board, lines):
    (board.share / "test.conf").write_text(f"[Service]\n{lines}\n")
    board.run_shell("install -Dt /run/systemd/system/kmstri.service.d /mnt/test.conf -m644; "
                    "systemctl daemon-reload")
