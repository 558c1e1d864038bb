"""The simulated board with kmstri on it, and functions to run it and inspect the screen."""

import itertools
import shlex
import shutil
import time
from pathlib import Path

import numpy
import pytest

import images
from machine import Machine, get_unavailable_reason
from paths import BUILD

BOARD_DIR = Path(__file__).resolve().parent
TOOLS = [BUILD / "tests/board/guest/faults.so", BUILD / "tests/board/guest/compare_redraw",
         BUILD / "tests/speed/observe", BOARD_DIR / "guest/fake_input.py",
         BOARD_DIR / "tv-4k30.edid", BOARD_DIR / "guest/in_terminal.py"]
# The text console is filled with blue, to distinguish it from the demo and from a disabled CRTC.
FILL_CONSOLE = r"printf '\033[44m\033[2J' >/dev/tty1"


def wait_until(condition, description, timeout=90):
    """Polls `condition` for `timeout` seconds; the board's speed varies too much for sleeps."""
    deadline = time.monotonic() + timeout
    while True:
        start = time.monotonic()
        if result := condition():
            return result
        assert start < deadline, f"timed out after {timeout} s waiting for {description}"
        # Polling competes for the board's one core, so limit it to half of the time.
        time.sleep(0.05 + time.monotonic() - start)


def is_triangle(image):
    background = (abs(image - images.BACKGROUND) <= 4).all(axis=2).mean()
    return 0.75 < background < 0.93 and image.max() > 150


def is_console(image):
    return (image == (0, 0, 170)).all(axis=2).mean() > 0.5


def is_solid_color(color):
    return lambda image: (abs(image - color) <= 1).all()


def estimate_pointer(image):
    """Returns the pointer position implied by the triangle in `image`, in clip space.

    The triangle rotates about 0.3 times the pointer position. That pivot lies a quarter of the way
    from the centroid to the red vertex.
    """
    foreground = (abs(image - images.BACKGROUND) > 30).any(axis=2)
    rows, columns = numpy.nonzero(foreground)
    height, width = foreground.shape
    points = numpy.stack([(columns + 0.5) * 2 / width - 1, 1 - (rows + 0.5) * 2 / height], axis=1)
    redness = image[rows, columns, 0] - image[rows, columns, 1]
    red_vertex = points[redness >= redness.max() - 2].mean(axis=0)
    centroid = points.mean(axis=0)
    return (centroid + (red_vertex - centroid) / 4) / 0.3


class BackgroundProcess:
    """kmstri in the background."""
    ids = itertools.count()

    def __init__(self, board, command):
        self.board = board
        self.path_prefix = f"/tmp/run{next(self.ids)}"
        board.run_shell(f"(set -m; {command} >{self.path_prefix}.log 2>&1 & "
                        f"echo $! >{self.path_prefix}.pid; "
                        f"wait $!; echo $? >{self.path_prefix}.status) >/dev/null 2>&1 & disown")
        self.pid = int(board.run_shell(f"until [ -s {self.path_prefix}.pid ]; do sleep 0.01; done; "
                                       f"cat {self.path_prefix}.pid"))

    def read_log(self):
        return self.board.run_shell(f"cat {self.path_prefix}.log")

    def wait_for_log(self, message, min_count=1):
        def is_logged():
            is_running = self.is_running()
            log = self.read_log()
            assert is_running or log.count(message) >= min_count, f"kmstri has exited:\n{log}"
            return log.count(message) >= min_count
        wait_until(is_logged, f"{message!r} in the log")

    def is_running(self):
        return not self.board.command_succeeds(f"[ -s {self.path_prefix}.status ]")

    def wait(self):
        wait_until(lambda: not self.is_running(), "kmstri to exit")
        return int(self.board.run_shell(f"cat {self.path_prefix}.status"))

    def send_signal(self, name):
        self.board.run_shell(f"kill -{name} {self.pid}")

    def stop(self):
        self.send_signal("TERM")
        assert self.wait() == 0, self.read_log()

    def read_cpu_counters(self):
        return self.board.run_shell(f"grep ctxt /proc/{self.pid}/status; cut -d' ' -f14,15 "
                                    f"/proc/{self.pid}/stat")

    def wait_until_idle(self):
        def is_idle():
            before = self.read_cpu_counters()
            self.board.run_shell("sleep 1")
            return self.read_cpu_counters() == before
        wait_until(is_idle, "kmstri to stop using the CPU")


class Board(Machine):
    def __init__(self, driver, systemd=False, **options):
        if reason := get_unavailable_reason():
            pytest.skip(reason)
        super().__init__(driver, systemd=systemd, **options)
        self.processes = []
        self.has_display = driver != "vkms"
        self.copy_files(*TOOLS)
        if not systemd:
            self.copy_files(BUILD / "kmstri")
            self.start_udev()
            self.run_shell(f"install -d -m777 /tmp/home; {FILL_CONSOLE}")

    @staticmethod
    def build_command(arguments, groups="video,render,input", faults="", prefix=""):
        """Runs as an unprivileged user with no VT, as over SSH, or as root if `groups` is None.

        nice keeps the test shell responsive, and Mesa's shader cache halves the time of a start.
        """
        user = "" if groups is None else f"setpriv --reuid 1234 --regid 1234 --groups {groups}"
        preload = f"LD_PRELOAD=/usr/local/bin/faults.so FAULTS={faults}" if faults else ""
        cache = "" if groups is None else "XDG_CACHE_HOME=/tmp/home/.cache"
        return f"nice env HOME=/tmp/home {cache} {prefix} {user} env {preload} kmstri {arguments}"

    def run_kmstri(self, arguments, status=0, **options):
        """Runs kmstri until it exits, and returns its stdout and stderr."""
        return self.run_shell(self.build_command(arguments, **options), status)

    def start_kmstri(self, arguments="", **options):
        self.processes.append(BackgroundProcess(self, self.build_command(arguments, **options)))
        return self.processes[-1]

    def start_demo(self, arguments="", **options):
        """Starts kmstri, and waits for the triangle."""
        process = self.start_kmstri(arguments, **options)
        self.wait_for_image(is_triangle)
        return process

    def __exit__(self, *_):
        try:
            for process in self.processes:
                print(process.read_log())
        finally:
            self.close()

    def reset_state(self):
        for process in self.processes:
            if process.is_running():
                process.send_signal("KILL")
                process.wait()
            print(process.read_log())
        self.processes.clear()
        self.run_shell("while pgrep -x restore-helper >/dev/null; do sleep 0.05; done; "
                       f"rm -f /tmp/home/fault; busybox chvt 1; {FILL_CONSOLE}")

    def get_screen_image(self, head=0):
        """Returns the image on display `head`; on vkms, which has none, a kmstri screenshot."""
        if self.has_display:
            return images.load_rgb(self.capture_screen(head))
        if not self.command_succeeds("kmstri screenshot /mnt/screen.png"):
            return numpy.zeros((1, 1, 3), int)
        return images.load_rgb(self.share / "screen.png")

    def wait_for_image(self, predicate, head=0):
        def get_matching_image():
            image = self.get_screen_image(head)
            return [image] if predicate(image) else None
        try:
            return wait_until(get_matching_image,
                              f"an image that satisfies {predicate.__name__}")[0]
        except AssertionError:
            if self.has_display:
                shutil.copy(self.capture_screen(head), BUILD / "unexpected.ppm")
            raise

    def wait_for_pointer(self, x, y, quarter_turns=0):
        """`quarter_turns` is the output's clockwise rotation, in units of 90 degrees."""
        def is_at_pointer(image):
            return (is_triangle(image) and
                    abs(estimate_pointer(numpy.rot90(image, quarter_turns)) - (x, y)).max() < 0.12)
        return self.wait_for_image(is_at_pointer)

    def set_connector_status(self, status, connector="Virtual-1"):
        self.run_shell(f"echo {status} >/sys/class/drm/card?-{connector}/status; "
                       "udevadm trigger -c change -s drm -y 'card?'; udevadm settle")

    def get_mode(self):
        """Returns the first active CRTC's mode from debugfs, or an empty string."""
        return self.run_shell("mountpoint -q /sys/kernel/debug || "
                              "mount -t debugfs none /sys/kernel/debug;"
                              "cat /sys/kernel/debug/dri/[0-9]/state 2>/dev/null | awk -F'[\" ]+' "
                              "'/^.active=/ {on = /=1/} on && /^.mode:/ {print $2 \"@\" $4; exit}'")

    def send_fake_input(self, *commands):
        """See guest/fake_input.py."""
        self.run_shell("pgrep -f fake_input.py >/dev/null || { mkfifo /tmp/fake.in /tmp/fake.out; "
                       "/usr/bin/python3 /usr/local/bin/fake_input.py <>/tmp/fake.in "
                       "1<>/tmp/fake.out & disown; }")
        for command in commands:
            assert self.run_shell(f"echo {shlex.quote(command)} >/tmp/fake.in; "
                                  "read -r reply </tmp/fake.out; echo $reply") == "done"

    def wait_until_open(self, process, name):
        node = f"$(basename $(dirname $(grep -lx {name} /sys/class/input/*/name))/event*)"
        wait_until(lambda: self.command_succeeds(f"ls -l /proc/{process.pid}/fd | grep -qw {node}"),
                   f"{name} to be opened")

    def record_console_input(self):
        self.run_shell("pkill -xf 'cat /dev/tty1'; "
                       "cat /dev/tty1 >/tmp/console-input 2>&1 & disown; "
                       "until ls -l /proc/$!/fd | grep -q tty1; do sleep 0.01; done; "
                       "stty -F /dev/tty1 raw")

    def read_console_input_until(self, key):
        """Presses `key`, which must reach the console, and returns the input that preceded it."""
        self.press_keys(key)
        wait_until(lambda: key in self.run_shell("cat /tmp/console-input"),
                   "the console to receive a key")
        return self.run_shell("cat -v /tmp/console-input").split(key)[0]
