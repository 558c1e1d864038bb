"""A virtual X server, because QEMU needs a window for virgl's GL context."""

import struct
import subprocess
from pathlib import Path

WIDTH, HEIGHT = 640, 480


class XServer:
    def __init__(self, directory):
        self._screen_path = Path(directory, "Xvfb_screen0")
        self._process = subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", "Xvfb", "-displayfd", "1", "-nolisten", "tcp",
             "-nocursor", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", directory],
            stdout=subprocess.PIPE, text=True)
        self.display = ":" + self._process.stdout.readline().strip()

    def save_screen(self, path):
        """Converts the server's XWD file, whose pixels are BGRX, to a PPM file."""
        xwd = self._screen_path.read_bytes()
        header = struct.unpack_from(">20I", xwd)
        header_size, colormap_length = header[0], header[19]
        bgrx = xwd[header_size + 12 * colormap_length:][:4 * WIDTH * HEIGHT]
        rgb = bytearray(3 * WIDTH * HEIGHT)
        for channel in range(3):
            rgb[channel::3] = bgrx[2 - channel::4]
        path.write_bytes(b"P6 %d %d 255\n" % (WIDTH, HEIGHT) + rgb)

    def close(self):
        self._process.terminate()
        self._process.communicate()
