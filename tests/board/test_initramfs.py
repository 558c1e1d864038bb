"""An image with only BusyBox, kmstri and its libraries: no udevd, no systemd and no /etc."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import images
from harness import estimate_pointer, is_triangle, wait_until
from machine import CACHE, Machine, get_unavailable_reason, prepare_kernel
from paths import BUILD

LIBRARY_DIR = Path("/usr/lib/x86_64-linux-gnu")
# What Mesa loads at run time, in Debian 12 or 13.
MESA_PATTERNS = ["libEGL_mesa.so.0", "dri/kms_swrast_dri.so", "gbm/dri_gbm.so", "libgallium*"]
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir -p /proc /sys
mount -t devtmpfs dev /dev; mount -t proc proc /proc; mount -t sysfs sys /sys
modprobe -a virtio_pci virtio_console evdev bochs
kmstri --kiosk >/log 2>&1 &
until [ -e /dev/vport*p1 ]; do sleep 0.1; done
exec 0<>$(echo /dev/vport*p1) 1>&0 2>&0
echo ready
exec sh
"""


def build_initramfs(root, archive_path):
    shutil.copytree(CACHE / "initramfs", root)
    shutil.copy(BUILD / "kmstri", root / "bin")
    (root / "init").write_text(INIT)
    modules = [path for pattern in MESA_PATTERNS for path in LIBRARY_DIR.glob(pattern)]
    dependencies = subprocess.check_output(["ldd", BUILD / "kmstri", *modules], text=True)
    for path in {*map(str, modules), *re.findall(r"(/\S+) \(0x", dependencies),
                 "/usr/share/glvnd/egl_vendor.d/50_mesa.json"}:
        # With no ld.so.cache, the loader searches only its default directories.
        is_relocated = path.startswith(("/usr/local/", "/opt/"))
        target = root / str(LIBRARY_DIR / Path(path).name if is_relocated else path).lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target)
    with archive_path.open("wb") as archive:
        subprocess.run("find . | cpio -o -H newc -R 0:0 --quiet", shell=True, cwd=root,
                       stdout=archive, check=True)


def test_boots_into_triangle_with_hotplug(tmp_path):
    if reason := get_unavailable_reason():
        pytest.skip(reason)
    prepare_kernel()
    build_initramfs(tmp_path / "root", tmp_path / "initrd")
    with Machine("bochs", initrd=tmp_path / "initrd") as board:
        def shows_triangle_at(x, y):
            image = images.load_rgb(board.capture_screen())
            return is_triangle(image) and abs(estimate_pointer(image) - (x, y)).max() < 0.12

        def set_connector_status(status):
            board.run_shell(f"echo {status} >/sys/class/drm/card0-Virtual-1/status; "
                            "echo change >/sys/class/drm/card0/uevent")

        try:
            wait_until(lambda: shows_triangle_at(0, 0), "the triangle")
            set_connector_status("off")
            wait_until(lambda: "waiting for a display" in board.run_shell("cat /log"), "the unplug")
            set_connector_status("detect")
            board.run_shell("modprobe virtio_input")
            wait_until(lambda: board.move_pointer_by(400, -400) or shows_triangle_at(1, 1),
                       "the triangle to follow the new mouse")
        finally:
            print(board.run_shell("cat /log"))
