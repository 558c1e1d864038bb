"""How every command validates and writes its output files."""

import json
import os
import shutil
import signal
import struct
import subprocess

import pytest

from paths import BUILD, ROOT

RENDER = "render --size 8x8"
BENCH = "bench --offscreen --size 8x8 --count 3"
PNG_SIGNATURE = b"\x89PNG"
SHADER = "void main() { gl_FragColor = vec4(1.0); }\n"
NOBODY = 65534
# Subjects root to file permissions, like any other user.
UNPRIVILEGED = "setpriv --bounding-set=-all --inh-caps=-all" if os.geteuid() == 0 else ""
requires_root = pytest.mark.skipif(os.geteuid() != 0, reason="chown requires root")


@pytest.fixture
def run_shell(tmp_path):
    """Runs a shell command line, for its redirections, and checks the exit status."""
    def run(command, status=0):
        result = subprocess.run(command, shell=True, cwd=tmp_path, timeout=120, text=True,
                                env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"},
                                stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
        assert result.returncode == status, result.stderr
        return result
    return run


@pytest.fixture(scope="session")
def fault_library(tmp_path_factory):
    path = tmp_path_factory.mktemp("faults") / "file_faults.so"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", path,
                    ROOT / "tests/host/file_faults.c"], check=True)
    return path


@pytest.fixture(params=["tmpfile", "no_tmpfile"])
def environment(request, fault_library):
    """Variables that select a file system with or without O_TMPFILE."""
    return {"LD_PRELOAD": str(fault_library), "FAULT_" + request.param.upper(): "1",
            "MESA_SHADER_CACHE_DISABLE": "true"}  # the cache calls rename() too


@pytest.mark.parametrize("command", [
    f"{RENDER} -S input -o input", f"{RENDER} -S input -o symlink", f"{RENDER} -S symlink -o input",
    f"{RENDER} -S input -o hardlink", f"{RENDER} -S input -o - >>input",
    f"{RENDER} -S input -o /dev/stdout >>input", f"{RENDER} -S input -o /dev/fd/3 3>>input",
    f"{RENDER} -S other --vertex input -o input", f"{RENDER} --font input -o ./input",
    f"{BENCH} -S input --json input", f"{BENCH} -S input --csv hardlink",
    f"{BENCH} -S input --plot symlink", f"{BENCH} -S input >>input", "compare other input >>input"])
def test_output_that_is_an_input_is_rejected(run_shell, tmp_path, command):
    for name in "input", "other":
        (tmp_path / name).write_text(SHADER)
    (tmp_path / "symlink").symlink_to("input")
    os.link(tmp_path / "input", tmp_path / "hardlink")
    assert "would overwrite the input" in run_shell(f"kmstri {command}", status=2).stderr
    assert (tmp_path / "input").read_text() == SHADER


def test_outputs_that_meet_through_a_dangling_symlink_are_rejected(run_shell, tmp_path):
    (tmp_path / "link").symlink_to("new")
    assert "both write" in run_shell(f"kmstri {BENCH} --json link --csv new", status=2).stderr


@pytest.mark.parametrize("command", [
    f"{RENDER} -o x.gif", f"{RENDER} -o x.png.JPG", f"{RENDER} -o x.txt", "screenshot x.jpg",
    f"{BENCH} --plot x.png", f"{BENCH} --json x.csv", f"{BENCH} --csv x.json", "info --json x.svg"])
def test_extension_of_another_format_is_rejected(run_shell, tmp_path, command):
    assert "extension of another format" in run_shell(f"kmstri {command}", status=2).stderr
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("name", ["x.PNG", "x", "x.gif.png", "d.gif/x", "tmp.Xa81Qz", "x" * 255],
                         ids=lambda name: name[:12])
def test_name_without_a_conflicting_extension_is_accepted(run_shell, tmp_path, name):
    (tmp_path / "d.gif").mkdir()
    run_shell(f"kmstri {RENDER} -o {name}")
    assert (tmp_path / name).read_bytes().startswith(PNG_SIGNATURE)


def test_pipe_is_accepted_with_any_extension(run_shell, tmp_path):
    (tmp_path / "pipe.gif").symlink_to("/dev/stdout")
    assert run_shell(f"kmstri {RENDER} -o pipe.gif").stdout[1:4] == "PNG"


@pytest.mark.parametrize("command", [BENCH, "info"])
@pytest.mark.parametrize("output", ["/dev/stdout >>log", "/dev/fd/5 5>>log",
                                    "/proc/self/fd/5 5>>log"])
def test_descriptor_path_appends(run_shell, tmp_path, command, output):
    (tmp_path / "log").write_text("old\n")
    run_shell(f"kmstri {command} --json {output}")
    first_line, document = (tmp_path / "log").read_text().split("\n", 1)
    assert first_line == "old" and json.loads(document)


@pytest.mark.parametrize("redirection", ["3>&-", "3</dev/null"])
def test_descriptor_that_is_not_open_for_writing_fails(run_shell, tmp_path, redirection):
    result = run_shell(f"kmstri {BENCH} --json a --csv /dev/fd/3 {redirection}", status=1)
    assert "cannot write /dev/fd/3: Bad file descriptor" in result.stderr
    assert os.listdir(tmp_path) == []


def test_dangling_symlink_creates_its_target(run_shell, tmp_path):
    (tmp_path / "directory").mkdir()
    (tmp_path / "first").symlink_to("directory/second")
    (tmp_path / "directory/second").symlink_to("target")
    run_shell(f"umask 027; kmstri {RENDER} -o first")
    assert (tmp_path / "first").is_symlink()
    assert (tmp_path / "directory/target").read_bytes().startswith(PNG_SIGNATURE)
    assert (tmp_path / "directory/target").stat().st_mode & 0o777 == 0o640


def test_replacement_is_atomic_and_keeps_metadata(kmstri, tmp_path, environment):
    path = tmp_path / "out"
    path.write_text("old")
    if os.geteuid() == 0:
        os.chown(path, NOBODY, NOBODY)
    # user::rw-, user:nobody:r--, group::---, mask::r--, other::---
    acl = struct.pack("<I" + "HHi" * 5, 2, 1, 6, -1, 2, 4, NOBODY, 4, 0, -1, 16, 4, -1, 32, 0, -1)
    os.setxattr(path, "system.posix_acl_access", acl)
    before = path.stat()
    with path.open() as reader:
        kmstri(*RENDER.split(), "-o", "out", env=environment)
        assert reader.read() == "old"
    after = path.stat()
    assert (after.st_uid, after.st_gid) == (before.st_uid, before.st_gid)
    assert after.st_mode == before.st_mode and os.getxattr(path, "system.posix_acl_access") == acl
    assert path.read_bytes().startswith(PNG_SIGNATURE) and os.listdir(tmp_path) == ["out"]


def test_hard_links_are_kept(run_shell, tmp_path):
    (tmp_path / "out").write_text("old" * 10000)
    os.link(tmp_path / "out", tmp_path / "link")
    run_shell(f"kmstri {BENCH} --json out")
    assert json.loads((tmp_path / "link").read_text())["frames"] == 3


def test_writable_file_in_read_only_directory_is_overwritten(run_shell, tmp_path):
    run_shell("mkdir directory && echo old >directory/out && chmod 555 directory")
    run_shell(f"{UNPRIVILEGED} kmstri {RENDER} -o directory/out")
    assert (tmp_path / "directory/out").read_bytes().startswith(PNG_SIGNATURE)


def test_read_only_file_is_not_replaced(run_shell, tmp_path):
    run_shell("echo old >out && chmod 444 out")
    result = run_shell(f"{UNPRIVILEGED} kmstri {RENDER} -o out", status=1)
    assert "Permission denied" in result.stderr and (tmp_path / "out").read_text() == "old\n"


@requires_root
def test_owner_is_kept_without_permission_to_chown(run_shell, tmp_path):
    run_shell("echo old >out && chmod 666 out")
    shutil.chown(tmp_path / "out", NOBODY)
    run_shell(f"{UNPRIVILEGED} kmstri {RENDER} -o out")
    assert (tmp_path / "out").stat().st_uid == NOBODY
    assert (tmp_path / "out").read_bytes().startswith(PNG_SIGNATURE)


def test_sigkill_leaves_no_temporary_file(tmp_path, environment):
    (tmp_path / "old").write_text("old")
    with subprocess.Popen([BUILD / "kmstri", "bench", "--offscreen", "--size", "8x8", "--csv", "-",
                           "--json", "old", "--plot", "new"], env={**os.environ, **environment},
                          cwd=tmp_path, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.kill()
    assert os.listdir(tmp_path) == ["old"] and (tmp_path / "old").read_text() == "old"


@pytest.mark.parametrize("fault, status", [("FAULT_SIGTERM_IN_RENAME", -signal.SIGTERM),
                                           ("FAULT_NO_MEMORY", 1)])
def test_abnormal_exit_leaves_no_temporary_file(kmstri, tmp_path, environment, fault, status):
    # 111x111 RGBA pixels are the allocation that FAULT_NO_MEMORY fails.
    kmstri("render", "--size", "111x111", "-o", "out", env={**environment, fault: "1"},
           status=status)
    assert os.listdir(tmp_path) == ([] if fault == "FAULT_NO_MEMORY" else ["out"])
