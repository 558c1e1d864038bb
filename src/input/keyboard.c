#include "input/keyboard.h"

#include "input/capabilities.h"
#include "util/macros.h"

#include <linux/input.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool inject_key(int fd, unsigned code, bool is_pressed) {
    const struct input_event events[] = {{.type = EV_KEY, .code = code, .value = is_pressed},
                                         {.type = EV_SYN, .code = SYN_REPORT}};
    return write(fd, events, sizeof events) == sizeof events;
}

// The handler that received a press must receive its release: otherwise Enter stays pressed on the
// VT at start-up, and q repeats into it at exit. Waiting for the physical release instead would
// let keys through meanwhile, indefinitely if one is stuck.
static void release_pressed_keys(int fd) {
    struct code_bitmap pressed_keys = {};
    ioctl(fd, EVIOCGKEY(sizeof pressed_keys), &pressed_keys);
    for (unsigned code = 0; code < KEY_CNT; code++)
        if (code_bitmap_has_code(&pressed_keys, code))
            inject_key(fd, code, false);
}

bool keyboard_grab(int fd) {
    release_pressed_keys(fd);
    return ioctl(fd, EVIOCGRAB, 1) == 0;
}

void keyboard_ungrab(int fd) {
    release_pressed_keys(fd);
    ioctl(fd, EVIOCGRAB, 0);
}

void keyboard_forward_vt_switch(int fd, unsigned function_key) {
    keyboard_ungrab(fd);
    const unsigned codes[] = {KEY_LEFTCTRL, KEY_LEFTALT, function_key};
    for (size_t i = 0; i < ARRAY_LENGTH(codes); i++)
        inject_key(fd, codes[i], true);
    for (size_t i = ARRAY_LENGTH(codes); i-- > 0;)
        inject_key(fd, codes[i], false);
}
