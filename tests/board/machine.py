"""A simulated board: Debian's kernel, with real KMS and evdev, under QEMU's software emulation.

It mounts the host's /usr and /etc under a temporary overlay, and has no network.
"""

import contextlib
import json
import os
import platform
import shlex
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

from x_server import XServer

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "kmstri", "board")

# The kernel module and the QEMU device for each driver. vkms has a vblank but no QEMU display to
# capture; the others have a display but no vblank. virgl runs Mesa's hardware path: a render node,
# asynchronous rendering and real fences.
DRIVERS = {
    "vkms": ("vkms", None),
    "bochs": ("bochs", "bochs-display,id=gpu,vgamem=64M,xres=640,yres=480"),
    "virtio": ("virtio-gpu", "virtio-gpu-pci,id=gpu,max_outputs=2,xres=640,yres=480"),
    "virgl": ("virtio-gpu", "virtio-gpu-gl-pci,id=gpu,xres=640,yres=480"),
}


def get_unavailable_reason():
    if platform.machine() != "x86_64" or not Path("/etc/debian_version").exists():
        return "the simulated board needs Debian on amd64"
    if not shutil.which("qemu-system-x86_64"):
        return "QEMU is not installed"
    return None


def prepare_kernel():
    subprocess.run([Path(__file__).with_name("prepare"), CACHE], check=True)


class Machine:
    """A QEMU guest with one core, because with two the emulated kernel hangs intermittently.

    With `use_icount`, the core runs one instruction per nanosecond and the clocks follow the
    instruction count: timings are independent of host load, and idle time is skipped.
    """

    def __init__(self, driver, modules=None, use_icount=False, systemd=False, cmdline="",
                 initrd=CACHE / "initrd"):
        prepare_kernel()
        self._directory = tempfile.TemporaryDirectory()
        self._console_log = Path(self._directory.name, "console")
        self.share = Path(self._directory.name, "share")  # the board's /mnt
        self.share.mkdir()
        shell, qmp = self._create_listener("shell"), self._create_listener("qmp")
        module, device = DRIVERS[driver]
        self._xvfb = XServer(self._directory.name) if driver == "virgl" else None
        # With libraries at fixed addresses, QEMU translates their code once, not for each process.
        # Without autogroups, nice applies across all processes.
        kernel_arguments = ("console=ttyS0 quiet mitigations=off norandmaps noautogroup "
                            "init_on_alloc=0 rodata=off cryptomgr.notests nowatchdog audit=0 "
                            f"board.systemd={int(systemd)} "
                            f"board.modules={module if modules is None else modules} {cmdline}")
        command = [
            "setpriv", "--pdeathsig", "KILL",
            "qemu-system-x86_64", "-M", "q35,i8042=off,vmport=off", "-m", "2G", "-nodefaults",
            "-cpu", "Nehalem", "-display", "sdl,gl=on" if self._xvfb else "none",
            "-nic", "none", "-no-reboot",
            "-kernel", CACHE / "vmlinuz", "-initrd", initrd, "-append", kernel_arguments,
            "-serial", f"file:{self._console_log}", "-qmp", f"unix:{qmp.getsockname()}",
            "-chardev", f"socket,id=shell,path={shell.getsockname()}",
            "-device", "virtio-serial-pci", "-device", "virtserialport,chardev=shell",
            "-device", "virtio-keyboard-pci", "-device", "virtio-mouse-pci",
            "-device", "virtio-tablet-pci",
        ]
        command += ["-icount", "shift=0,sleep=off"] if use_icount else []
        command += ["-device", device] if device else []
        for tag, path, extra in (("usr", "/usr", ",readonly=on"), ("etc", "/etc", ",readonly=on"),
                                 ("share", self.share, "")):
            command += ["-virtfs", f"local,path={path},mount_tag={tag},security_model=none,"
                        f"multidevs=remap{extra}"]
        environment = {**os.environ, "DISPLAY": self._xvfb.display} if self._xvfb else None
        self._qemu = subprocess.Popen(command, stdin=subprocess.DEVNULL, env=environment)
        try:
            with shell, qmp:
                self._shell_socket, self._qmp_socket = shell.accept()[0], qmp.accept()[0]
            self._shell = self._shell_socket.makefile("rw", errors="replace")
            self._qmp = self._qmp_socket.makefile("rw")
            self._qmp.readline()
            self.execute_qmp("qmp_capabilities")
            self._shell_socket.settimeout(180)
            if self._read_line().strip() != "ready":
                raise RuntimeError("the board did not boot:\n" + self.read_console_log())
        except BaseException:
            self.close()
            raise

    def _create_listener(self, name):
        server = socket.socket(socket.AF_UNIX)
        server.bind(f"{self._directory.name}/{name}")
        server.listen()
        server.settimeout(30)
        return server

    def _read_line(self):
        with contextlib.suppress(TimeoutError):
            if line := self._shell.readline():
                return line
        raise RuntimeError("the board stopped:\n" + self.read_console_log())

    def read_console_log(self):
        return self._console_log.read_text(errors="replace")

    def start_udev(self):
        self.run_shell("/lib/systemd/systemd-udevd --daemon 2>/dev/null; "
                       "udevadm trigger -c add -s input -s drm -s graphics; udevadm settle")

    def start_systemd(self):
        self.run_shell(": >/.layers/go; until systemctl is-system-running --wait 2>&1 | "
                       "grep -qE 'running|degraded'; do sleep 0.5; done")

    def try_shell(self, commands, timeout=240):
        """Runs `commands` in the board's persistent root shell; returns status and output."""
        marker = uuid.uuid4().hex
        self._shell_socket.settimeout(timeout)
        self._shell.write(f"eval {shlex.quote(commands)} </dev/null; "
                          f"printf '\\n{marker} %d\\n' $?\n")
        self._shell.flush()
        lines = []
        while not (line := self._read_line()).startswith((marker, "board-shell-exited ")):
            lines.append(line)
        return int(line.split()[1]), "".join(lines)[:-1]

    def run_shell(self, commands, status=0, timeout=240):
        result, output = self.try_shell(commands, timeout)
        assert result == status, f"{commands!r} exited with status {result}:\n{output}"
        return output.strip()

    def command_succeeds(self, commands):
        return self.try_shell(commands)[0] == 0

    def copy_files(self, *paths, destination="/usr/local/bin"):
        """Copies to the board's tmpfs, because host I/O distorts timings under `use_icount`."""
        for path in paths:
            shutil.copy(path, self.share)
        self.run_shell(f"mkdir -p {destination}; "
                       f"cp {' '.join('/mnt/' + path.name for path in paths)} {destination}")

    def execute_qmp(self, command, **arguments):
        self._qmp.write(json.dumps({"execute": command, "arguments": arguments}) + "\n")
        self._qmp.flush()
        for line in self._qmp:
            reply = json.loads(line)
            if "error" in reply:
                raise RuntimeError(reply["error"]["desc"])
            if "return" in reply:
                return reply["return"]
        raise RuntimeError("QEMU stopped")

    def capture_screen(self, head=0):
        """Saves the image on display `head`, and returns the file's path."""
        path = Path(self._directory.name, "screen.ppm")
        if self._xvfb:
            self._xvfb.save_screen(path)
        else:
            self.execute_qmp("screendump", filename=str(path), device="gpu", head=head)
        return path

    def move_pointer_to(self, x, y):
        """Moves the tablet to x, y, each from 0 to 1, from the top left."""
        self._send_motion("abs", round(x * 32767), round(y * 32767))

    def move_pointer_by(self, dx, dy):
        """Moves the mouse by dx, dy counts."""
        self._send_motion("rel", dx, dy)

    def _send_motion(self, event_type, x, y):
        self.execute_qmp("input-send-event",
                         events=[{"type": event_type, "data": {"axis": axis, "value": value}}
                                 for axis, value in (("x", x), ("y", y))])

    def send_key_events(self, *keys, down=True):
        self.execute_qmp("input-send-event", events=[
            {"type": "key", "data": {"down": down, "key": {"type": "qcode", "data": key}}}
            for key in keys])

    def press_keys(self, *keys):
        """Presses the keys together, such as press("ctrl", "alt", "f2")."""
        self.send_key_events(*keys)
        self.send_key_events(*reversed(keys), down=False)

    def close(self):
        self._qemu.kill()
        self._qemu.wait()
        if self._xvfb:
            self._xvfb.close()
        self._directory.cleanup()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
