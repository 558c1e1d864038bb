#include "app/hotplug.h"

#include "util/clock.h"
#include "util/log.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/eventfd.h>
#include <unistd.h>

static const int64_t EDID_RETRY_NS = 4 * NS_PER_S;

static void *run_probe(void *data) {
    const struct hotplug *hotplug = data;
    for (int i = 0; i < hotplug->device_count; i++) {
        kms_force_probe(hotplug->device_fds[i]);
        close(hotplug->device_fds[i]);
    }
    eventfd_write(hotplug->done_fd, 1);
    return nullptr;
}

static void start_probe(void *data) {
    struct hotplug *hotplug = data;
    hotplug->needs_probe = hotplug->is_probing;
    if (hotplug->is_probing)
        return;
    for (struct output *output = nullptr;
         (output = devices_get_next_output(hotplug->devices, output));)
        scheduler_expect_stall(&output->queue.scheduler);
    hotplug->device_count = 0;
    const struct device *device;
    TAILQ_FOREACH (device, hotplug->devices, link) {
        if (hotplug->device_count < MAX_OUTPUTS)
            hotplug->device_fds[hotplug->device_count++] =
                fcntl(device->kms->fd, F_DUPFD_CLOEXEC, 0);
    }
    errno = pthread_create(&hotplug->thread, nullptr, run_probe, hotplug);
    if (errno)
        log_fatal("pthread_create failed for the probe thread: %m");
    hotplug->is_probing = true;
}

static void on_uevent(void *data) {
    struct hotplug *hotplug = data;
    if (uevent_monitor_read_events(&hotplug->monitor))
        start_probe(hotplug);
}

static void on_probe_done(void *data) {
    struct hotplug *hotplug = data;
    eventfd_read(hotplug->done_fd, &(eventfd_t){0});
    pthread_join(hotplug->thread, nullptr);
    hotplug->is_probing = false;
    hotplug->on_probed(hotplug->data);
    if (hotplug->needs_probe)
        start_probe(hotplug);
}

void hotplug_init(struct hotplug *hotplug, struct event_loop *loop,
                  const struct device_list *devices, event_handler *on_probed, void *data) {
    *hotplug = (struct hotplug){.devices = devices,
                                .on_probed = on_probed,
                                .data = data,
                                .done_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    struct error error;
    if (!uevent_monitor_init(&hotplug->monitor, "drm", &error))
        log_warning("display hotplug is disabled: %s", error.message);
    event_source_init_fd(&hotplug->monitor_source, loop, hotplug->monitor.fd, on_uevent, hotplug);
    event_source_init_fd(&hotplug->done_source, loop, hotplug->done_fd, on_probe_done, hotplug);
    event_source_init_timer(&hotplug->edid_timer, loop, start_probe, hotplug);
}

void hotplug_finish(struct hotplug *hotplug) {
    if (hotplug->is_probing)
        pthread_join(hotplug->thread, nullptr);
    event_source_finish(&hotplug->edid_timer);
    event_source_finish(&hotplug->done_source);
    event_source_finish(&hotplug->monitor_source);
    uevent_monitor_finish(&hotplug->monitor);
    close(hotplug->done_fd);
}

void hotplug_schedule_edid_retry(struct hotplug *hotplug) {
    event_source_arm(&hotplug->edid_timer, get_time_ns() + EDID_RETRY_NS);
}
