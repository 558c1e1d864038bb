// File descriptors and absolute timers on CLOCK_MONOTONIC, over libevent.
#pragma once

#include <stdint.h>

struct event_loop *event_loop_create(void);
void event_loop_destroy(struct event_loop *loop);

// Dispatches events until a handler calls event_loop_stop. It may be called again afterwards.
void event_loop_run(struct event_loop *loop);
void event_loop_stop(struct event_loop *loop);

typedef void event_handler(void *data);

// All zero is an unused source. It must not move between init and finish.
struct event_source {
    struct event *event;
    event_handler *handler;
    void *data;
};

// Fires while `fd` is readable.
void event_source_init_fd(struct event_source *source, struct event_loop *loop, int fd,
                          event_handler *handler, void *data);
// Fires once at the start and at each change of a sysfs attribute, which is always readable.
void event_source_init_sysfs(struct event_source *source, struct event_loop *loop, int fd,
                             event_handler *handler, void *data);
// Starts disarmed, and fires once each time that it is armed.
void event_source_init_timer(struct event_source *source, struct event_loop *loop,
                             event_handler *handler, void *data);

// A deadline in the past means the loop's next iteration.
void event_source_arm(struct event_source *timer, int64_t deadline_ns);
void event_source_disarm(struct event_source *timer);

// Every other ready source is dispatched first.
void event_source_set_idle_priority(struct event_source *source);

// Drops a call of a descriptor's handler that this iteration of the loop has already queued.
void event_source_cancel_pending(struct event_source *source);

// May be called from the source's own handler.
void event_source_finish(struct event_source *source);
