"""The content that `make bench` times, and the timing of the commands that need no display.

    features.py BUILD-DIRECTORY
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

EXAMPLES_DIR = Path(__file__).resolve().parents[2] / "shaders/examples"
SIZES = "800x480", "2560x1440"
# Each feature's lines in a configuration file.
FEATURES = {
    "triangle": "",
    "rotated": "rotate = 90",
    "testcard": "scene = testcard",
    "text": "scene = text",
    "1000 characters": "text = " + ("The quick brown fox jumps over the lazy dog. " * 23)[:1000],
    "sunset": "shader = sunset.glsl",
    "sunset 0.5": "shader = sunset.glsl\nscale = 0.5",
    "texture": "shader = tunnel.glsl\ntexture = iChannel0=tunnel.png",
    "multipass": "shader = trails.frag",
    "24 MP JPEG": "image = photo.jpg",
    "6 MP PNG": "image = photo.png",
    "logo": "logo = tunnel.png",
    "text over image": "image = photo.jpg\ntext = Open",
}


def create_content(directory):
    """Returns the name of each feature's configuration file in `directory`."""
    shutil.copytree(EXAMPLES_DIR, directory, dirs_exist_ok=True)
    photo = Image.merge("RGB", [Image.effect_noise((750, 500), 60) for _ in range(3)])
    photo.resize((6000, 4000)).save(directory / "photo.jpg", quality=90)
    photo.resize((3000, 2000)).save(directory / "photo.png", compress_level=1)
    names = {feature: feature.replace(" ", "-") + ".conf" for feature in FEATURES}
    for feature, lines in FEATURES.items():
        (directory / names[feature]).write_text(lines + "\n")
    return names


def print_row(name, cells):
    print(f"{name:<18}" + "".join(f"{cell:>11}" for cell in cells), flush=True)


class Timer:
    def __init__(self, program, directory):
        self.program, self.directory = program, directory

    def measure_cpu_ms(self, arguments):
        """The minimum of two runs; the first also warms the shader cache."""
        def run_once():
            result = subprocess.run(["time", "-f", "%U %S", self.program, *arguments.split()],
                                    cwd=self.directory, check=True, stdout=subprocess.DEVNULL,
                                    stderr=subprocess.PIPE, text=True)
            return round(1000 * sum(map(float, result.stderr.split()[-2:])))
        return min(run_once(), run_once())

    def measure_frame_ms(self, arguments):
        result = subprocess.run([self.program, "bench", "--offscreen", "--count", "20", "--json",
                                 "-", *arguments.split()], cwd=self.directory, check=True,
                                capture_output=True)
        return f"{json.loads(result.stdout)['cpu_ms_per_frame']:.1f}"


def print_feature_table(timer, names):
    print(f"\nCPU time on this machine in ms, at {' and '.join(SIZES)}")
    print_row("", ["render", "", "30 frames", "", "bench/frame", "", "check"])
    for feature, name in names.items():
        options = [f"--config {name} --size {size}" for size in SIZES]
        print_row(feature, [
            *(timer.measure_cpu_ms(f"render -o - {each}") for each in options),
            *(timer.measure_cpu_ms(f"render -o - --duration 0.5 {each}") for each in options),
            *map(timer.measure_frame_ms, options), timer.measure_cpu_ms(f"check {name}")])


def print_compare_table(timer):
    print_row(f"\n{'':<18}", ["3 runs", "200 runs"])
    for count in 3, 200:
        timer.measure_cpu_ms(f"bench --offscreen --size 8x8 -c 2 --repeat {count} "
                             f"--json {count}.json")
    print_row("compare", [timer.measure_cpu_ms(f"compare {count}.json {count}.json --plot -")
                          for count in (3, 200)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        host_timer = Timer(Path(sys.argv[1], "kmstri").resolve(), Path(temporary))
        print_feature_table(host_timer, create_content(Path(temporary)))
        print_compare_table(host_timer)
