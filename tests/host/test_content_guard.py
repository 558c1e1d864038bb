"""Content that crashes the driver or exhausts memory gets an error, like any other bad input."""

import pytest

import bad_shaders


@pytest.mark.parametrize("source, cause", [
    (bad_shaders.STACK_OVERFLOW, "loading crashed the driver (signal 11)"),
    (bad_shaders.EXPONENTIAL_INLINING, "loading exceeded the memory limit"),
], ids=["crash", "memory"])
@pytest.mark.parametrize("command", ["render -o out.png", "bench --offscreen --json out.json"])
def test_driver_fault_reports_shader_path(kmstri, tmp_path, command, source, cause):
    (tmp_path / "a.frag").write_text(source)
    assert f"error: a.frag: {cause}" in kmstri(*command.split(), "-S", "a.frag", status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.frag"]
