"""Creates the input devices that QEMU lacks, through uinput. Replies "done" to each command:

    add KIND | remove KIND | send KIND CODE=VALUE... | repeat KIND COUNT CODE=VALUE...
"""

import os
import subprocess
import sys

from evdev import AbsInfo, UInput
from evdev import ecodes as e


def create_axes(minimum, maximum, *codes, resolution=0):
    return [(code, AbsInfo(0, minimum, maximum, 0, 0, resolution)) for code in codes]


MOUSE = {"events": {e.EV_KEY: [e.BTN_LEFT], e.EV_REL: [e.REL_X, e.REL_Y]}}
TOUCHSCREEN = {"events": {e.EV_KEY: [e.BTN_TOUCH],
                          e.EV_ABS: create_axes(200, 3900, e.ABS_X, e.ABS_Y)},
               "input_props": [e.INPUT_PROP_DIRECT]}
MT_AXES = create_axes(0, 1000, e.ABS_MT_POSITION_X, e.ABS_MT_POSITION_Y)
SLOT_AXES = create_axes(0, 4, e.ABS_MT_SLOT) + create_axes(0, 65535, e.ABS_MT_TRACKING_ID)
KINDS = {
    "mouse": MOUSE,
    "silent": MOUSE,
    "ignored": MOUSE,
    "other-seat": MOUSE,
    "touchscreen": TOUCHSCREEN,
    "mirrored": TOUCHSCREEN,
    "slots": {"events": {e.EV_ABS: MT_AXES + SLOT_AXES}, "input_props": [e.INPUT_PROP_DIRECT]},
    "slotless": {"events": {e.EV_ABS: MT_AXES}},
    "touchpad": {"events": {e.EV_KEY: [e.BTN_LEFT, e.BTN_TOUCH, e.BTN_TOOL_FINGER],
                            e.EV_ABS: create_axes(0, 4000, e.ABS_X, e.ABS_Y, resolution=40)},
                 "input_props": [e.INPUT_PROP_POINTER]},
    "pen": {"events": {e.EV_KEY: [e.BTN_TOOL_PEN, e.BTN_TOUCH, e.BTN_STYLUS],
                       e.EV_ABS: create_axes(0, 4000, e.ABS_X, e.ABS_Y, resolution=20)},
            "input_props": [e.INPUT_PROP_DIRECT]},
    "keyboard": {"events": {e.EV_KEY: range(e.KEY_ESC, e.KEY_F12)}},
    "power": {"events": {e.EV_KEY: [e.KEY_POWER]}},
    "gamepad": {"events": {e.EV_KEY: [e.BTN_SOUTH, e.BTN_EAST],
                           e.EV_ABS: create_axes(-100, 100, e.ABS_X, e.ABS_Y, e.ABS_RX, e.ABS_RY)}},
    "accelerometer": {"events": {e.EV_ABS: create_axes(-100, 100, e.ABS_X, e.ABS_Y, e.ABS_Z)},
                      "input_props": [e.INPUT_PROP_ACCELEROMETER]},
}
EVENT_TYPES = {"KEY": e.EV_KEY, "BTN": e.EV_KEY, "ABS": e.EV_ABS, "REL": e.EV_REL, "SYN": e.EV_SYN}


class Device(UInput):
    def _find_device(self, *_):
        """UInput would sleep, then open every input device to find its own."""

    def send_frame(self, events):
        for code, value in (event.split("=") for event in events):
            self.write(EVENT_TYPES[code[:3]], e.ecodes[code], int(value))
        self.syn()


devices = {}
for line in sys.stdin:
    command, kind, *arguments = line.split()
    if command == "add":
        devices[kind] = Device(name=kind, **KINDS[kind])
        if os.path.exists("/run/udev/control"):
            subprocess.run(["udevadm", "settle"], check=True)
    elif command == "remove":
        devices.pop(kind).close()
    elif command == "repeat":
        for _ in range(int(arguments[0])):
            devices[kind].send_frame(arguments[1:])
    else:
        devices[kind].send_frame(arguments)
    print("done", flush=True)
