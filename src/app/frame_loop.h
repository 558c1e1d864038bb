// The frame path of an output: draw when the scheduler says, commit when the fence signals, and
// record the page flip. timing/frame_queue.h decides each step; these functions perform it. None
// waits for the GPU or the display.
#pragma once

#include "app/output.h"

// Moves each frame as far as it can go, and schedules the next. Call it when the playback changes.
void output_advance(struct output *output);

// Whether a static scene has been presented, with nothing left to do.
bool output_is_idle(const struct output *output);

void output_handle_page_flip(struct output *output, const struct page_flip_event *event);
// Event handlers; `data` is the output.
void output_handle_timer(void *data);
void output_handle_fence(void *data);
