"""Runs a command on a new pty, as sshd does, and reports whether it restored the termios state.

    in_terminal.py FIFO COMMAND...

Each line from the FIFO is written to the pty, except "hang up", which closes the terminal.
"""

import fcntl
import os
import select
import subprocess
import sys
import termios
import time

master, terminal = os.openpty()
saved_termios = termios.tcgetattr(terminal)
# A shell stays as the session's leader, as it does over SSH.
child = subprocess.Popen(["sh", "-c", 'trap : INT; "$@"; echo $? >/tmp/home/status; sleep 1', "-",
                          *sys.argv[2:]], stdin=terminal, start_new_session=True,
                         preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
keys = open(os.open(sys.argv[1], os.O_RDWR), "rb", buffering=0)
while child.poll() is None:
    if select.select([keys], [], [], 0.1)[0]:
        line = keys.readline().decode().rstrip("\n")
        if line == "hang up":
            os.close(master)
            sys.exit()
        os.write(master, line.encode())
deadline = time.monotonic() + 10
while termios.tcgetattr(terminal) != saved_termios and time.monotonic() < deadline:
    time.sleep(0.1)
print("terminal", "restored" if termios.tcgetattr(terminal) == saved_termios else "modified")
