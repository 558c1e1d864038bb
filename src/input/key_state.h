// The keyboard as a shader sees it, by JavaScript's key codes.
#pragma once

#include <stdint.h>

enum { KEY_CODE_COUNT = 256 };

// All zero is the initial state.
struct key_state {
    bool is_down[KEY_CODE_COUNT];
    uint8_t press_counts[KEY_CODE_COUNT]; // they wrap; a tap between two frames still shows
};

// `evdev_code` is interpreted in the US layout.
void key_state_record_event(struct key_state *state, unsigned evdev_code, bool is_pressed);
