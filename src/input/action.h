// Maps the keys of a keyboard and the characters of a terminal to actions.
#pragma once

enum action_kind {
    ACTION_NONE,
    ACTION_QUIT,
    ACTION_TOGGLE_HUD,
    ACTION_NEXT_SCENE,
    ACTION_SELECT_SCENE, // `number` is the scene index, from 0
    ACTION_SWITCH_VT,    // `number` is the VT, from 1
};

struct action {
    enum action_kind kind;
    int number;
    unsigned key_code; // evdev's, for a key that a shader may read; otherwise 0
    bool is_pressed;
};

typedef void action_handler(void *data, struct action action);

// One bit for each modifier key that is pressed.
typedef unsigned modifier_mask;

// Updates `modifiers`. `code` is an evdev key code, interpreted in the US layout.
struct action action_translate_key(modifier_mask *modifiers, unsigned code, bool is_pressed);
struct action action_translate_character(char character);

// Returns KEY_F1 to KEY_F12 for a `vt` of 1 to 12.
unsigned action_get_vt_key(int vt);
