"""The Makefile's output, the linked libraries, and the include order check."""

import os
import subprocess

import pytest

from paths import BUILD, ROOT


def run_make(build_directory, *arguments):
    environment = {name: value for name, value in os.environ.items()
                   if name not in ("MAKEFLAGS", "MAKELEVEL", "V")}
    return subprocess.check_output(["make", f"BUILD={build_directory}", *arguments], cwd=ROOT,
                                   env=environment, text=True)


def test_make_prints_steps_commands_or_nothing(tmp_path):
    target = f"{tmp_path}/src/util/alloc.o"
    assert run_make(tmp_path, "-s", target) == ""
    os.remove(target)
    assert run_make(tmp_path, target).split() == ["CC", target]
    os.remove(target)
    assert f"-c -o {target} src/util/alloc.c" in run_make(tmp_path, "V=1", target)


@pytest.mark.parametrize("target, expected", [("all", ["--cflags", "--libs"]), ("clean", [])])
def test_pkg_config_runs_once_and_only_on_demand(tmp_path, target, expected):
    log = tmp_path / "log"
    log.touch()
    run_make(tmp_path / "build", "-n", f"PKG_CONFIG=echo >>{log}", target)
    assert sorted(line.split()[0] for line in log.read_text().splitlines()) == expected


def test_program_links_neither_libsystemd_nor_libinput():
    libraries = subprocess.check_output(["ldd", BUILD / "kmstri"], text=True)
    assert "libdrm" in libraries
    assert "libsystemd" not in libraries and "libinput" not in libraries


@pytest.mark.parametrize("directory, header, is_allowed", [
    ("cli", "bench/a.h", True), ("kms", "kms/a.h", True), ("scenes/text", "util/a.h", True),
    ("gl", "shaders/a.frag.inc", True), ("util", "app/a.h", False), ("kms", "gl/a.h", False),
    ("scenes/text", "render/a.h", False), ("kms", "../gl/a.h", False),
    ("unlisted", "util/a.h", False)])
def test_include_check_accepts_only_lower_layers(tmp_path, directory, header, is_allowed):
    (tmp_path / directory).mkdir(parents=True)
    (tmp_path / directory / "a.c").write_text(f'#include "{header}"\n')
    result = subprocess.run([ROOT / "scripts/check-includes", tmp_path], capture_output=True,
                            text=True)
    assert (result.returncode == 0) == is_allowed
    assert (f"{directory}/a.c:1: " in result.stderr) != is_allowed
