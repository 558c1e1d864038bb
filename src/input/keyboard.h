// Exclusive access to a keyboard, so that its keys do not reach the VT. `fd` is an evdev node.
#pragma once

// Returns false if another process has the grab. The grab ends when the descriptor is closed.
bool keyboard_grab(int fd);
void keyboard_ungrab(int fd);

// Ungrabs, and injects Ctrl+Alt+`function_key` for the kernel to handle. Unlike VT_ACTIVATE, that
// needs no controlling terminal and no capability, so it works over SSH.
void keyboard_forward_vt_switch(int fd, unsigned function_key);
