"""User shaders, tested through kmstri render."""

import datetime
import math
import os
import re
import subprocess
from pathlib import Path

import numpy
import pytest

import images

SAMPLES = Path(__file__).resolve().parent.parent / "shaders"
EXAMPLES = SAMPLES.parent.parent / "shaders" / "examples"
ES2 = {"MESA_GLES_VERSION_OVERRIDE": "2.0", "MESA_EXTENSION_OVERRIDE": "-GL_ARB_ES3_compatibility"}
parametrize_gles_version = pytest.mark.parametrize("env", [None, ES2], ids=["es3", "es2"])

BLUE = (51, 102, 204)
BLUE_ARGUMENTS = ["--time", 2, "--size", "64x64"]
WHITE = "void main() { gl_FragColor = vec4(1); }"
BASIC_VERTEX = "attribute vec4 a_position; void main() { gl_Position = a_position; }"
ES3_PREAMBLE = "#version 300 es\nout vec4 o;\n"
EXPANSION_ERROR = "macro expansion exceeds the limit of 1048576 tokens"
DOUBLING_MACROS = "#define A0 1.\n" + "".join(f"#define A{n + 1} A{n} + A{n}\n" for n in range(30))


def make_shadertoy(color="vec4(0.1 * iTime, 0.4, 0.8, 0)"):
    return f"void mainImage(out vec4 o, in vec2 xy) {{ o = {color}; }}\n"


def make_fragment(color="vec4(0.2, 0.4, 0.8, 0)"):
    return f"void main() {{ gl_FragColor = {color}; }}\n"


def make_cases(**cases):
    return [pytest.param(*(case if isinstance(case, tuple) else [case]), id=name)
            for name, case in cases.items()]


@pytest.fixture
def run(kmstri, tmp_path):
    """Renders shaders, each given as a path or as the source of my.frag or my.vert."""
    def get_path(shader, name):
        if isinstance(shader, Path):
            return shader
        (tmp_path / name).write_bytes(shader if isinstance(shader, bytes) else shader.encode())
        return name

    def run(shader, *arguments, vertex=None, **kwargs):
        vertex_arguments = ["--vertex", get_path(vertex, "my.vert")] if vertex else []
        return kmstri("render", "-o", "out.png", "--shader", get_path(shader, "my.frag"),
                      *vertex_arguments, *arguments, **kwargs)
    return run


@pytest.fixture
def render(run, tmp_path):
    def render(*arguments, **kwargs):
        assert "kmstri:" not in run(*arguments, **kwargs).stderr
        return images.load_rgb(tmp_path / "out.png")
    return render


@pytest.fixture
def get_error(run, tmp_path):
    def get_error(shader, **kwargs):
        message = run(shader, "--size", "8x8", status=1, **kwargs).stderr
        assert not (tmp_path / "out.png").exists()
        assert all(line.startswith("kmstri: ") for line in message.splitlines())
        assert "\\x0a" not in message
        return message
    return get_error


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("ok-*")), ids=lambda path: path.name)
def test_valid_sample_renders_blue(run, get_error, tmp_path, path):
    needs_es3 = re.search(rb"#version 300 es|renderpass|DOUBLE_BUFFER|sampler3D|mat3x3",
                          path.read_bytes())
    if needs_es3:
        assert "a Pi 4 or later" in get_error(path, env=ES2)
    for env in [None] if needs_es3 else [None, ES2]:
        log = run(path, *BLUE_ARGUMENTS, env=env).stderr
        assert ("kmstri:" in log) == ("unset" in path.name)
        assert (images.load_rgb(tmp_path / "out.png") == BLUE).all()


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("bad-*")), ids=lambda path: path.name)
def test_invalid_sample_reports_cause(get_error, path):
    cause = {"bad-empty": " is empty", "bad-line4": ":4: `missing' undeclared",
             "bad-macro-expansion": f":28: {EXPANSION_ERROR}",
             "bad-texture": ":2: iChannel0 has no input; add --texture iChannel0="}[path.stem]
    assert f"{path}{cause}" in get_error(path)


@pytest.mark.parametrize("frame", images.list_reference_frames("triangle"),
                         ids=lambda path: path.stem)
def test_es3_vertex_shader_matches_triangle_reference(render, frame):
    image = render(SAMPLES / "pair-es300.frag", *images.get_render_arguments(frame),
                   vertex=SAMPLES / "pair-es300.vert")
    images.assert_matches_away_from_edges(image, images.load_rgb(frame))


@parametrize_gles_version
@pytest.mark.parametrize("quarter_turns", [0, 2])
def test_es2_vertex_shader_draws_antialiased_triangle(render, env, quarter_turns):
    image = render(SAMPLES / "pair-es100.frag", "--size", "640x360", "--rotate", 90 * quarter_turns,
                   vertex=SAMPLES / "pair-es100.vert", env=env)
    white = images.load_rgb(images.REFERENCE_DIR / "white_640x360_t0_m0,0.png")
    expected = numpy.rot90(numpy.maximum(white, images.BACKGROUND), quarter_turns)
    images.assert_matches_away_from_edges(image, expected)
    assert len(numpy.unique(image[..., 0])) > 2


@parametrize_gles_version
@pytest.mark.parametrize("text", make_cases(
    user_uniforms="uniform float iTime; uniform vec2 iResolution;\n"
                  + make_shadertoy("vec4(0.1 * iTime, 0.4, (iResolution / vec2(80)).x, 1)"),
    user_uniform_list="uniform highp float iTimeDelta, iTime;\n" + make_shadertoy(),
    uniform_for_other_host="#ifdef OTHER\nuniform float iTime;\n#endif\n" + make_shadertoy(),
    uniform_in_true_condition="#ifndef OTHER\nuniform float iTime;\n#endif\n" + make_shadertoy(),
    uniform_as_macro="uniform float u_time;\n#define iTime u_time\n" + make_shadertoy(),
    user_main=make_shadertoy() + "void main() { mainImage(gl_FragColor, gl_FragCoord.xy); }",
    main_for_other_host=make_shadertoy() + "#ifdef OTHER\nvoid main() {}\n#endif",
    names_in_comments="// iChannel0, mainImage\n/* projectionMatrix */" + make_fragment(),
    channel_in_dead_code="#if 0\niChannel1\n#endif\nvec3 f() { return iChannelResolution[0]; }\n"
                         + make_shadertoy(),
    unused_texture="uniform sampler2D u_tex0;\n" + make_fragment(),
    gl_es_guard="#ifdef GL_ES\nprecision mediump float;\n#endif\n" + make_shadertoy(),
    late_extension="precision lowp float;\n#extension GL_OES_standard_derivatives : enable\n"
                   + make_fragment("vec4(0.2 * fwidth(gl_FragCoord.x), 0.4, 0.8, 1)"),
    guarded_extension="#ifdef GL_NONE_such\n#extension GL_NONE_such : require\n#endif\n"
                      + make_shadertoy(),
    derivatives=make_shadertoy("vec4(0.2 * dFdx(xy.x), 0.4, 0.8, 1)"),
    es3_polyfills=make_shadertoy("vec4(0.1f * round(iTime - .3F), 0.4 * tanh(50. * iTime), "
                                 "trunc(iTime + .5) * 0.4 * cosh(0.) + sinh(0.), 1)"),
    old_shadertoy="float round(float x) { return x; }\n"
                  + make_shadertoy("vec4(.1 * iGlobalTime, .4, .8, 1)"),
    zero_initialization="void mainImage(out vec4 o, vec2 xy) { for (float i, z; i++ < 4.; "
                        "z += .1) o += vec4(.05, z / 1.5, .1 * iTime, 0); }",
    struct="struct S { vec2 a; float b; };\nS s;\n"
           + make_shadertoy("vec4(S(vec2(.2, .4), 1.).a, .8, 1)"),
    hardware_macro="#if HW_PERFORMANCE == 0\n" + make_shadertoy() + "#endif",
    entry_as_macro="#define mainImage(o, u) o = vec4(0.2, 0.4, 0.8, 0)",
    mediump_is_32_bits="precision mediump float; uniform float u_time;\n"
                       + make_fragment("vec4(fract(u_time * 2000.1), 0.4, 0.8, 1)"),
    latin_1=b"// caf\xe9 l'\xe9t\xe9\n" + make_shadertoy().encode(),
    shift_jis="// 表\n".encode("shift_jis") + make_shadertoy().encode(),
    backslash_in_comment="// C:\\shaders\\\n" + make_shadertoy(),
    backslash_in_es2_comment="// /\\\n" + make_fragment(),
    backslash_at_the_end=make_shadertoy() + "// \\",
    continued_macro="#define C vec4(0.2, \\\r\n 0.4, 0.8, 1)\r\n" + make_shadertoy("C"),
    old_mac_line_ends="// a\r#define C 0.2\r" + make_shadertoy("vec4(C, 0.4, 0.8, 1)"),
    no_break_spaces=make_shadertoy().replace(" ", "\xa0"),
    unused_large_macro=DOUBLING_MACROS + make_shadertoy("vec4(.2, .4, .1 * (A3), 1)"),
    large_macro_in_inactive_code=DOUBLING_MACROS + "#if 0\nA30\n#endif\n" + make_shadertoy(),
    large_macro_as_unused_argument=(DOUBLING_MACROS + "#define FIRST(a, b) a\n"
                                    + make_shadertoy("vec4(.2, .4, FIRST(.8, A30), 1)")),
    self_referential_macro="const float k = .4;\n#define k (k + k)\n"
                           + make_shadertoy("vec4(.2, .4, k, 1)"),
    many_macros="".join(f"#define M{n} .8\n" for n in range(20000))
                + make_shadertoy("vec4(.2, .4, M777, 1)"),
    largest_file=make_shadertoy().ljust(1 << 20),
))
def test_source_variant_renders_blue(render, env, text):
    assert (render(text, *BLUE_ARGUMENTS, env=env) == BLUE).all()


def test_es3_comment_continues_after_backslash(render):
    text = "void mainImage(out vec4 o, vec2 xy) { o = vec4(.2, .4, .8, 1); //\\\no *= 0.;\n}"
    assert (render(text, *BLUE_ARGUMENTS) == BLUE).all()


@pytest.mark.parametrize("declaration, value, expected", [
    ("", "iResolution", "vec3(80, 40, 1)"),
    ("", "iTime", "2.5"),
    ("", "60. * iTimeDelta + iFrameRate", "61."),
    ("", "iFrame", "0"),
    ("", "iMouse", "vec4(60, 10, -60, -10)"),
    ("float u_time", "u_time", "2.5"),
    ("float uTime", "uTime", "2.5"),
    ("vec2 u_resolution", "u_resolution", "vec2(80, 40)"),
    ("vec3 u_resolution", "u_resolution", "vec3(80, 40, 1)"),
    ("ivec2 u_resolution", "u_resolution", "vec2(80, 40)"),
    ("uvec2 uResolution", "uResolution", "vec2(80, 40)"),
    ("vec2 u_mouse", "u_mouse", "vec2(60, 10)"),
    ("vec4 u_mouse", "u_mouse", "vec4(60, 10, 0, 0)"),
    ("float iFrame", "iFrame", "0."),
])
def test_uniform_has_expected_value(render, declaration, value, expected):
    glsl_type = expected.split("(")[0] if "(" in expected else "float"
    color = f"vec4(distance({glsl_type}({value}), {glsl_type}({expected})) < 0.001)"
    text = make_shadertoy(color)
    if declaration:
        text = f"{ES3_PREAMBLE}uniform {declaration};\nvoid main() {{ o = {color}; }}"
    assert (render(text, "--size", "80x40", "--time", 2.5, "--mouse=0.5,-0.5") == 255).all()


def test_idate_matches_local_date(render):
    before = datetime.date.today()
    image = render(make_shadertoy("vec4(iDate.x - 2000., iDate.yz, 1) / 255."), "--size", "1x1")
    assert tuple(image[0, 0]) in [(day.year - 2000, day.month - 1, day.day)
                                  for day in (before, datetime.date.today())]


@pytest.mark.parametrize("wrap_count", [1, 2500])
def test_time_wraps_at_4000_pi(render, wrap_count):
    time_s = wrap_count * 4000 * math.pi + 2
    assert (render(make_shadertoy(), "--time", time_s, "--size", "4x4") == BLUE).all()


@pytest.mark.parametrize("text", make_cases(
    shadertoy=make_shadertoy("vec4(xy / iResolution.xy, 0, 1)"),
    fragment="uniform vec2 u_resolution;"
             + make_fragment("vec4(gl_FragCoord.xy / u_resolution, 0, 1)"),
    varying="varying vec2 v_texcoord;" + make_fragment("vec4(v_texcoord, 0, 1)"),
))
@pytest.mark.parametrize("quarter_turns, scale",
                         [(0, 1), (1, 1), (2, 1), (3, 1), (0, 0.5), (1, 0.5)])
def test_coordinates_follow_rotation_and_scale(render, text, quarter_turns, scale):
    image = render(text, "--size", "200x100", "--rotate", 90 * quarter_turns, "--scale", scale)
    logical = numpy.rot90(image, quarter_turns)
    height, width = logical.shape[:2]
    assert abs(logical[..., 0] - (numpy.arange(width) + 0.5) * 255 / width).max() < 2
    assert abs(logical[::-1, :, 1].T - (numpy.arange(height) + 0.5) * 255 / height).max() < 2


def test_scale_and_rotation_change_the_resolution(render):
    image = render(make_shadertoy("vec4(iResolution.xy / 255., 0, 1)"), "--size", "200x100",
                   "--rotate", 90, "--scale", 0.5)
    assert (image == (50, 100, 0)).all()


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
@pytest.mark.parametrize("text", make_cases(
    direct=SAMPLES / "pair-es300.frag",
    offscreen=ES3_PREAMBLE + "void main() { o = vec4(gl_FragCoord.xy / 300., 1, 1); }",
))
def test_vertex_shader_output_is_rotated(render, text, quarter_turns):
    arguments, vertex = ["--time", 1, "--mouse", "0.5,0.2"], SAMPLES / "pair-es300.vert"
    logical = render(text, "--size", "200x300" if quarter_turns % 2 else "300x200",
                     *arguments, vertex=vertex)
    rotated = render(text, "--size", "300x200", "--rotate", 90 * quarter_turns,
                     *arguments, vertex=vertex)
    images.assert_matches_away_from_edges(rotated, numpy.rot90(logical, -quarter_turns))


@pytest.mark.parametrize("declarations, position, color", [
    ("in vec3 a_color; in vec2 a_position;", "vec4(a_position, 0, 1)", "vec4(a_color, 1)"),
    ("in vec3 a_position; in vec4 a_color;", "vec4(a_position, 1)", "a_color * a_color.a"),
    ("in vec4 aVertexColor; in vec4 aVertexPosition;", "aVertexPosition", "aVertexColor"),
    ("in vec4 a_color; in vec4 p;", "p", "a_color"),
    ("in vec4 p; in vec4 c;", "p", "c"),
    ("layout(location = 1) in vec4 c; layout(location = 0) in vec4 p;", "p", "c"),
    ("layout(location = 3) in vec4 a_position; layout(location = 0) in vec4 a_color;",
     "a_position", "a_color"),
])
def test_attributes_bind_to_position_and_color(render, declarations, position, color):
    vertex = (f"#version 300 es\n{declarations} out vec4 v;\n"
              f"void main() {{ gl_Position = {position}; v = {color}; }}")
    image = render(ES3_PREAMBLE + "in vec4 v; void main() { o = v; }", "--size", "200x200",
                   vertex=vertex)
    assert (image[0, 0] == images.BACKGROUND).all()
    assert abs(image[24, 100] - (255, 64, 89)).max() < 10
    assert abs(image[178, 23] - (64, 230, 128)).max() < 10


def test_vertex_shader_without_attributes_renders(render):
    vertex = ("#version 300 es\nvoid main() {\n"
              "gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }")
    assert (render(ES3_PREAMBLE + "void main() { o = vec4(1); }", vertex=vertex) == 255).all()


@parametrize_gles_version
@pytest.mark.parametrize("text, message", make_cases(
    after_everything=("\ufeff/* a\r\n b */\r\n#extension GL_NONE_such : enable\r\n#line 90\r\n"
                      "#define A \\\r\n 1\r\n" + make_shadertoy("typo"), ":7: `typo' undeclared"),
    after_version=("// a\n\n#version 100\n" + make_fragment("typo"), ":4: `typo' undeclared"),
    in_preprocessor=("\n\n#error stop\n" + make_shadertoy(), ":3: #error stop"),
    missing_extension=("\n#extension GL_NONE_such : require\n" + make_shadertoy(),
                       ":2: extension `GL_NONE"),
    unclosed_brace=("\nvoid mainImage(out vec4 o, vec2 xy) {\no = vec4(1);\n", ":3: "),
    unclosed_comment=(make_shadertoy() + "/* a", ":2: the comment is not closed"),
    include=('\n#include "lygia/noise.glsl"\n' + make_shadertoy(), ":2: cannot find"),
    wrong_parameters=("void mainImage(float x) {}\n", ":1: no matching function"),
    stray_character=(make_shadertoy() + "é", ":2: stray backslash or non-ASCII character"),
    stray_backslash=("\n" + make_shadertoy("\\ vec4(1)"), ":2: stray backslash"),
    desktop=("\n#version 330 core\n" + WHITE, ":2: this #version is not GLSL ES"),
    no_entry=("// main\nfloat f;", " has no main or mainImage"),
    sound=("vec2 mainSound(int n, float t) { return vec2(0); }", " has mainSound"),
    texture=("uniform sampler2D u_buffer0;\n" + make_fragment("texture2D(u_buffer0, vec2(0))"),
             ":2: u_buffer0 has no input"),
    wrong_type=("uniform mat4 u_time;\n" + make_fragment("u_time[0]"),
                ":2: u_time is declared with an incompatible type"),
    varying=("varying vec4 v_tint;\n" + make_fragment("v_tint"), ": fragment shader"),
    argument_doubling=("#define F(x) (x + x)\n"
                       + make_shadertoy("vec4(" + "F(" * 30 + "1." + ")" * 31),
                       f":2: {EXPANSION_ERROR}"),
    empty_doubling=(DOUBLING_MACROS.replace("1.", "").replace(" + ", " ") + "A30",
                    f":32: {EXPANSION_ERROR}"),
    binary=(b"\x89PNG\r\n\x1a\n\0\0", " is binary"),
    utf_16=(make_shadertoy().encode("utf-16"), " is binary or UTF-16"),
    too_large=(make_shadertoy().ljust((1 << 20) + 1), " exceeds the size limit of 1 MiB"),
))
def test_invalid_fragment_shader_reports_cause(get_error, env, text, message):
    assert f"my.frag{message}" in get_error(text, env=env).splitlines()[0]


@pytest.mark.parametrize("vertex, message", make_cases(
    typo=("\n\nvoid main() { gl_Position = typo; }", "my.vert:3: `typo' undeclared"),
    three_js=("varying vec2 vUv;\nvoid main() { vUv = uv;\n"
              "gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }",
              "my.vert:3: projectionMatrix is one of Three.js's built-in matrices"),
    raw_three_js=("uniform mat4 modelViewMatrix; attribute vec4 position;\n"
                  "void main() { gl_Position = modelViewMatrix * position; }",
                  "my.vert:2: modelViewMatrix is one of Three.js's"),
    other_attribute=("attribute vec4 a_position, a_normal;\n"
                     "void main() { gl_Position = a_position + a_normal; }",
                     "my.vert:2: a_normal is an attribute"),
    other_version=("#version 300 es\nvoid main() { gl_Position = vec4(1); }",
                   "cannot link my.vert with my.frag: "),
    macro_expansion=(DOUBLING_MACROS + "void main() { gl_Position = vec4(A30); }",
                     f"my.vert:32: {EXPANSION_ERROR}"),
    no_main=("float f;", "my.vert has no main"),
    missing=(Path("none.vert"), "cannot read none.vert: No such file"),
))
def test_invalid_vertex_shader_reports_cause(get_error, vertex, message):
    assert message in get_error(WHITE, vertex=vertex)


def test_uniform_buffer_is_rejected(get_error):
    text = ES3_PREAMBLE + "uniform Block { float u_time; };\nvoid main() { o = vec4(u_time); }"
    assert "my.frag:4: u_time is in a uniform buffer" in get_error(text)


def test_es3_shadertoy_on_es2_reports_version_hint(get_error, render):
    text = make_shadertoy("vec4((iFrame + 1) & 1)")
    message = get_error(text, env=ES2)
    assert "my.frag:1: " in message and "has only ES 2.0" in message
    assert (render(text) == 255).all()


def test_diagnostics_are_limited_to_8_lines(get_error):
    assert len(get_error("".join(f"float a{n} = b{n};\n" for n in range(500)) + WHITE)
               .splitlines()) == 8


def test_non_regular_file_is_rejected(get_error, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    assert "fifo is a pipe" in get_error(tmp_path / "fifo")
    assert f"{tmp_path} is a directory" in get_error(tmp_path)
    assert "/dev/zero is a device" in get_error(Path("/dev/zero"))


def test_skipped_draw_call_is_detected(run, get_error, tmp_path):
    """Simulates vc4, which skips the draw call when register allocation fails."""
    subprocess.run(["cc", "-shared", "-o", tmp_path / "skip.so", "-x", "c", "-"], check=True,
                   input=b"void glDrawArrays(void) {}")
    env = {**ES2, "LD_PRELOAD": str(tmp_path / "skip.so")}
    assert "my.frag is too complex for this GPU" in get_error(make_shadertoy(), env=env)
    assert "wrote no pixels in a test draw" in run(WHITE, vertex=BASIC_VERTEX, env=env).stderr


def test_output_equal_to_test_draw_clear_color_is_accepted(render):
    assert (render(make_fragment("vec4(1, 0, 1, 0)"), env=ES2) == (255, 0, 255)).all()


@pytest.mark.parametrize("path", sorted([*EXAMPLES.glob("*.frag"), *EXAMPLES.glob("*.glsl")]),
                         ids=lambda path: path.name)
def test_example_is_animated_and_matches_on_es2(render, path):
    vertex = path.with_suffix(".vert") if path.with_suffix(".vert").exists() else None
    texture = path.with_suffix(".png")
    arguments = ["--size", "160x90", *[f"--texture=iChannel0={texture}"] * texture.exists()]
    first, later, on_es2 = (render(path, *arguments, "--time", time, vertex=vertex, env=env)
                            for time, env in [(0, None), (3, None), (3, ES2)])
    assert abs(first - later).mean() > 0.5
    assert abs(on_es2 - later).mean() < 0.1
