"""Selecting a scene by key, and reloading the user's shader."""

import json

import numpy
import pytest
from PIL import Image

import images
from crossfade import assert_crossfade_blends_items
from harness import Board, is_console, is_solid_color, is_triangle, wait_until

SHADER = "/tmp/home/live/mine.frag"


@pytest.fixture(scope="module")
def booted_board():
    with Board("bochs") as board:
        yield board


def format_shader(red):
    return f"'void main() {{ gl_FragColor = vec4({red}.0 / 255.0, 0.0, 0.0, 1.0); }}'"


def test_keys_select_scene_and_static_scene_is_idle(board, kmstri, tmp_path):
    def wait_for_static_scene(name):
        kmstri("render", "--scene", name, "--size", "640x480", "-o", "static.png")
        expected = images.load_rgb(tmp_path / "static.png")
        board.wait_for_image(lambda image: (abs(image - expected) > 2).mean() < 0.001)

    process = board.start_demo()
    board.press_keys("3")
    wait_for_static_scene("white")
    process.wait_until_idle()
    board.press_keys("spc")
    wait_for_static_scene("rgb")
    board.press_keys("5")
    wait_for_static_scene("pink")
    board.press_keys("2")
    board.wait_for_image(lambda image: 0.01 < (image[..., 2] > 200).mean() < 0.3 and
                         (image[0, 0] == images.BACKGROUND).all())
    board.press_keys("1")
    board.wait_for_pointer(0, 0)
    process.stop()


def test_crossfade_blends_items(board):
    assert_crossfade_blends_items(board)


def test_space_steps_through_playlist_of_idle_images(board):
    colors = (200, 0, 0), (0, 200, 0)
    for index, color in enumerate(colors):
        Image.new("RGB", (4, 3), color).save(board.share / f"{index}.png")
    board.run_shell("install -Dm644 /mnt/[01].png -t /tmp/home/photos")
    process = board.start_kmstri("/tmp/home/photos --item-duration 999")
    for color in *colors, colors[0]:
        board.wait_for_image(is_solid_color(color))
        board.press_keys("spc")
    board.wait_for_image(is_solid_color(colors[1]))
    process.wait_until_idle()


def test_playlist_advances_past_an_item_that_is_saved_regularly(board):
    board.run_shell(f"cd /tmp/home; echo {format_shader(10)} >a.frag; "
                    f"echo {format_shader(20)} >b.frag; cd /mnt")
    process = board.start_kmstri("/tmp/home/a.frag /tmp/home/b.frag --item-duration 3 --verbose")
    process.wait_for_log("loaded /tmp/home/a.frag")

    def save_and_check():
        board.run_shell("touch /tmp/home/a.frag; sleep 0.7")
        return "b.frag" in process.read_log().partition("reloaded /tmp/home/a.frag")[2]
    wait_until(save_and_check, "the second item after a reload of the first")
    process.stop()


def test_item_is_shown_when_its_file_follows_the_configuration(board):
    board.run_shell(f"mkdir /tmp/home/sign; cd /tmp/home; echo {format_shader(10)} >sign/a.frag; "
                    "echo 'directory = sign' >k.conf; cd /mnt")
    process = board.start_kmstri("--config /tmp/home/k.conf")
    board.wait_for_image(is_solid_color((10, 0, 0)))
    board.run_shell("rm /tmp/home/sign/a.frag")
    process.wait_for_log("sign is missing or has no shader or image")
    board.run_shell("echo 'shader = late.frag' >/tmp/home/k.conf")
    process.wait_for_log("cannot read /tmp/home/late.frag")
    assert is_solid_color((10, 0, 0))(board.get_screen_image())
    board.run_shell(f"echo {format_shader(20)} >/tmp/home/late.frag")
    wait_until(lambda: is_solid_color((20, 0, 0))(board.get_screen_image()), "the new shader",
               timeout=25)  # before the item timer would retry


def test_hud_toggle_leaves_no_stale_pixels(board):
    board.start_demo()
    board.press_keys("h")
    board.wait_for_image(lambda image: (image[:70, :180] == (90, 225, 130)).all(2).any())
    board.press_keys("h")
    board.wait_for_image(lambda image: (image[:70, :120] == images.BACKGROUND).all())
    for _ in range(5):
        assert (board.get_screen_image()[:40, :60] == images.BACKGROUND).all()


def test_count_redraws_static_scene(board):
    assert "\n12 frames, " in board.run_kmstri("--scene white -c 12")
    assert board.run_kmstri("--scene white --duration 0.5").endswith("\n1 frame")


def test_every_save_method_reloads_repeatedly(board):
    board.run_shell(f"mkdir -p /tmp/home/live; echo {format_shader(1)} >{SHADER}")
    process = board.start_kmstri(f"--shader {SHADER}")
    board.wait_for_image(is_solid_color((1, 0, 0)))
    save_commands = [
        "echo $text >$file",
        "echo $text >$file.new; mv $file.new $file",
        "mv $file $file~; sleep 0.2; echo $text >$file",
        ": >$file; sleep 0.2; echo $text >>$file",
        "rm -r /tmp/home/live; mkdir /tmp/home/live; echo $text >$file",
        "echo $text >/tmp/home/target; ln -sf /tmp/home/target $file",
        "echo $text >/tmp/home/target",
    ]
    for index, save_command in enumerate(save_commands * 3):
        red = 10 * (index + 1)
        board.run_shell(f'set -f; file={SHADER} text={format_shader(red)}; {save_command}; set +f')
        board.wait_for_image(is_solid_color((red, 0, 0)))
        if index % 4 == 0:
            board.run_shell(f"printf '\\n\\nvoid main() {{ typo{index}; }}' >{SHADER}")
            process.wait_for_log(f"mine.frag:3: `typo{index}' undeclared")
            assert is_solid_color((red, 0, 0))(board.get_screen_image())
    process.stop()


def test_last_good_shader_survives_a_vt_switch(board):
    board.run_shell(f"mkdir -p /tmp/home/live; echo {format_shader(99)} >{SHADER}; "
                    r"printf '\033[44m\033[2J' >/dev/tty2")
    process = board.start_kmstri(f"--shader {SHADER}")
    board.wait_for_image(is_solid_color((99, 0, 0)))
    board.run_shell(f"echo 'void main() {{ typo; }}' >{SHADER}")
    process.wait_for_log("`typo' undeclared")
    board.run_shell("busybox chvt 2")
    board.wait_for_image(is_console)
    board.run_shell("busybox chvt 1")
    board.wait_for_image(is_solid_color((99, 0, 0)))


def test_kiosk_watches_shader_missing_at_start(board):
    assert "cannot read" in board.run_kmstri("--shader /tmp/home/later/a.frag", status=1)
    board.start_kmstri("--kiosk --shader /tmp/home/later/a.frag")
    board.wait_for_image(is_triangle)
    board.run_shell("mkdir /tmp/home/later; sleep 0.3; "
                    f"echo {format_shader(77)} >/tmp/home/later/a.frag")
    board.wait_for_image(is_solid_color((77, 0, 0)))


def test_gl_fragcoord_rotates_with_output(board):
    board.run_shell("echo 'uniform vec2 u_resolution; void main() { gl_FragColor = "
                    "vec4(gl_FragCoord.xy / u_resolution, 1.0, 0.0); }' >/tmp/home/ramp.frag")
    board.start_kmstri("--shader /tmp/home/ramp.frag --rotate 90 --scale 0.5")
    logical_image = numpy.rot90(board.wait_for_image(lambda image: (image[..., 2] == 255).all()))
    assert logical_image[0, 0, 1] > 250 > 5 > logical_image[0, 0, 0]
    assert logical_image[-1, -1, 0] > 250


def test_slow_shader_warns_and_sigterm_exits(board):
    write_shader = ("echo 'uniform float u_time; void main() { float x = u_time + gl_FragCoord.x; "
                    "for (int i = 0; i < %d; i++) x = sin(x) + 0.5; gl_FragColor = vec4(x); }' "
                    ">/tmp/home/slow.frag")
    board.run_shell(write_shader % 5)
    process = board.start_kmstri("--shader /tmp/home/slow.frag")
    process.wait_for_log("try --scale")
    board.run_shell(write_shader % 60000)  # about an hour per frame
    process.wait_for_log("reloaded")
    process.stop()
    board.wait_for_image(is_console)


def test_saving_an_include_reloads_and_prints_the_render_time(board):
    board.run_shell(f"mkdir -p /tmp/home/live; echo {format_shader(10)} >/tmp/home/live/b.glsl; "
                    f"echo '#include \"b.glsl\"' >{SHADER}")
    process = board.start_kmstri(SHADER)
    board.wait_for_image(is_solid_color((10, 0, 0)))
    board.run_shell(f"echo {format_shader(20)} >/tmp/home/live/b.glsl")
    board.wait_for_image(is_solid_color((20, 0, 0)))
    process.wait_for_log("render time: ")


def test_keyboard_texture_gets_the_keys(board):
    code = ("void mainImage(out vec4 o, vec2 xy) { o = vec4(texelFetch(iChannel0, ivec2(32, 0), 0)"
            ".r, texelFetch(iChannel0, ivec2(32, 2), 0).r, 1, 1); }")
    (board.share / "keys.json").write_text(json.dumps({"renderpass": [
        {"type": "image", "code": code, "inputs": [{"ctype": "keyboard", "channel": 0}]}]}))
    board.run_shell("cp /mnt/keys.json /tmp")
    board.start_kmstri("/tmp/keys.json")
    board.wait_for_image(is_solid_color((0, 0, 255)))
    board.send_key_events("spc")
    board.wait_for_image(is_solid_color((255, 255, 255)))
    board.send_key_events("spc", down=False)
    board.wait_for_image(is_solid_color((0, 255, 255)))
