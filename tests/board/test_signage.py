"""The kiosk's configuration file, playlists and schedule, under systemd.

The board's clock counts instructions. `make soak` is the long form.
"""

import itertools
import os
import re

import numpy
import pytest
from PIL import Image

from harness import is_solid_color, wait_until
from kiosk import boot_kiosk, get_unit_property, wait_for_status

IS_FULL = os.environ.get("KMSTRI_SOAK") == "full"
EDIT_COUNT, CHANGE_COUNT = (100, 1000) if IS_FULL else (10, 40)
CRC_DIR = "/sys/kernel/debug/dri/0/crtc-0/crc"
TRACING_DIR = "/sys/kernel/tracing"
SMALL_MODE = "modeline = 1.5 160 168 176 192 120 122 124 130\n"  # 60 Hz, and quick to emulate
LOADING_MODE = "modeline = 5.2 320 328 336 352 240 242 244 246\n" if IS_FULL else SMALL_MODE
CONFIG_PATH = "/etc/kmstri/kmstri.conf"

SHELL_FUNCTIONS = """
mkfifo /tmp/never; exec 9<>/tmp/never
pause() { read -t $1 -u9; true; }
"""


@pytest.fixture(scope="module")
def board():
    with boot_kiosk(f"echo '{SMALL_MODE}verbose' >{CONFIG_PATH}", driver="vkms", use_icount=True,
                    cmdline="video=320x240@60 vkms.commit_deadline_us=1000") as board:
        board.run_shell(f"mount -t tracefs none {TRACING_DIR}; {SHELL_FUNCTIONS}")
        board.get_mode()
        wait_for_status(board, "triangle on Virtual-1 at 160x120")
        board.pid = get_unit_property(board, "MainPID")
        yield board
        print(board.run_shell("journalctl -u kmstri -n 60 --no-pager"))


@pytest.fixture(autouse=True)
def assert_same_process(board):
    yield
    assert get_unit_property(board, "MainPID") == board.pid


def save_config(board, text, mode=SMALL_MODE):
    (board.share / "k.conf").write_text(f"{mode}verbose\n{text}")
    board.run_shell(f"cp /mnt/k.conf /tmp/k.conf; cp /tmp/k.conf {CONFIG_PATH}")


def show_color(board, color):
    save_config(board, "scene = solid\nbackground = #%02x%02x%02x" % color)
    board.wait_for_image(is_solid_color(color))


def get_modeset_count(board):
    return board.run_shell("cat /sys/module/vkms/parameters/modeset_count")


def count_log_lines(board, text):
    return int(board.run_shell(f"journalctl -u kmstri -o cat --no-pager | grep -cF '{text}'; true"))


def measure_resources(board):
    """Returns the descriptor count and the private memory in kB."""
    return (int(board.run_shell(f"ls /proc/{board.pid}/fd | wc -l")),
            int(board.run_shell(f"awk '/RssAnon/ {{print $2}}' /proc/{board.pid}/status")))


def test_edits_cause_no_modeset_and_no_black_frame(board):
    show_color(board, (0, 0, 0))
    board.run_shell(f"echo auto >{CRC_DIR}/control")
    black_crc = board.run_shell(f"head -n1 {CRC_DIR}/data").split()[1]
    show_color(board, (255, 255, 255))
    modeset_count = get_modeset_count(board)
    edits = ["scene = solid\nbackground = #%06x", "background = #%06x\nscale = 0.5",
             "scene = solid\nbackground = #%06x\ntext = A\nglitch = 0", "background = #%06x\nhud"]
    for i in range(EDIT_COUNT):
        edit = "unknown = %d" if i % 5 == 4 else edits[i % 4]
        (board.share / f"edit{i:03}").write_text(SMALL_MODE + edit % (0x404040 + i))
    reload_count = count_log_lines(board, f"reloaded {CONFIG_PATH}")
    crcs = board.run_shell(f"""
        cp /mnt/edit* /tmp; cat {CRC_DIR}/data >/tmp/crcs &
        for edit in /tmp/edit*; do cp $edit {CONFIG_PATH}; pause 0.7; done
        kill $!; cut -d' ' -f2 /tmp/crcs""", timeout=3000).split()
    assert len(set(crcs)) > EDIT_COUNT and black_crc not in crcs
    assert get_modeset_count(board) == modeset_count
    assert count_log_lines(board, f"reloaded {CONFIG_PATH}") - reload_count == EDIT_COUNT * 4 / 5
    assert count_log_lines(board, f"{CONFIG_PATH}:2: unknown key") == EDIT_COUNT / 5


def test_invalid_file_changes_nothing_and_is_in_the_status(board):
    show_color(board, (10, 20, 30))
    save_config(board, "scene = rgb\nscale = 2")
    wait_for_status(board, "kmstri.conf:4: --scale accepts")
    assert is_solid_color((10, 20, 30))(board.get_screen_image())
    assert "kmstri.conf:4" in board.run_shell("kmstri check 2>&1", status=1)
    error_count = count_log_lines(board, "kmstri.conf:4")
    board.run_shell("systemctl reload kmstri")
    wait_until(lambda: count_log_lines(board, "kmstri.conf:4") > error_count, "a reload")


def test_broken_item_is_skipped_and_shown_once_complete(board):
    save_config(board, "directory = photos\nitem-duration = 2\nfit = stretch")
    wait_for_status(board, "photos is missing")
    Image.new("RGB", (64, 64), (0, 0, 200)).save(board.share / "1.png")
    Image.new("RGB", (64, 64), (0, 200, 0)).save(board.share / "2.png")
    board.run_shell("cd /etc/kmstri; mkdir photos; head -c 99 /mnt/2.png >photos/2.png; "
                    "cp /mnt/1.png photos; chmod -R a+rX .; cd")
    board.wait_for_image(is_solid_color((0, 0, 200)))
    wait_for_status(board, "photos/2.png")
    board.run_shell("cat /mnt/2.png >/etc/kmstri/photos/2.png; rm /etc/kmstri/photos/1.png")
    board.wait_for_image(is_solid_color((0, 200, 0)))


def create_slow_content(board):
    rows, columns = numpy.indices((4000, 6000), "uint16") // 16
    Image.fromarray((rows ^ columns).astype("uint8")).convert("RGB").save(board.share / "24mp.jpg")
    steps = "".join(f"p = sin(p.yx * {i}.5 + p.x);" for i in range(120))
    (board.share / "slow.frag").write_text(
        "uniform float u_time; void main() { vec2 p = gl_FragCoord.xy + u_time;"
        f"{steps} gl_FragColor = vec4(p, 1, 1); }}")
    board.run_shell("install -m644 /mnt/24mp.jpg /mnt/slow.frag /etc/kmstri")


def test_loading_never_stops_presentation(board):
    create_slow_content(board)
    # Reading from the host skips time, so this loads the fonts first.
    save_config(board, "text = 日本\nscene = solid\nglitch = 0")
    wait_for_status(board, "solid on")
    for item, name in [("image = 24mp.jpg", "24mp.jpg"), ("text = 営業\nglitch = 0", "text"),
                       ("shader = slow.frag\nscale = 0.15", "slow.frag")]:
        save_config(board, "", LOADING_MODE)
        wait_for_status(board, "triangle on")
        (board.share / "k.conf").write_text(f"{LOADING_MODE}verbose\n{item}")
        log = board.run_shell(f"""
            cp /mnt/k.conf /tmp; cd {TRACING_DIR}; pause 1
            exec 8< <(journalctl -u kmstri -o cat -f -n0); pause 1
            echo >trace; echo 1 >events/drm/drm_vblank_event_delivered/enable
            echo "$(</tmp/k.conf)" >{CONFIG_PATH}
            while read -r -u8 line && [[ $line != *" loaded "*{name} ]]; do :; done; pause 0.7
            echo 0 >events/drm/drm_vblank_event_delivered/enable; kill $!; cat trace; cd""",
                              timeout=900)
        sequences = [int(number) for number in re.findall(r"seq=(\d+)", log)]
        gaps = [b - a for a, b in itertools.pairwise(sequences)]
        print(f"{name}: {len(gaps)} frames, longest gap {max(gaps)} periods")
        assert len(gaps) > 20 and max(gaps) <= 3


def test_resources_do_not_grow_with_items_or_changes(board):
    Image.new("RGB", (64, 64), (0, 0, 200)).save(board.share / "a.png")
    board.run_shell("""cd /etc/kmstri; mkdir 10 1000; install -m644 /mnt/a.png .
        python3 -c "import os
for n in 10, 1000: [os.link('a.png', f'{n}/{i}.png') for i in range(n)]"; chmod a+rx 10*; cd""")

    def run_changes(directory, change_count):
        initial_count = count_log_lines(board, "debug: loaded")
        save_config(board, f"directory = {directory}\nitem-duration = 0.1")
        wait_until(lambda: board.run_shell("pause 1") or
                   count_log_lines(board, "debug: loaded") - initial_count >= change_count,
                   f"{change_count} item changes", timeout=3000)
        save_config(board, f"directory = {directory}\nitem-duration = 999")
        board.run_shell("pause 1")
        return measure_resources(board)

    small, large = run_changes(10, 20), run_changes(1000, CHANGE_COUNT)
    print(f"descriptors and kB: {small} with 10 items, {large} with 1000")
    assert large[0] == small[0] and large[1] - small[1] < 1024


def test_displays_are_off_between_the_times(board):
    board.run_shell("date -s '2027-03-01 12:00'")
    save_config(board, "off = 22:00-07:00")
    wait_for_status(board, "triangle on")
    board.run_shell("date -s '2027-03-01 21:59:58'")
    wait_for_status(board, "Off until 07:00")
    assert board.get_mode() == ""
    flip_count = board.run_shell("cat /sys/module/vkms/parameters/flip_count")
    board.set_connector_status("off")
    board.set_connector_status("detect")
    board.run_shell("date -s '2027-03-01 23:59:50'; pause 25")  # more than two watchdog periods
    assert board.get_mode() == ""
    assert board.run_shell("cat /sys/module/vkms/parameters/flip_count") == flip_count
    board.run_shell("date -s '2027-03-02 06:59:58'")
    wait_for_status(board, "triangle on")
    assert board.get_mode().startswith("160x120")
    board.run_shell("date -s '2027-03-01 03:00'")  # as at the first network synchronization
    wait_for_status(board, "Off until 07:00")
    show_color(board, (1, 2, 3))


def test_mode_change_is_applied(board):
    save_config(board, "scene = rgb", mode="mode = 640x480\n")
    wait_for_status(board, "rgb on Virtual-1 at 640x480")
