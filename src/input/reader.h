// Reads the evdev devices and the terminal on a thread, so that the quit keys still work while the
// GL driver blocks the main thread, and so that pointer motion does not wake the frame loop.
#pragma once

#include "input/action.h"
#include "input/pointer.h"

// Runs on the input thread. Returns whether to queue the action for the main thread.
typedef bool action_filter(void *data, struct action action);

struct input_reader *input_reader_create(struct pointer *pointer, action_filter *filter,
                                         void *data);
// Also reads keys from standard input from now on.
void input_reader_add_terminal(struct input_reader *reader);
void input_reader_destroy(struct input_reader *reader);

// Readable while an action is queued.
int input_reader_get_fd(const struct input_reader *reader);
// ACTION_NONE if the queue is empty.
struct action input_reader_pop_action(struct input_reader *reader);

// Opening grabs the keyboards. Both are idempotent.
void input_reader_open_devices(struct input_reader *reader);
void input_reader_close_devices(struct input_reader *reader);

// Replays the last ACTION_SWITCH_VT for the kernel. Close the devices afterwards.
void input_reader_forward_vt_switch(struct input_reader *reader, int vt);
