"""The suite on a display, on a board whose clock counts instructions. Part of `make soak`."""

import json

import pytest

from harness import Board

WORKLOADS = ["fill", "texture", "arithmetic", "geometry", "draws", "upload"]


def run_bench(board, arguments):
    board.run_shell(board.build_command(f"bench --json /tmp/home/r.json {arguments}"), timeout=3000)
    return json.loads(board.run_shell("cat /tmp/home/r.json"))


@pytest.mark.soak
def test_capacities_repeat_and_are_the_limit():
    with Board("vkms", use_icount=True,
               cmdline="video=Virtual-1:640x480@60 vkms.commit_deadline_us=1000") as board:
        board.run_kmstri("-c 5")  # warms the caches
        first, second = run_bench(board, "--suite"), run_bench(board, "--suite")
        rows = []
        for workload in WORKLOADS:
            capacity = first[f"{workload}_capacity"]
            rows.append((workload, capacity, second[f"{workload}_capacity"], *(
                run_bench(board, f"--duration 2 --workload {workload} --load {factor * capacity}")
                ["missed_vblanks"] for factor in (1, 1.25))))
            print(rows[-1], flush=True)
    for _, capacity, second_capacity, missed_count, overloaded_missed_count in rows:
        assert second_capacity == pytest.approx(capacity, rel=0.03)
        assert missed_count == 0 and overloaded_missed_count > 2
