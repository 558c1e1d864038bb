// Reports to the event loop when the GPU has finished each frame, without blocking that loop.
//
// A thread waits on EGL fences. That works with every driver, whereas some Pis lack timer queries
// and fence descriptors, and software rendering attaches no fence to its buffers.
#pragma once

#include "gl/context.h"

struct fence_waiter *fence_waiter_create(const struct gl_context *gl);
// Waits for the fences that are still pending.
void fence_waiter_destroy(struct fence_waiter *waiter);

// Readable when a fence has signaled.
int fence_waiter_get_fd(const struct fence_waiter *waiter);

// Inserts a fence after the commands so far, and flushes them. Unless it `has_signaled` already,
// fence_waiter_read_signal_time reports it, in submission order.
bool fence_waiter_submit(struct fence_waiter *waiter, bool *has_signaled, struct error *error);

// When the oldest unreported fence signaled, or 0 if it has not.
int64_t fence_waiter_read_signal_time(struct fence_waiter *waiter);
