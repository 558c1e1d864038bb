#include "input/action.h"

#include <linux/input-event-codes.h>

enum { LEFT_CTRL = 1, RIGHT_CTRL = 2, LEFT_ALT = 4, RIGHT_ALT = 8 };
enum { MAX_VT = 12 };

static modifier_mask get_modifier_bit(unsigned code) {
    return (code == KEY_LEFTCTRL) * LEFT_CTRL | (code == KEY_RIGHTCTRL) * RIGHT_CTRL |
           (code == KEY_LEFTALT) * LEFT_ALT | (code == KEY_RIGHTALT) * RIGHT_ALT;
}

static char get_character(unsigned code) {
    static const char characters[] = {
        [KEY_ESC] = '\033', [KEY_Q] = 'q', [KEY_H] = 'h', [KEY_SPACE] = ' '};
    if (code >= KEY_1 && code <= KEY_9)
        return (char)('1' + code - KEY_1);
    return code < sizeof characters ? characters[code] : '\0';
}

unsigned action_get_vt_key(int vt) {
    return vt <= 10 ? KEY_F1 + vt - 1 : KEY_F11 + vt - 11;
}

struct action action_translate_key(modifier_mask *modifiers, unsigned code, bool is_pressed) {
    if (!is_pressed) {
        *modifiers &= ~get_modifier_bit(code);
        return (struct action){.kind = ACTION_NONE};
    }
    *modifiers |= get_modifier_bit(code);
    // The system would handle these keys if the keyboard were not grabbed.
    if (code == KEY_POWER || (*modifiers & (LEFT_CTRL | RIGHT_CTRL) && code == KEY_C))
        return (struct action){.kind = ACTION_QUIT};
    for (int vt = 1; vt <= MAX_VT && *modifiers & (LEFT_ALT | RIGHT_ALT); vt++)
        if (code == action_get_vt_key(vt))
            return (struct action){.kind = ACTION_SWITCH_VT, .number = vt};
    return action_translate_character(get_character(code));
}

struct action action_translate_character(char character) {
    switch (character) {
    case '\033':
    case 'q':
    case 'Q':
        return (struct action){.kind = ACTION_QUIT};
    case 'h':
    case 'H':
        return (struct action){.kind = ACTION_TOGGLE_HUD};
    case ' ':
        return (struct action){.kind = ACTION_NEXT_SCENE};
    default:
        if (character >= '1' && character <= '9')
            return (struct action){.kind = ACTION_SELECT_SCENE, .number = character - '1'};
        return (struct action){.kind = ACTION_NONE};
    }
}
