"""kmstri compare. The files in tests/reports were saved by real runs, and are never edited."""

import json
import pathlib
import re
import subprocess

import pytest

from paths import ROOT

REPORTS = ROOT / "tests/reports"
PACED = REPORTS / "format1_paced.json"


@pytest.fixture
def compare_with(kmstri, tmp_path):
    """Compares the paced report with a file that contains `content`."""
    def run(content, **kwargs):
        (tmp_path / "other.json").write_bytes(content)
        return kmstri("compare", PACED, "other.json", **kwargs)
    return run


def encode_report(**fields):
    return json.dumps({**json.loads(PACED.read_text()), **fields}).encode()


def get_row_cells(text, label):
    return re.search(rf"^{re.escape(label)} +(.*)", text, re.MULTILINE)[1].split()


@pytest.mark.parametrize("path", sorted(REPORTS.glob("*.json")), ids=lambda path: path.stem)
def test_released_report_loads(kmstri, path):
    saved = json.loads(path.read_text())
    text = kmstri("compare", path, path).stdout
    assert get_row_cells(text, "Drawn, fps") == [f"{saved['drawn_fps']:.2f}"] * 2 + ["1.00x"]
    assert get_row_cells(text, "Frame time max, ms")[0] == f"{saved['frame_time_ms']['max']:.3f}"
    assert saved["verdict"] in text and "The conditions are the same" in text


def test_new_report_loads(kmstri):
    kmstri("bench", "--offscreen", "--size", "64x64", "--count", "10", "--json", "new.json")
    assert get_row_cells(kmstri("compare", "new.json", PACED).stdout, "Frames")[0] == "10"


def test_ratios_use_first_report_and_skip_unmeasured_metrics(kmstri):
    text = kmstri("compare", PACED, REPORTS / "format1_offscreen.json",
                  REPORTS / "format1_uncapped.json").stdout
    assert get_row_cells(text, "Drawn, fps") == ["58.34", "3808.19", "65.28x", "340.26", "5.83x"]
    assert get_row_cells(text, "Presented, fps") == ["58.34", "-", "59.94", "1.03x"]
    assert get_row_cells(text, "Missed vblanks") == ["16", "-", "0"]
    assert "Input to flip" not in text


def test_only_differing_conditions_are_listed(compare_with):
    options = {**json.loads(PACED.read_text())["options"], "scale": 0.5}
    text = compare_with(encode_report(governor="performance", options=options, date="2030")).stdout
    assert text.split("The conditions differ:")[1].split() == [
        "Governor", "[1]", "-", "[2]", "performance", "--scale", "[1]", "1", "[2]", "0.5"]


@pytest.fixture
def save_report(kmstri):
    def run(name, *arguments):
        kmstri("bench", "--offscreen", "--size", "16x16", "--json", name, *arguments)
        return name
    return run


@pytest.mark.parametrize("edited_name", ["s.frag", "s.vert", "font"])
def test_edited_content_is_a_different_condition(kmstri, save_report, tmp_path, edited_name):
    if edited_name == "font":
        font_path = subprocess.check_output(["fc-match", "-f", "%{file}", "sans"], text=True)
        (tmp_path / "font").write_bytes(pathlib.Path(font_path).read_bytes())
        arguments = ["--count", 3, "--font", "./font"]
    else:
        for name in "frag", "vert":
            source = (ROOT / f"tests/shaders/pair-es100.{name}").read_bytes()
            (tmp_path / f"s.{name}").write_bytes(source)
        arguments = ["--count", 3, "--shader", "s.frag", "--vertex", "s.vert"]
    edited_path = tmp_path / edited_name
    original = edited_path.read_bytes()
    for name, suffix in ("a", b" "), ("b", b" "), ("c", b"\n"):
        edited_path.write_bytes(original + suffix)
        save_report(name, *arguments)
    assert "The conditions are the same" in kmstri("compare", "a", "b").stdout
    assert "The conditions differ:\nContent hash" in kmstri("compare", "a", "c").stdout


@pytest.mark.parametrize("option, first, second, expected", [
    ("--duration", 0.2, 0.4, "--duration [1] 0.2 s [2] 0.4 s"),
    ("--count", 2, 4, "--count [1] 2 [2] 4")])
def test_requested_length_is_a_condition(kmstri, save_report, option, first, second, expected):
    text = kmstri("compare", save_report("a", option, first), save_report("b", option, second))
    assert text.stdout.partition("The conditions differ:")[2].split() == expected.split()


def test_measured_duration_is_compared_if_the_request_is_not_recorded(compare_with):
    text = compare_with(encode_report(duration_s=400, frames=24000)).stdout
    assert re.search(r"The conditions differ:\nDuration .*\n +\[2\] 400.00 s\n$", text)


@pytest.mark.parametrize("second_fields", [
    {"date": "2030"}, {"content_hash": "1", "requested_duration_s": 5, "requested_frames": None}])
def test_unrecorded_condition_is_neither_equal_nor_different(kmstri, tmp_path, second_fields):
    options = {**json.loads(PACED.read_text())["options"], "scene": "shader", "shader": "s.glsl"}
    (tmp_path / "a").write_bytes(encode_report(options=options))
    (tmp_path / "b").write_bytes(encode_report(options=options, **second_fields))
    text = kmstri("compare", "a", "b").stdout
    assert "Not recorded in [1]: --duration, --count, Content hash\n" in text
    assert "No recorded condition differs" in text and "The conditions" not in text


def test_recorded_conditions_are_compared_if_the_first_report_lacks_them(kmstri, tmp_path):
    for duration_s in 2, 4:
        (tmp_path / str(duration_s)).write_bytes(encode_report(requested_duration_s=duration_s))
    text = kmstri("compare", PACED, 2, 4).stdout.partition("The conditions differ:")[2]
    assert text.split() == "--duration [1] not recorded [2] 2 s [3] 4 s".split()


def test_unknown_and_absent_keys_are_accepted(compare_with):
    saved = json.loads(encode_report(added_later=[1, 2]))
    del saved["cpu_percent"], saved["options"]
    assert get_row_cells(compare_with(json.dumps(saved).encode()).stdout, "CPU, %")[1] == "-"


def test_option_may_change_from_number_to_string(compare_with):
    options = {**json.loads(PACED.read_text())["options"], "scale": "auto", "added_later": 1}
    text = compare_with(encode_report(options=options)).stdout
    assert text.split("The conditions differ:")[1].split() == "--scale [1] 1 [2] auto".split()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_crlf_and_utf8_bom_are_accepted(compare_with, encoding):
    resaved = PACED.read_text().replace("\n", "\r\n").encode(encoding)
    assert compare_with(resaved).stdout == compare_with(PACED.read_bytes()).stdout


def test_control_characters_are_escaped(compare_with):
    content = encode_report(board="\x1b[2J", verdict="\x1b[2J", warnings=["\x1b[2J"])
    text = compare_with(content).stdout
    assert "\x1b" not in text and text.count("\\x1b[2J") == 3


INVALID_REPORTS = {
    "empty": (b"", "is empty"),
    "truncated": (PACED.read_bytes()[:500], "not valid JSON: line"),
    "csv": (b"frame,input_ns\n0,\n", "not valid JSON"),
    "utf-16": (PACED.read_text().encode("utf-16"), "save it as UTF-8"),
    "binary": (bytes(range(256)), "not valid JSON"),
    "deeply nested": (b"[" * 100000, "not valid JSON"),
    "two documents": (PACED.read_bytes() * 2, "not valid JSON"),
    "array": (b"[]", "not a benchmark report"),
    "other format": (b'{"format_version": 1, "fps": 60}', "not a benchmark report"),
    "newer": (encode_report(format_version=2), "use a newer kmstri"),
    "no version": (encode_report(format_version=None), '"format_version"'),
    "string for a number": (encode_report(fps="60"), '"fps"'),
    "negative count": (encode_report(frames=-1), '"frames"'),
    "missing statistics": (encode_report(frame_time_ms={"mean": 1}), '"frame_time_ms"'),
    "oversized": (b" " * 5_000_000, "too large"),
}


@pytest.mark.parametrize("kind", INVALID_REPORTS)
def test_invalid_report_error_names_file_and_cause(compare_with, kind):
    content, cause = INVALID_REPORTS[kind]
    result = compare_with(content, status=1)
    assert "other.json" in result.stderr and cause in result.stderr and result.stdout == ""


@pytest.mark.parametrize("path, cause", [
    ("missing.json", "No such file"), (".", "Is a directory"), ("/dev/zero", "too large")])
def test_unreadable_path_reports_cause(kmstri, path, cause):
    assert cause in kmstri("compare", path, PACED, status=1).stderr


def test_single_report_is_a_usage_error(kmstri):
    assert "usage" in kmstri("compare", PACED, status=2).stderr
