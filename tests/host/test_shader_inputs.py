"""Textures, uniforms, includes, buffers, Shadertoy exports and sequences, through kmstri render."""

import json
import struct

import numpy
import pytest
from PIL import Image

import images
from paths import ROOT

ES2 = {"MESA_GLES_VERSION_OVERRIDE": "2.0", "MESA_EXTENSION_OVERRIDE": "-GL_ARB_ES3_compatibility"}
LIKE_V3D = {"MESA_EXTENSION_OVERRIDE": "-GL_OES_texture_float_linear"}
BLUE = (51, 102, 204)
NOISE = numpy.random.default_rng(1).integers(0, 256, (12, 16, 3), numpy.uint8)
COPY = "texture(iChannel0, xy / iResolution.xy)"


def format_code(color, prefix=""):
    return f"{prefix}\nvoid mainImage(out vec4 o, vec2 xy) {{ o = {color}; }}\n"


def create_input(kind, channel=0, identifier=0, path="", **sampler):
    return {"ctype": kind, "channel": channel, "id": identifier, "src": f"/media/a/{path}",
            "sampler": {"filter": "linear", "wrap": "clamp", "vflip": "true", **sampler}}


def create_pass(kind, code, *inputs, identifier=37):
    return {"type": kind, "code": code, "inputs": inputs, "outputs": [{"id": identifier}]}


def format_export(*passes):
    return json.dumps({"Shader": {"renderpass": passes}})


@pytest.fixture
def run(kmstri, tmp_path):
    def run(text, *arguments, size="16x12", **options):
        (tmp_path / "s").write_text(text)
        return kmstri("render", "./s", "-o", "out.png", "--size", size, *arguments, **options)
    return run


@pytest.fixture
def render(run, tmp_path):
    def render(*arguments, **options):
        run(*arguments, **options)
        return images.load_rgb(tmp_path / "out.png")
    return render


@pytest.mark.parametrize("env", [None, ES2])
def test_texture_has_its_top_row_at_v_1(render, tmp_path, env):
    Image.fromarray(NOISE).save(tmp_path / "t.png")
    assert (render(format_code(COPY), "--texture", "iChannel0=t.png", env=env) == NOISE).all()


def test_texture_sizes_are_supplied(render, tmp_path):
    Image.fromarray(NOISE).save(tmp_path / "t.jpg")
    text = format_code("vec4(u_tex0Resolution, iChannelResolution[1].x + iCh1.size.y, 1) / 255.",
                       "uniform vec2 u_tex0Resolution;")
    image = render(text, "--texture", "u_tex0=t.jpg", "--texture", "iChannel1=t.jpg")
    assert (image == (16, 12, 28)).all()


def test_cube_map_column_and_volume(render, tmp_path):
    column = numpy.arange(0, 240, 40, numpy.uint8).repeat(4).reshape(12, 2)
    Image.fromarray(column).save(tmp_path / "c.png")
    (tmp_path / "v.bin").write_bytes(struct.pack("<4s3I2BH2B", b"BIN", 1, 1, 2, 1, 0, 0, 16, 32))
    text = format_code("vec4(texture(c, vec3(0, -1, 0)).r, texture(v, vec3(.75)).rg, 1)",
                       "uniform samplerCube c; uniform sampler3D v;")
    assert (render(text, "--texture", "c=c.png", "--texture", "v=v.bin") == (120, 32, 0)).all()


def test_uniforms_are_set_by_type_and_unset_ones_are_named(run, tmp_path):
    text = format_code("vec4(m[1][0] + z, a[1] * float(b), float(n) * iTime, 1)",
                       "uniform mat2 m; uniform float a[3], z; uniform bool b; uniform int n;")
    values = "m=0,0,.2,0", "a=0,.4,9", "b=1", "n=2", "iTime=.4", "typo=1"
    log = run(text, *(f"--uniform={value}" for value in values)).stderr
    assert (images.load_rgb(tmp_path / "out.png") == BLUE).all()
    assert "z is not set, so it is zero" in log and "ignoring --uniform typo" in log
    assert "has 1 values, but its type takes 4" in run(text, "--uniform=m=1", status=1).stderr
    assert "NAME=NUMBER" in run(text, "--uniform=m=x", status=2).stderr


def test_includes_are_searched_and_errors_name_their_file(run, render, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/a é.glsl").write_text('#include "b.glsl"\n#if 0\n#include "none"\n#endif')
    (tmp_path / "lib/b.glsl").write_text('#include "../s"\nconst vec4 c = vec4(.2, .4, .8, 1);')
    text = format_code("c", '#pragma include "a é.glsl"')
    assert './s:1: cannot find "a é.glsl"' in run(text, status=1).stderr
    assert (render(text, "-I", "lib") == BLUE).all()
    (tmp_path / "lib/b.glsl").write_text("\n\nvec4 c = typo;")
    assert "lib/b.glsl:3: `typo' undeclared" in run(text, "-I", "lib", status=1).stderr


def test_include_depth_is_limited(run, tmp_path):
    for depth in range(40):
        (tmp_path / str(depth)).write_text(f'#include "{depth + 1}"')
    assert "depth limit of 32" in run('#include "0"', status=1).stderr


def test_output_cannot_overwrite_a_texture(run, tmp_path):
    Image.fromarray(NOISE).save(tmp_path / "out.png")
    assert "overwrite" in run(format_code(COPY), "--texture=iChannel0=out.png", status=2).stderr


@pytest.mark.parametrize("wrap", [
    lambda shader: shader, lambda shader: [shader], lambda shader: {"shaders": [shader, {}]}])
def test_site_format_in_each_wrapping(render, wrap):
    text = (ROOT / "tests/shaders/ok-multipass-api.json").read_text()
    for api, site in ("ctype", "type"), ("src", "filepath"):
        text = text.replace(f'"{api}"', f'"{site}"')
    text = text.replace(": 257", ': "4dXGR8"').replace(": 258", ': "XsXGR8"')
    export = "\ufeff" + json.dumps(wrap(json.loads(text)["Shader"]))
    assert (render(export, "--time", 2) == BLUE).all()


@pytest.mark.parametrize("channel, message", [
    (create_input("video"), "is a video input"), (create_input("mic"), "is a mic input"),
    (create_input("texture", path="8de3a392.jpg"), "needs Shadertoy's file 8de3a392.jpg"),
    (create_input("cubemap", path="previz/cubemap00.png"), "reads Cube A")])
def test_unavailable_input_is_rejected_only_if_it_is_read(run, channel, message):
    def format_shader(color):
        return format_export(create_pass("image", format_code(color), channel),
                             create_pass("sound", "anything"))
    color = "vec4(textureSize(iChannel0, 0).x)"
    assert f"./s (Image):2: iChannel0 {message}" in run(format_shader(color), status=1).stderr
    assert "skipping the Sound pass" in run(format_shader("vec4(1)")).stderr


def test_media_directory_and_vflip(render, tmp_path):
    Image.fromarray(NOISE).save(tmp_path / "8de3a392.png")
    channel = create_input("texture", path="8de3a392.png", vflip="false")
    export = format_export(create_pass("image", format_code(COPY), channel))
    assert (render(export, "--media-dir", ".") == NOISE[::-1]).all()


@pytest.mark.parametrize("text, message", [
    ("{", "invalid JSON"), ("[1]", "has no Image pass"), ('{"Error": "gone"}', "API: gone"),
    (format_export(*[{}] * 9), "limit of 8 passes"),
    (format_export(create_pass("common", "\n\nint a = b;"), create_pass("image", format_code("o"))),
     "./s (Common):3: `b' undeclared")])
def test_invalid_export_reports_cause(run, text, message):
    assert message in run(text, status=1).stderr


def render_stock(render, prefix, size, color=COPY):
    channel = create_input("texture", path=f"{prefix}.png", filter="nearest")
    return render(format_export(create_pass("image", format_code(color), channel)),
                  size=f"{size}x{size}")


def test_generated_textures_keep_their_properties(render):
    noise = render_stock(render, "f735bee5", 256)
    assert (noise[..., 1] == numpy.roll(noise[..., 0], (17, 37), (0, 1))).all()
    assert abs(noise.mean() - 127.5) < 2 and abs(noise.std() - 73.9) < 2
    bayer = render_stock(render, "85a6d686", 8)
    assert len(set(bayer[..., 0].flat)) == 64 and not bayer[..., 1:].any()
    blue = render_stock(render, "cb49c003", 1024)[..., 0]
    assert len(set(numpy.bincount(blue.flat))) == 1
    # White noise would give 73.9 / 8.
    assert blue.reshape(128, 8, 128, 8).mean(axis=(1, 3)).std() < 4


@pytest.mark.parametrize("sampler, read", [
    ({"filter": "linear", "wrap": "repeat"}, "texture(s, xy / 11.3 - .2)"),
    ({"filter": "linear"}, "texture(s, xy / 11.3 - .2)"),
    ({"filter": "nearest"}, "texture(s, xy / 11.3) + texelFetch(s, ivec2(1), 0)"),
    ({"filter": "mipmap"}, "textureLod(s, xy / 16., xy.x / 4.)")])
def test_emulated_float_filter_matches_the_drivers(render, sampler, read):
    export = format_export(
        create_pass("image", format_code("f(iChannel0, xy) / 1e3", "vec4 f(highp sampler2D s, "
                                         f"vec2 xy) {{ return {read}; }}"),
                    create_input("buffer", identifier=257, **sampler)),
        create_pass("buffer", format_code("500. * fract(xy.xyxy * xy.yxxy * .37)"), identifier=257))
    expected = render(export, size="16x16")
    assert expected.std() > 3
    assert abs(render(export, size="16x16", env=LIKE_V3D) - expected).max() <= 2


def test_buffers_name_what_an_es2_gpu_lacks(run):
    text = (ROOT / "tests/shaders/ok-double-buffer.frag").read_text()
    assert "needs a 32-bit float buffer" in run(text, env=ES2, status=1).stderr


@pytest.mark.parametrize("env", [None, LIKE_V3D])
def test_glslviewer_buffer_has_the_size_in_its_comment(render, env):
    text = """// uniform sampler2D u_buffer0; // 4x4
        uniform sampler2D u_buffer0; // 51x102
        // uniform sampler2D u_buffer0; // 8x8
        uniform vec2 u_resolution;
        void main() {
        #if defined(BUFFER_0)
            gl_FragColor = vec4(u_resolution, 204, 0);
        #else
            gl_FragColor = texture2D(u_buffer0, vec2(0.3)) / 255.;
        #endif
        }"""
    assert (render(text, env=env) == BLUE).all()


COUNTER = """uniform float time; uniform sampler2D any_name; varying vec2 surfacePosition;
    void main() { gl_FragColor = vec4(texture2D(any_name, vec2(0)).r + 1. / 255., time / 25.5,
                                      step(0., surfacePosition.x), 1); }"""


@pytest.mark.parametrize("env", [None, ES2])
def test_feedback_is_drawn_from_time_0_at_fps(render, env):
    image = render(COUNTER, "--time", 2, "--fps", 10, "--rotate", 180, env=env)
    assert (image[:, :8] == (21, 20, 255)).all() and (image[:, 8:] == (21, 20, 0)).all()


def test_sequence_is_numbered_or_streamed(kmstri, tmp_path):
    (tmp_path / "s.frag").write_text(COUNTER)
    arguments = ["render", "s.frag", "--size", "2x2", "--time", 1, "--fps", 10, "--duration", 0.3]
    kmstri(*arguments, "-o", "%s-%03d.png")
    paths = sorted(tmp_path.glob("*.png"))
    assert [(path.name, *images.load_rgb(path)[0, 0, :2]) for path in paths] == [
        (f"%s-00{index}.png", 11 + index, 10 + index) for index in range(3)]
    assert kmstri(*arguments, "-o", "-").stdout.count("IEND") == 3
    assert "frame number" in kmstri(*arguments, "-o", "a.png", status=2).stderr


def test_date_advances_with_a_sequence(kmstri, tmp_path):
    (tmp_path / "a.glsl").write_text(format_code("vec4(mod(floor(iDate.w), 4.0) / 255.0)"))
    kmstri("render", "a.glsl", "--size=1x1", "--fps=0.5", "--duration=4", "-o", "%d.png")
    first, second = (images.load_rgb(tmp_path / f"{index}.png")[0, 0, 0] for index in (0, 1))
    assert (second - first) % 4 == 2


def test_last_value_of_a_uniform_is_used(render):
    text = format_code("vec4(k)", "uniform float k;")
    assert (render(text, "--uniform=k=1", "--uniform=k=0.2") == 51).all()


def test_packed_is_an_identifier(render):
    assert (render(format_code("vec4(packed)", "float packed = 0.2;")) == 51).all()


def test_sampler_array_is_rejected(run, tmp_path):
    Image.fromarray(NOISE).save(tmp_path / "t.png")
    text = format_code("texture(t[1], xy)", "uniform sampler2D t[2];")
    assert "t is an array of samplers" in run(text, "--texture", "t=t.png", status=1).stderr
