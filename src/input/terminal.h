// Key presses from the terminal on standard input, such as that of an SSH login.
#pragma once

#include "input/action.h"

#include <termios.h>

struct terminal {
    bool is_modified; // false unless the process is in the foreground of a terminal
    struct termios saved_termios, active_termios;
};

// Whether standard input is a terminal with another job in the foreground.
bool terminal_is_in_background(void);

// Also disables echo.
void terminal_disable_canonical_mode(struct terminal *terminal);
// Restores saved_termios, unless a shell has changed the settings since. Async-signal-safe.
void terminal_restore(const struct terminal *terminal);

// Returns false after a hangup.
bool terminal_read_actions(action_handler *on_action, void *data);
