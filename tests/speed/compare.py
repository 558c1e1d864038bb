"""`make bench`: kmstri against the baseline and Debian's kmscube, all measured externally.

    compare.py BUILD-DIRECTORY [WxH]...
"""

import json
import sys
from pathlib import Path

from features import create_content, print_row
from machine import Machine, get_unavailable_reason

DURATION_S = 3.1416  # one whole pulse of the triangle's size
COLUMNS = {"fps": "fps", "missed_vblanks": "missed", "cpu_ms_per_frame": "CPU ms",
           "latency_mean_ms": "latency ms", "first_commit_cpu_ms": "cover ms",
           "startup_cpu_ms": "start ms", "peak_rss_kb": "peak kB"}
CONTENT = {"--hud": "--hud", "sunset auto": "sunset.glsl --scale auto",
           "playlist": "--config playlist.conf"}
# These draw once, so they have no cost per frame.
STILL_FEATURES = "24 MP JPEG", "6 MP PNG"


def measure_command(board, name, command, flags=""):
    for seconds in 0.1, DURATION_S:  # the first run warms the file and shader caches
        # kmscube quits when its standard input is readable, including at end of file.
        output = board.run_shell(f"observe {flags} {seconds} {command} <>/tmp/empty-fifo",
                                 timeout=900)
    result = json.loads(output.splitlines()[-1])
    if not result["latency_samples"]:
        result["latency_mean_ms"] = "-"
    print_row(name, (result[key] for key in COLUMNS))
    return result


def compare_programs(board, mode, suffix="", flags=""):
    baseline = measure_command(board, "baseline" + suffix, f"baseline {mode}", flags)
    kmstri = measure_command(board, "kmstri" + suffix, f"kmstri --mode {mode}", flags)
    print_row("baseline/kmstri", ["", "", *(f"{baseline[key] / kmstri[key]:.2f}"
                                            for key in list(COLUMNS)[2:])])


def measure_tools(board, mode):
    board.run_shell(f"kmstri --mode {mode} sunset.glsl --fps 1 >/dev/null 2>&1 & sleep 3")
    for command in "screenshot -", "info":
        times = board.run_shell("for _ in 1 2; do /usr/bin/time -f '%U %S' "
                                f"kmstri {command} 2>&1 >/dev/null; done").split()[-2:]
        print_row(command.split()[0], ["", "", round(1000 * sum(map(float, times)))])
    board.run_shell("kill $!; wait")


def measure_mode(build, mode):
    print_row(f"\n{mode:<18}", COLUMNS.values())
    cmdline = f"video={mode}@60 vkms.output_count=2 vkms.commit_deadline_us=1000 " \
              "vkms.plane_scaling=1"
    with Machine("vkms", use_icount=True, cmdline=cmdline) as board:
        second_status = "/sys/class/drm/card0-Virtual-2/status"
        board.run_shell(f"echo off >{second_status}; echo change >/sys/class/drm/card0/uevent")
        board.start_udev()
        board.copy_files(build / "kmstri", build / "tests/speed/observe",
                         build / "tests/speed/baseline", Path("/usr/bin/kmscube"))
        names = create_content(board.share / "content")
        (board.share / "content/playlist.conf").write_text("item-duration = 1\n[item]\n[item]\n")
        board.run_shell("cp -r /mnt/content /tmp; cd /tmp/content; mkfifo /tmp/empty-fifo")
        measure_command(board, "kmscube", f"kmscube --vmode={mode}", "-n")
        compare_programs(board, mode)
        compare_programs(board, mode, ", load", "-l 8/700")
        content = {feature: f"--config {name}" for feature, name in names.items()
                   if feature not in ("triangle", *STILL_FEATURES)}
        for name, arguments in {**content, **CONTENT}.items():
            measure_command(board, name, f"kmstri --mode {mode} {arguments}", "-n")
        measure_tools(board, mode)
        board.run_shell(f"echo detect >{second_status}")
        for layout in "mirror", "span":
            measure_command(board, f"two, {layout}", f"kmstri --mode {mode} --layout {layout}",
                            "-n")


if __name__ == "__main__":
    if reason := get_unavailable_reason():
        sys.exit(f"{reason}; on a real board, run kmstri bench")
    for size in sys.argv[2:] or ["640x480", "1920x1080"]:
        measure_mode(Path(sys.argv[1]), size)
