"""Mode and format selection and KMS and EGL failures, on vkms with an overridable EDID."""

import json
import re

import pytest

import images
from harness import Board, wait_until

EDID_OVERRIDE_PATH = "/sys/kernel/debug/dri/0/Virtual-1/edid_override"


@pytest.fixture(scope="module")
def booted_board():
    with Board("vkms", cmdline="log_buf_len=16M") as board:
        board.get_mode()
        yield board


@pytest.fixture
def connect_tv(board):
    """Returns a function that connects a TV that prefers 3840x2160 at 30 Hz."""
    def connect():
        board.run_shell(f"cat /usr/local/bin/tv-4k30.edid >{EDID_OVERRIDE_PATH}")
        board.set_connector_status("on")
    yield connect
    board.reset_state()
    board.run_shell(f"printf reset >{EDID_OVERRIDE_PATH}")
    board.set_connector_status("on")


def start_drawing(board, arguments="--mode 640x480", **options):
    process = board.start_kmstri(arguments, **options)
    wait_until(lambda: is_page_flipping(board) and
               board.command_succeeds(f"ls -l /proc/{process.pid}/fd | grep event"),
               "the first frames")
    return process


def is_page_flipping(board):
    """Returns True if the plane shows at least two of kmstri's framebuffers in 8 samples."""
    states = board.run_shell("for i in {1..8}; do cat /sys/kernel/debug/dri/0/state; sleep 0.02; "
                             "done")
    return len(set(re.findall(r"fb=(\d+)\s+allocated by = kmstri", states))) >= 2


def count_modesets(board, action):
    board.run_shell("dmesg -C; echo 0x10 >/sys/module/drm/parameters/debug")
    action()
    return int(board.run_shell("echo 0 >/sys/module/drm/parameters/debug; "
                               "dmesg | grep 'enabling .CRTC' | wc -l"))


def test_60_hz_mode_is_selected_over_preferred_30_hz(board, connect_tv):
    connect_tv()
    assert "using 1920x1080@60: the display prefers 3840x2160@30, " \
        "which is interlaced or below 50 Hz" in board.run_kmstri("-c 1")


def test_mode_above_gpu_limit_is_skipped_or_rejected(board, connect_tv):
    connect_tv()
    assert "using 1920x1080@60: the display prefers 3840x2160@30, which is larger than this GPU" \
        in board.run_kmstri("-c 1", faults="max-size-2048")
    log = board.run_kmstri("--mode 3840x2160", status=1, faults="max-size-2048")
    assert "--mode exceeds GL_MAX_RENDERBUFFER_SIZE (2048)" in log


def test_rejected_mode_falls_back_to_next(board):
    assert "using 800x600@60.32: the display prefers 1024x768@60, which the driver rejected" \
        in board.run_kmstri("-c 1", faults="reject-wide-modes")


def test_mode_option_selects_nearest_refresh_rate(board):
    system_info = json.loads(board.run_kmstri("info --mode 800x600@55 --json - 2>/dev/null"))
    assert system_info["choice"]["mode"] == "800x600@56.25"


def test_verbose_logs_modeset_properties(board):
    log = board.run_kmstri("-c 2 --mode 640x480 --verbose")
    for expected in (r"connector \d+: CRTC_ID = [1-9]", r"CRTC \d+: ACTIVE = 1$",
                     r"CRTC \d+: MODE_ID = [1-9]", r"plane \d+: FB_ID = [1-9]",
                     r"plane \d+: CRTC_W = 640$"):
        assert re.search(f"^kmstri: debug: modeset: {expected}", log, re.M)
    assert "debug:" not in board.run_kmstri("-c 2 --mode 640x480")


def test_unchanged_mode_needs_no_modeset(board):
    assert count_modesets(board, lambda: board.run_kmstri("-c 2")) == 0
    assert count_modesets(board, lambda: board.run_kmstri("-c 2 --mode 640x480")) > 0


def test_replaced_display_gets_new_mode_without_restart(board, connect_tv):
    process = start_drawing(board, "")
    assert board.get_mode() == "1024x768@60"
    connect_tv()
    wait_until(lambda: board.get_mode() == "1920x1080@60" and is_page_flipping(board),
               "the new mode")
    assert process.is_running()


def test_late_edid_is_read_without_a_uevent(board, connect_tv):
    start_drawing(board, "")
    board.run_shell(f"cat /usr/local/bin/tv-4k30.edid >{EDID_OVERRIDE_PATH}")
    wait_until(lambda: board.get_mode() == "1920x1080@60", "the new mode", timeout=30)
    info = board.run_kmstri("info")
    assert re.search(r"prefers 3840x2160@30, \d+x\d+ mm, TEST TV", info)
    assert re.search(r"1920x1080@60 +148.500 1920 2008 2052 2200 1080 1084 1089 1125", info)
    assert re.search(r"Primary plane \d+:\s+LINEAR:.* XR24", info)


def test_inherited_vrr_is_reset(board):
    board.run_shell("crtc=$(grep -om1 'crtc\\[[0-9]*' /sys/kernel/debug/dri/0/state | tr -dc 0-9); "
                    "modetest -M vkms -w $crtc:VRR_ENABLED:1")
    read_value = "modetest -M vkms -p | grep -A3 VRR_ENABLED | grep value:"
    assert board.run_shell(read_value) == "value: 1"
    start_drawing(board)
    assert board.run_shell(read_value) == "value: 0"


def test_unlisted_mode_error_names_modeline(board):
    assert "--modeline" in board.run_kmstri("--mode 123x45", status=1)


def test_kiosk_ignores_unavailable_mode(board):
    process = start_drawing(board, "--kiosk --mode 123x45")
    assert "ignoring --mode" in process.read_log()


def test_bad_link_is_retrained(board):
    process = start_drawing(board, faults="bad-link")
    board.run_shell("touch /tmp/home/fault")
    board.set_connector_status("on")
    process.wait_for_log("link retrained")
    wait_until(lambda: is_page_flipping(board), "page flips")


def test_transient_ebusy_is_retried(board):
    process = start_drawing(board, faults="transient-ebusy")
    board.run_shell("touch /tmp/home/fault; while [ -e /tmp/home/fault ]; do sleep 0.1; done")
    wait_until(lambda: is_page_flipping(board), "more frames")
    assert "setting the mode again" not in process.read_log()


def test_dropped_flip_event_times_out(board):
    process = start_drawing(board, faults="drop-flip-event")

    def drop_flip_event():
        board.run_shell("touch /tmp/home/fault")
        process.wait_for_log("page flip timed out after 1000 ms on Virtual-1 (CRTC ")
        wait_until(lambda: is_page_flipping(board), "more frames")
    assert count_modesets(board, drop_flip_event) == 1
    process.stop()


def test_permanent_ebusy_exits_1(board):
    assert "error: atomic commit failed on Virtual-1: Device or resource busy" \
        in board.run_kmstri("--mode 640x480", status=1, faults="permanent-ebusy")


def test_page_flips_stop_while_disconnected(board):
    process = start_drawing(board)
    board.set_connector_status("off")
    try:
        process.wait_for_log("waiting for a display")
        assert not is_page_flipping(board)
    finally:
        board.set_connector_status("on")
    wait_until(lambda: is_page_flipping(board), "page flips")


@pytest.mark.parametrize("object_type, name", [
    ("plane", "FB_ID"), ("plane", "SRC_W"), ("CRTC", "MODE_ID"), ("connector", "CRTC_ID")])
def test_missing_kms_property_reports_object_and_name(board, object_type, name):
    state = board.run_shell("cat /sys/kernel/debug/dri/0/state")
    object_id = re.search(rf"^{object_type.lower()}\[(\d+)\]", state, re.M)[1]
    log = board.run_kmstri("-c 2 --mode 640x480", status=1, faults=f"hide-property-{name}")
    assert f'commit failed on Virtual-1: {object_type} {object_id} has no property "{name}"' in log
    assert "No such file" not in log


def test_missing_optional_kms_property_is_accepted(board):
    assert "\n2 frames" in board.run_kmstri("-c 2 --mode 640x480",
                                            faults="hide-property-link-status")


@pytest.mark.parametrize("function, expected", [
    ("eglInitialize", "the GBM display: EGL_BAD_DISPLAY"),
    ("eglCreateContext", "a GLES context: EGL_BAD_ATTRIBUTE"),
    ("eglCreatePlatformWindowSurface", "a 640x480 XR24 surface: EGL_BAD_CONFIG"),
    ("eglMakeCurrent", "a 640x480 XR24 surface: EGL_BAD_SURFACE"),
    ("eglQuerySurface", "a 640x480 XR24 surface: EGL_BAD_SURFACE"),
    ("eglSwapBuffers", "a 640x480 XR24 surface: EGL_BAD_SURFACE"),
    ("eglCreateSync", "the frame's fence: EGL_BAD_PARAMETER"),
    ("eglClientWaitSync", "the frame's fence: EGL_BAD_PARAMETER"),
])
def test_egl_failure_reports_function_object_and_error(board, function, expected):
    log = board.run_kmstri("-c 2 --mode 640x480", status=1, faults=f"fail-{function}")
    assert f"error: {function} failed for {expected}" in log
    assert "Cannot allocate memory" not in log


def test_transient_egl_failure_is_reported_and_recovered(board):
    process = start_drawing(board, faults="fail-one-swap")
    board.run_shell("touch /tmp/home/fault")
    process.wait_for_log("eglSwapBuffers failed for a 640x480 XR24 surface: EGL_BAD_SURFACE")
    wait_until(lambda: is_page_flipping(board), "page flips")
    process.stop()


@pytest.mark.parametrize("fault, expected", [
    ("fail-eglCreatePbufferSurface", "eglCreatePbufferSurface failed .*64x48 .*: EGL_BAD_CONFIG"),
    ("fail-eglMakeCurrent", "eglMakeCurrent failed .*64x48 .*: EGL_BAD_SURFACE"),
    ("incomplete-fbo", "32x24 .*GL_FRAMEBUFFER_UNSUPPORTED"),
], ids=["pbuffer", "make_current", "fbo"])
def test_render_failure_reports_error_and_writes_no_image(board, fault, expected):
    board.run_shell("rm -f /tmp/home/out.png")
    log = board.run_kmstri("render --size 64x48 --scale 0.5 -o /tmp/home/out.png", status=1,
                           faults=fault)
    assert re.search(f"error: .*{expected}", log)
    assert "out.png" not in board.run_shell("ls /tmp/home")


@pytest.mark.parametrize("arguments", ["--mode 640x480", "bench --offscreen --size 640x480"])
def test_incomplete_fbo_fails_the_frame(board, arguments):
    log = board.run_kmstri(f"{arguments} -c 2 --scale 0.5", status=1, faults="incomplete-fbo")
    assert re.search("error: .*320x240 .*GL_FRAMEBUFFER_UNSUPPORTED", log)


def test_incomplete_fbo_skips_the_shader_test_draw(board):
    board.run_shell("echo 'void main() { gl_FragColor = vec4(1); }' >/tmp/home/white.frag")
    log = board.run_kmstri("render --shader /tmp/home/white.frag --size 8x8 -o /dev/null",
                           faults="incomplete-fbo", prefix="MESA_GLES_VERSION_OVERRIDE=2.0")
    assert re.search("warning: .*16x16 .*GL_FRAMEBUFFER_UNSUPPORTED", log)


def test_bench_reports_no_metrics_after_disconnect(board):
    process = start_drawing(board, "bench --duration 1000 --mode 640x480")
    board.set_connector_status("off")
    status = process.wait()
    board.set_connector_status("on")
    log = process.read_log()
    assert status == 1 and "changed during the run" in log and "fps" not in log


@pytest.mark.parametrize("faults, has_modifier", [
    ("none", False), ("gpu-modifiers", True), ("gpu-modifiers,kernel-rejects-modifiers", False)])
def test_modifiers_are_used_if_gbm_and_kms_support_them(board, faults, has_modifier):
    log = board.run_kmstri("-c 5 --mode 640x480", faults=faults)
    assert ("surface with 1 modifier, 0" in log) == has_modifier and "5 frames" in log


@pytest.mark.parametrize("fault", ["rgb565-only", "prefer-depth-16"])
def test_rgb565_is_used_where_required_or_preferred(board, fault):
    board.start_demo("--mode 640x480", faults=fault)
    assert "format=RG16" in board.run_shell("cat /sys/kernel/debug/dri/0/state")


def test_screenshot_is_tear_free_after_a_stalled_copy(board):
    # Each frame is one color that differs from its predecessors', so a torn copy has two or more.
    board.run_shell("echo 'uniform float u_time; void main() { gl_FragColor = "
                    "vec4(fract(u_time), fract(u_time / 16.0), 1, 1); }' >/tmp/home/flat.frag")
    start_drawing(board, "--mode 640x480 --shader /tmp/home/flat.frag")
    log = board.run_shell("LD_PRELOAD=/usr/local/bin/faults.so FAULTS=stall-capture "
                          "kmstri screenshot /mnt/stalled.png")
    assert "capture stalled" in log
    image = images.load_rgb(board.share / "stalled.png")
    assert image.shape == (480, 640, 3) and image[0, 0, 2] == 255
    assert (image == image[0, 0]).all()
