"""The configuration file, through render and kmstri check."""

import os
import shutil

import numpy
import pytest
from PIL import Image

import images
from paths import ROOT

RED_SHADER = "void main() { gl_FragColor = vec4(1, 0, 0, 1); }"


@pytest.fixture
def render(kmstri, tmp_path):
    def run_render(*arguments, config=None):
        if config is not None:
            (tmp_path / "k.conf").write_bytes(config.encode())
            arguments += ("--config", "k.conf")
        kmstri("render", "-o", "out.png", "--size", "160x90", *arguments)
        return images.load_rgb(tmp_path / "out.png")
    return run_render


@pytest.fixture
def check(kmstri, tmp_path):
    def run_check(config, status=0):
        (tmp_path / "k.conf").write_bytes(config if isinstance(config, bytes) else config.encode())
        return kmstri("check", "k.conf", status=status)
    return run_check


@pytest.mark.parametrize("config, text", [
    ("\ufefftext = Open\r\n", "Open"),
    ("  text=Open  ", "Open"),
    ('; comment\n# comment\n\ntext = "Open"\n', "Open"),
    ("text = 'Open'\n", "Open"),
    ("text = We're #1; it's \"so\"\n", "We're #1; it's \"so\""),
    ("text = a = b\\nc\n", "a = b\nc"),
    ("[ item ] # the first\ntext = Open\n[item]\ntext = Closed\n", "Open"),
    ("text = " + "word " * 190 + "end\n", "word " * 190 + "end"),
    ("text = 'We're open'\n", "We're open"),
    ("text = 'Up' or 'down'\n", "'Up' or 'down'"),
    ("text = Open\nhud # a flag\nscale = auto\nfit = cover\n", "Open"),
], ids=range(11))
def test_value_equals_command_line_argument(render, config, text):
    assert (render(config=config) == render("--text", text)).all()


def test_color_may_be_followed_by_comment(render):
    image = render(config="scene = solid ; a panel test\nbackground = #102030 # blue\n")
    assert (image == (16, 32, 48)).all()


def test_paths_start_at_directory_of_file(render, tmp_path):
    (tmp_path / "sign").mkdir()
    (tmp_path / "sign/a #1.frag").write_text(RED_SHADER)
    (tmp_path / "sign/k.conf").write_text("shader = a #1.frag\n")
    assert (render("--config", "sign/k.conf") == (255, 0, 0)).all()


def test_command_line_overrides_file(render):
    image = render("--background", "#00ff00", config="scene = solid\nbackground = #ff0000\n")
    assert (image == (0, 255, 0)).all()


def test_command_line_content_replaces_items(render):
    assert (render("--scene", "rgb", config="[item]\nscene = solid\n") ==
            render("--scene", "rgb")).all()


def test_command_line_content_keeps_defaults_that_apply(render, tmp_path):
    Image.new("RGB", (4, 4), (0, 0, 255)).save(tmp_path / "a.png")
    (tmp_path / "a.frag").write_text(RED_SHADER)
    assert (render("a.png", config="fit = cover\n") == (0, 0, 255)).all()
    assert (render("a.frag", config="fit = cover\n") == (255, 0, 0)).all()


def test_repeatable_key_may_be_followed_by_comment(render, tmp_path):
    (tmp_path / "a.frag").write_text("uniform float a; void main() { gl_FragColor = vec4(a); }")
    assert (render(config="shader = a.frag\nuniform = a=0.2 # gray\n") == 51).all()


@pytest.mark.parametrize("config, arguments, message", [
    ("directory = d\n", "render -o a.png", "k.conf:1: render cannot draw a directory"),
    ("[item]\ndirectory = d\n", "bench --offscreen", "k.conf:2: bench cannot draw a directory"),
    ("scene = rgb\n", "render -o k.conf", "--config"),
    ("scene = rgb\n", "bench --offscreen --json k.conf", "--config"),
])
def test_unusable_combination_is_rejected(kmstri, tmp_path, config, arguments, message):
    (tmp_path / "k.conf").write_text(config)
    assert message in kmstri(*arguments.split(), "--config", "k.conf", status=2).stderr
    assert (tmp_path / "k.conf").read_text() == config


@pytest.mark.parametrize("config, message", [
    ("\n\ncolour = #ffffff\n", 'k.conf:3: unknown key "colour"'),
    ("scale = 2\n", "k.conf:1: --scale accepts"),
    ("# CR\r# CRLF\r\n\rscale = 2\r", "k.conf:4: --scale accepts"),
    ("off = 22:00\n", "k.conf:1: --off accepts"),
    ("hud = perhaps\n", "k.conf:1: hud accepts yes or no"),
    ("[items]\n", "k.conf:1: unknown section [items]"),
    ("[item\n", "k.conf:1: a section's name must end with ]"),
    ("[item]\noff = 22:00-07:00\n", "k.conf:2: off is not allowed in [item]"),
    ("[output A]\ntext = a\n", "k.conf:2: text is not allowed in [output]"),
    ("duration = 5\n", "k.conf:1: duration is not allowed"),
    ("fit = cover\n", "k.conf:1: --fit requires --image"),
    ("scale = 0.5\nscale = 1\n", "k.conf:2: "),
    ("shader = missing.frag\n", "missing.frag"),
    ("directory = missing\n", "missing is not a directory"),
    ("directory = .\n", "has no png, jpg, jpeg, glsl, frag or json file"),
    ("[item]\n" * 5000, "the items exceed the limit"),
    ("text = a\n".encode("utf-16"), "save it as UTF-8"),
    (b"#" * 2_000_000, "1 MiB"),
], ids=range(18))
def test_check_reports_cause_and_line(check, config, message):
    assert message in check(config, status=1).stderr


def test_check_lists_every_item_in_playlist_order(check, tmp_path):
    (tmp_path / "d").mkdir()
    for name in "10.png", "2.PNG", ".hidden.png":
        Image.new("RGB", (4, 4)).save(tmp_path / "d" / name, "PNG")
    Image.fromarray(numpy.random.default_rng(1).integers(256, size=(99, 99), dtype="uint8")).save(
        tmp_path / "d/3.jpg")
    os.truncate(tmp_path / "d/3.jpg", 2000)
    (tmp_path / "d/notes.txt").write_text("not content")
    result = check("[item]\nscene = rgb\n[item]\ndirectory = d\n", status=1)
    assert [(status, os.path.basename(name)) for status, name in
            map(str.split, result.stdout.splitlines())] == [
        ("ok", "rgb"), ("ok", "2.PNG"), ("failed", "3.jpg"), ("ok", "10.png")]
    assert "3.jpg" in result.stderr


def test_check_names_overridden_keys(kmstri, tmp_path):
    (tmp_path / "k.conf").write_text("\nscale = 0.5\n")
    result = kmstri("check", "k.conf", env={"KMSTRI_OPTIONS": "--scale 1"})
    assert "k.conf:2: the command line or KMSTRI_OPTIONS overrides scale" in result.stderr


def test_environment_may_depend_on_file(kmstri, tmp_path):
    (tmp_path / "k.conf").write_text("[item]\n[item]\n")
    assert "ignoring" not in kmstri("check", "k.conf",
                                    env={"KMSTRI_OPTIONS": "--item-duration 10"}).stderr


def test_examples_in_installed_file_are_valid(check, tmp_path):
    template = (ROOT / "systemd/kmstri.conf").read_text()
    assert check(template).stdout.split() == ["ok", "triangle"]
    (tmp_path / "photos").mkdir()
    for name in "logo.png", "photos/a.png":
        Image.new("RGB", (4, 4)).save(tmp_path / name)
    shutil.copy(ROOT / "shaders/examples/sunset.glsl", tmp_path)
    lines = [line[1:] for line in template.splitlines() if not line.startswith("# ")]
    assert check("\n".join(lines)).stdout.split()[::2] == ["ok", "ok"]
