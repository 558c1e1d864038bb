"""One process with two outputs, through many frames, hotplugs and VT switches.

`make soak` is the long form.
"""

import os
import re

from harness import Board

IS_FULL = os.environ.get("KMSTRI_SOAK") == "full"
FRAME_COUNT, HOTPLUG_COUNT, VT_SWITCH_COUNT = (100_000, 200, 50) if IS_FULL else (300, 4, 2)
ROUND_COUNT = 10 if IS_FULL else 2
OUTPUT_COUNT = 2
SMALL_MODE = "1.5 160 168 176 192 120 122 124 130"  # 60 Hz, and quick to emulate

SHELL_FUNCTIONS = """
wait_until() { for _ in $(seq 300); do eval "$1" && return; sleep 0.1; done; false; }
is_presenting() { [ $(grep -c 'allocated by = kmstri' /sys/kernel/debug/dri/0/state) = 2 ]; }
has_input() { ls -l /proc/$pid/fd 2>/dev/null | grep -q 'event[0-9]'; }
set_status() {
    echo $1 >/sys/class/drm/card0-Virtual-2/status; echo change >/sys/class/drm/card0/uevent
}
reconnect_display() {
    set_status off; wait_until '! is_presenting' && set_status on && wait_until is_presenting
}
switch_vt() {
    busybox chvt 2; wait_until '! has_input' && busybox chvt 1 &&
        wait_until 'is_presenting && has_input'
}
repeat_command() { for _ in $(seq $1); do $2 || return; done; }
"""


def run_round(board, process):
    board.run_shell(f"repeat_command {HOTPLUG_COUNT // ROUND_COUNT} reconnect_display", timeout=900)
    for _ in range(HOTPLUG_COUNT // ROUND_COUNT):
        board.send_fake_input("add mouse")
        board.wait_until_open(process, "mouse")
        board.send_fake_input("send mouse REL_X=5", "remove mouse")
    board.run_shell(f"repeat_command {VT_SWITCH_COUNT // ROUND_COUNT} switch_vt", timeout=900)
    board.run_shell(f"sleep {FRAME_COUNT / ROUND_COUNT / 59 + 1}", timeout=1800)
    descriptors = int(board.run_shell(f"ls /proc/{process.pid}/fd | wc -l"))
    memory_kb = int(board.run_shell(f"awk '/RssAnon/ {{print $2}}' /proc/{process.pid}/status"))
    framebuffers = board.run_shell("cat /sys/kernel/debug/dri/0/framebuffer").count("by = kmstri")
    print(f"descriptors {descriptors}, private memory {memory_kb} kB, framebuffers {framebuffers}")
    assert 2 * OUTPUT_COUNT <= framebuffers <= 4 * OUTPUT_COUNT
    return descriptors, memory_kb


def test_descriptors_and_memory_do_not_leak():
    cmdline = f"vkms.output_count={OUTPUT_COUNT} video=640x480@60"
    with Board("vkms", use_icount=True, cmdline=cmdline) as board:
        board.get_mode()
        board.send_fake_input()
        process = board.start_kmstri(f"--modeline '{SMALL_MODE}'", prefix="prlimit --nofile=64")
        board.run_shell(f"{SHELL_FUNCTIONS}\npid={process.pid}; "
                        "wait_until 'is_presenting && has_input'; sleep 1")
        first, *rest = [run_round(board, process) for _ in range(1 + ROUND_COUNT)]
        process.stop()
        frames = int(re.search(r"^(\d+) frames", process.read_log(), re.M)[1])
    print(f"{frames} frames")
    assert frames >= FRAME_COUNT
    assert {descriptors for descriptors, _ in rest} == {first[0]}
    assert rest[-1][1] - first[1] < 1024
