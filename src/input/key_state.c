#include "input/key_state.h"

#include <linux/input-event-codes.h>
#include <string.h>

// 0 if the key has none.
static int get_javascript_code(unsigned code) {
    // clang-format off
    static const uint8_t codes[] = {
        [KEY_1] = '1', '2', '3', '4', '5', '6', '7', '8', '9', '0', 189, 187, '\b', '\t',
        [KEY_Q] = 'Q', 'W', 'E', 'R', 'T', 'Y', 'U', 'I', 'O', 'P', 219, 221, '\r', 17,
        [KEY_A] = 'A', 'S', 'D', 'F', 'G', 'H', 'J', 'K', 'L', 186, 222, 192, 16, 220,
        [KEY_Z] = 'Z', 'X', 'C', 'V', 'B', 'N', 'M', 188, 190, 191, 16, 106, 18, ' ', 20,
        [KEY_F1] = 112, 113, 114, 115, 116, 117, 118, 119, 120, 121,
        [KEY_KP7] = 103, 104, 105, 109, 100, 101, 102, 107, 97, 98, 99, 96, 110,
        [KEY_F11] = 122, 123,
        [KEY_KPENTER] = '\r', 17, 111, 0, 18,
        [KEY_HOME] = 36, 38, 33, 37, 39, 35, 40, 34, 45, 46,
    };
    // clang-format on
    return code < sizeof codes ? codes[code] : 0;
}

void key_state_record_event(struct key_state *state, unsigned evdev_code, bool is_pressed) {
    int code = get_javascript_code(evdev_code);
    if (!code)
        return;
    state->is_down[code] = is_pressed;
    state->press_counts[code] += is_pressed;
}
