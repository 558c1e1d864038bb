"""The command line, and the help, man page and completion that describe it."""

import json
import re
import subprocess

import pytest

from paths import BUILD, ROOT


def complete_words(*words):
    script = (f"source {ROOT}/completion/kmstri.bash; COMP_WORDS=(kmstri \"$@\"); COMP_CWORD=$#; "
              '_kmstri "$0" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"')
    return subprocess.check_output(["bash", "-c", script, BUILD / "kmstri", *words],
                                   text=True).split()


def parse_options(help_text):
    return re.findall(r"^ {2,6}((?:-\w, )?--[\w-]+(?: \S+)?)\s+[a-z]", help_text, re.M)


def parse_option_names(help_text):
    return [re.search(r"--\S+", option)[0] for option in parse_options(help_text)]


def list_man_entries():
    page = (ROOT / "man/kmstri.1").read_text().replace("\\-", "-").replace('"', "")
    return [" ".join(entry.split()) for entry in re.findall(r"^\.TP\n\.BI? (.*)", page, re.M)]


def test_help_man_page_and_completion_list_the_same_options(kmstri):
    help_text = kmstri("--help").stdout
    options = parse_options(help_text)
    assert len(options) > 25
    assert options == [entry for entry in list_man_entries() if entry.startswith("-")]
    assert parse_option_names(help_text) == complete_words("--")


def test_help_man_page_and_completion_list_the_same_commands(kmstri):
    commands = re.findall(r"^  kmstri ([a-z]+)", kmstri("--help").stdout, re.M)
    assert commands == complete_words("")
    assert commands == [entry.split()[0] for entry in list_man_entries() if entry[0].isalpha()]


@pytest.mark.parametrize("option", ["--scene", "--rotate", "--redraw", "--pacing"])
def test_completion_offers_accepted_choices(kmstri, option):
    listed = re.search("accepts (.*), not", kmstri(option, "wrong", status=2).stderr)[1]
    assert re.split(r", | or |\|", listed) == complete_words(option, "")


def test_man_page_is_well_formed():
    assert subprocess.run(["groff", "-man", "-ww", "-z", ROOT / "man/kmstri.1"], check=True,
                          capture_output=True).stderr == b""


def test_version_is_consistent(kmstri):
    version = kmstri("--version").stdout.split()[1]
    assert f'"kmstri {version}"' in (ROOT / "man/kmstri.1").read_text()
    assert (ROOT / "debian/changelog").read_text().startswith(f"kmstri ({version})")
    assert f"## {version}" in (ROOT / "CHANGELOG.md").read_text()


@pytest.mark.parametrize("arguments, expected", [
    ("--nonsense", "unknown option --nonsense"),
    ("dance", 'unknown command "dance"'),
    ("--mode", "--mode accepts WxH[i][@HZ]"),
    ("--mode 1920", "such as 1920x1080@60"),
    ("--count 0", "1 or more"),
    ("--count 1.5", "whole number"),
    ("--duration nan", "seconds"),
    ("--mouse 2,0", "from -1 to 1"),
    ("--scale 0", "from 0.01 to 1"),
    ("--json a.json", 'not an option of "kmstri"'),
    ("render", "-o F.png"),
    ("render -o a.png --size 99999x1", "to 16384"),
    ("render -o a.png --kiosk", 'not an option of "kmstri render"'),
    ("bench --size 64x64", "--size requires --offscreen"),
    ("--vertex a.vert", "--vertex requires --shader"),
    ("--scene rgb --shader a.frag", "are mutually exclusive"),
    ("screenshot", "F.png"),
    ("-S a -S b", '--shader is given twice, as "a" and "b"'),
    ("bench --json a --json b", "--json is given twice"),
    ("--image a.png -S a", "--image and --shader are mutually exclusive"),
    ("--item-duration 5", "--item-duration requires several files"),
    ("render -o a.png --font X --scene rgb", "--font applies only to text"),
])
def test_invalid_usage_exits_2(kmstri, arguments, expected):
    result = kmstri(*arguments.split(), status=2)
    assert expected in result.stderr and result.stdout == ""


def test_control_characters_are_escaped_in_messages(kmstri):
    assert kmstri("--scene", "a\nb\033[2J", status=2).stderr.endswith('"a\\x0ab\\x1b[2J"\n')


def test_info_reports_invalid_device(kmstri):
    system_info = json.loads(kmstri("info", "-D", b"/no/such/\xff".decode(errors="surrogateescape"),
                                    "--json", "-").stdout)
    assert system_info["choice"] is None and "/no/such/\ufffd" in system_info["obstacles"][0]
    assert system_info["renderer"]["max_side"] >= 2048


@pytest.mark.parametrize("command, included, excluded", [
    ("bench", "--budget", "--kiosk"), ("render", "--output", "--mode"),
    ("info", "--json", "--scene"), ("screenshot", "--connector", "--size"),
    ("compare", "--help", "--scene")])
def test_command_help_and_completion_list_only_its_options(kmstri, command, included, excluded):
    help_text = kmstri(command, "--help").stdout
    names = parse_option_names(help_text)
    assert help_text.startswith(f"Usage: kmstri {command} ")
    assert included in names and excluded not in names
    assert complete_words(command, "--") == names


@pytest.mark.parametrize("words, expected", [
    (["--pacing", "=", "e"], ["eager"]),
    (["--hud", "be"], ["bench"]),
    (["--text", "info", "--ki"], ["--kiosk"]),
    (["--text", "=", "info", "--ki"], ["--kiosk"]),
    (["--verbose", "info", "--ki"], []),
    (["-S", ""], []),
    (["compare", ""], []),
    (["bench", "--budget", "m"], ["max=", "missed="]),
])
def test_completion_distinguishes_commands_options_and_values(words, expected):
    assert complete_words(*words) == expected


def test_verbose_enables_debug_messages(kmstri):
    arguments = ["render", "--size", "8x8", "-o", "out.png"]
    assert "kmstri: debug: rendering with " in kmstri(*arguments, "--verbose").stderr
    assert "debug:" not in kmstri(*arguments).stderr
