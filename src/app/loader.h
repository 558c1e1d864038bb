// Loads an item on a thread, while the outputs keep presenting.
//
// A driver compiles a shader's machine code at its first draw, for one context and one framebuffer
// format. So each device has a spare context. The thread creates the scene there and draws a few
// tiny frames as the output will, and then the two contexts change roles.
#pragma once

#include "app/device.h"
#include "app/item.h"

#include <pthread.h>

struct loader {
    struct item *item; // nullptr while idle
    struct load_target {
        struct device *device;
        struct render_surface surface; // as its fastest output's, but tiny
        struct scene *scene;           // in the spare context; nullptr after a failure
    } targets[MAX_OUTPUTS];
    int target_count;
    bool is_loaded;
    struct error error;
    pthread_t thread;
    int done_fd;
    struct event_source done_source;
};

// `on_done` must call loader_join.
void loader_init(struct loader *loader, struct event_loop *loop, event_handler *on_done,
                 void *data);
void loader_finish(struct loader *loader);

// Loads for each device that has a running output. None may be destroyed before the join.
void loader_start(struct loader *loader, struct item *item, const struct device_list *devices);

// Waits for the thread, and returns the item. If it `is_loaded`, the caller takes each scene.
struct item *loader_join(struct loader *loader);
