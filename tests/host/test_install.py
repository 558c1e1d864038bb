"""make install and make uninstall, into a staging directory."""

import subprocess

from paths import BUILD, ROOT


def run_make(target, destdir):
    subprocess.run(["make", "-s", "-C", ROOT, target, f"DESTDIR={destdir}", "PREFIX=/opt/k",
                    f"BUILD={BUILD}"], check=True)


def list_files(destdir):
    return {str(path.relative_to(destdir)) for path in destdir.rglob("*") if path.is_file()}


def test_installed_files_work_and_are_uninstalled(tmp_path):
    destdir = tmp_path / "a destdir"
    run_make("install", destdir)
    assert {name for name in list_files(destdir) if "/examples/" not in name} == {
        "opt/k/bin/kmstri", "opt/k/lib/systemd/system/kmstri.service", "etc/default/kmstri",
        "etc/kmstri/kmstri.conf",
        "opt/k/libexec/kmstri-vt-lock", "opt/k/lib/systemd/system/kmstri-vt-lock.service",
        "opt/k/share/man/man1/kmstri.1", "opt/k/share/bash-completion/completions/kmstri"}
    assert "ExecStart=/opt/k/bin/kmstri --kiosk" in \
        (destdir / "opt/k/lib/systemd/system/kmstri.service").read_text()
    subprocess.run([destdir / "opt/k/bin/kmstri", "render", "-o", "/dev/null", "--size", "8x8",
                    "--shader", destdir / "opt/k/share/kmstri/examples/sunset.glsl"], check=True)
    run_make("uninstall", destdir)
    assert list_files(destdir) == set()


def test_user_files_are_preserved(tmp_path):
    run_make("install", tmp_path)
    (tmp_path / "etc/default/kmstri").write_text("edited")
    (tmp_path / "etc/kmstri/mine.frag").touch()
    run_make("install", tmp_path)
    run_make("uninstall", tmp_path)
    assert list_files(tmp_path) == {"etc/default/kmstri", "etc/kmstri/mine.frag"}
    assert (tmp_path / "etc/default/kmstri").read_text() == "edited"
