"""Boots in which the kiosk's start is delayed or disabled."""

from harness import is_triangle, wait_until
from kiosk import assert_login_works, boot_kiosk, get_unit_property


def test_kiosk_replaces_splash_and_desktop_and_waits_for_driver_and_display():
    master_unit = ("printf '[Service]\\nExecStart=/bin/sh -c \"exec sleep 1d </dev/dri/card0\"\\n' "
                   ">/etc/systemd/system/%s.service; ")
    setup = (master_unit % "display-manager" + master_unit % "splash" +
             "printf '#!/bin/sh\\n[ $1 = quit ] && systemctl stop splash' >/usr/bin/plymouth; "
             "chmod +x /usr/bin/plymouth; echo blacklist bochs >/etc/modprobe.d/late.conf")
    with boot_kiosk(setup, modules="", cmdline="video=Virtual-1:d") as board:
        assert get_unit_property(board, "ActiveState") == "active"
        assert get_unit_property(board, "StatusText").startswith("Waiting: no KMS driver")
        board.run_shell("modprobe bochs")
        wait_until(lambda: get_unit_property(board, "StatusText").startswith("Waiting: no display"),
                   "the device")
        board.run_shell("sleep 11")  # longer than WatchdogSec
        board.set_connector_status("on")
        board.wait_for_image(is_triangle)
        assert get_unit_property(board, "NRestarts") == "0"
        for unit in "display-manager", "splash":
            board.run_shell(f"systemctl stop kmstri; systemctl start {unit}; "
                            "systemctl start kmstri")
            board.wait_for_image(is_triangle)
            assert not board.command_succeeds(f"systemctl is-active {unit}")


def test_masked_unit_leaves_login_prompt():
    with boot_kiosk(cmdline="systemd.mask=kmstri.service") as board:
        assert_login_works(board)
        assert not board.command_succeeds("pgrep -x kmstri")
