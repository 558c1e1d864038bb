#include "os/event_loop.h"

#include "util/alloc.h"
#include "util/clock.h"
#include "util/log.h"

#include <event2/event.h>

enum { PRIORITY_NORMAL, PRIORITY_IDLE, PRIORITY_COUNT };

struct event_loop {
    struct event_base *base;
};

// libevent fails only when memory or file descriptors are exhausted.
static void check_success(bool has_succeeded) {
    if (!has_succeeded)
        log_fatal("the event loop failed: %m");
}

struct event_loop *event_loop_create(void) {
    struct event_config *config = check_allocation(event_config_new());
    // Without these flags, timers are rounded to milliseconds and start from a stale time.
    event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER | EVENT_BASE_FLAG_NO_CACHE_TIME);
    struct event_loop *loop = xcalloc(1, sizeof *loop);
    loop->base = event_base_new_with_config(config);
    event_config_free(config);
    check_success(loop->base && event_base_priority_init(loop->base, PRIORITY_COUNT) == 0);
    return loop;
}

void event_loop_destroy(struct event_loop *loop) {
    event_base_free(loop->base);
    free(loop);
}

void event_loop_run(struct event_loop *loop) {
    check_success(event_base_loop(loop->base, EVLOOP_NO_EXIT_ON_EMPTY) == 0);
}

void event_loop_stop(struct event_loop *loop) {
    event_base_loopbreak(loop->base);
}

static void on_event(evutil_socket_t, short, void *data) {
    const struct event_source *source = data;
    source->handler(source->data);
}

static void init_source(struct event_source *source, struct event_loop *loop, int fd, short flags,
                        event_handler *handler, void *data) {
    *source = (struct event_source){
        check_allocation(event_new(loop->base, fd, flags, on_event, source)), handler, data};
    event_priority_set(source->event, PRIORITY_NORMAL);
    if (flags)
        check_success(event_add(source->event, nullptr) == 0);
}

void event_source_init_fd(struct event_source *source, struct event_loop *loop, int fd,
                          event_handler *handler, void *data) {
    init_source(source, loop, fd, EV_READ | EV_PERSIST, handler, data);
}

void event_source_init_sysfs(struct event_source *source, struct event_loop *loop, int fd,
                             event_handler *handler, void *data) {
    init_source(source, loop, fd, EV_READ | EV_PERSIST | EV_ET, handler, data);
}

void event_source_init_timer(struct event_source *source, struct event_loop *loop,
                             event_handler *handler, void *data) {
    init_source(source, loop, -1, 0, handler, data);
}

void event_source_arm(struct event_source *timer, int64_t deadline_ns) {
    int64_t delay_ns = MAX(deadline_ns - get_time_ns(), 0);
    struct timeval delay = {.tv_sec = delay_ns / NS_PER_S,
                            .tv_usec = delay_ns % NS_PER_S / NS_PER_US};
    check_success(event_add(timer->event, &delay) == 0);
}

void event_source_disarm(struct event_source *timer) {
    event_del(timer->event);
}

void event_source_cancel_pending(struct event_source *source) {
    event_del(source->event);
    check_success(event_add(source->event, nullptr) == 0);
}

void event_source_set_idle_priority(struct event_source *source) {
    event_priority_set(source->event, PRIORITY_IDLE);
}

void event_source_finish(struct event_source *source) {
    if (source->event)
        event_free(source->event);
    *source = (struct event_source){};
}
