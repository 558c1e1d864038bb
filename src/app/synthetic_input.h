// --synthetic-input: moves the pointer between the left and right edges, at times spread evenly
// over the refresh period. Each motion waits until the previous one has been presented.
#pragma once

#include "app/output.h"

struct synthetic_input {
    struct pointer *pointer;
    struct event_source timer;
    uint64_t event_count;
    int64_t event_ns; // of the motion that is scheduled or not yet presented; 0 if there is none
};

void synthetic_input_init(struct synthetic_input *input, struct event_loop *loop,
                          struct pointer *pointer);
void synthetic_input_finish(struct synthetic_input *input);
void synthetic_input_handle_frame(struct synthetic_input *input, const struct output *output,
                                  const struct frame_record *record);
