#include "input/terminal.h"

#include <errno.h>
#include <unistd.h>

bool terminal_is_in_background(void) {
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

void terminal_disable_canonical_mode(struct terminal *terminal) {
    *terminal = (struct terminal){};
    if (tcgetpgrp(STDIN_FILENO) != getpgrp() ||
        tcgetattr(STDIN_FILENO, &terminal->saved_termios) != 0)
        return;
    terminal->active_termios = terminal->saved_termios;
    terminal->active_termios.c_lflag &= ~(ICANON | ECHO);
    terminal->active_termios.c_cc[VMIN] = 1;
    terminal->active_termios.c_cc[VTIME] = 0;
    terminal->is_modified = tcsetattr(STDIN_FILENO, TCSANOW, &terminal->active_termios) == 0;
}

void terminal_restore(const struct terminal *terminal) {
    struct termios current;
    if (terminal->is_modified && tcgetattr(STDIN_FILENO, &current) == 0 &&
        current.c_lflag == terminal->active_termios.c_lflag &&
        current.c_iflag == terminal->active_termios.c_iflag) {
        // Discard unread input, which the shell would otherwise receive.
        tcflush(STDIN_FILENO, TCIFLUSH);
        tcsetattr(STDIN_FILENO, TCSANOW, &terminal->saved_termios);
    }
}

// An escape sequence (arrow, function key, Alt) arrives in one read, unlike the Esc key alone.
static ssize_t get_key_length(const char *bytes, ssize_t byte_count) {
    if (bytes[0] != '\033' || byte_count == 1)
        return 1;
    ssize_t length = 2;
    bool is_incomplete = bytes[1] == '[' || bytes[1] == 'O';
    while (is_incomplete && length < byte_count)
        is_incomplete = bytes[length++] < '@';
    return length;
}

bool terminal_read_actions(action_handler *on_action, void *data) {
    char bytes[64];
    ssize_t byte_count = read(STDIN_FILENO, bytes, sizeof bytes);
    for (ssize_t offset = 0, length; offset < byte_count; offset += length) {
        length = get_key_length(bytes + offset, byte_count - offset);
        if (length == 1)
            on_action(data, action_translate_character(bytes[offset]));
    }
    return byte_count > 0 || (byte_count < 0 && errno == EAGAIN);
}
