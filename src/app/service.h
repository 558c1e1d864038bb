// Reports readiness, status and liveness to the service manager. It does nothing without one.
#pragma once

#include "app/backend.h"

struct service {
    const struct backend *backend;
    struct event_source timer;
    int64_t interval_ns;
    int64_t progress_ns; // a frame that starts after this proves liveness
};

void service_init(struct service *service, struct event_loop *loop, const struct backend *backend);
void service_finish(struct service *service);

// Waiting counts as ready, because a missing display must not delay the boot.
void service_handle_backend_state(struct service *service);
