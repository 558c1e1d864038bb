#include "app/service.h"

#include "app/frame_loop.h"
#include "config/settings.h"
#include "os/notify.h"
#include "util/clock.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>

static const int64_t MAX_INTERVAL_NS = 2 * NS_PER_S;
// Loading Mesa from a slow SD card, listing every font or compiling can outlast the watchdog.
static const int64_t LOAD_TIMEOUT_NS = 90 * NS_PER_S;
enum { STATUS_CAPACITY = 1024 };

// A newline would start another assignment. systemd drops a status that is not UTF-8, and removes
// single backslashes.
static void send_status(const char status[STATUS_CAPACITY]) {
    char escaped[2 * STATUS_CAPACITY], *end = escaped;
    for (const unsigned char *byte = (const unsigned char *)status; *byte; byte++) {
        *end++ = *byte < ' ' || *byte > '~' ? '?' : (char)*byte;
        if (*byte == '\\')
            *end++ = '\\';
    }
    notify_send("READY=1\nSTATUS=%.*s", (int)(end - escaped), escaped);
}

static void append_error(char status[STATUS_CAPACITY], const struct error *error) {
    if (error->code)
        string_append(status, STATUS_CAPACITY, "; %.*s", (int)strcspn(error->message, "\n"),
                      error->message);
}

static void append_output(char status[STATUS_CAPACITY], const struct output *output,
                          bool is_first) {
    string_append(status, STATUS_CAPACITY, "%s on %s at %s, ", is_first ? "" : ";",
                  output->pipe->name.text, mode_get_name(&output->mode).text);
    double fps = frame_totals_get_fps(frame_counters_sum_last_second(&output->counters));
    if (output_is_idle(output))
        string_append(status, STATUS_CAPACITY, "idle");
    else
        string_append(status, STATUS_CAPACITY, fps > 0 ? "%.1f fps" : "starting", fps);
    string_append(status, STATUS_CAPACITY,
                  output->queue.scheduler.has_vblank ? ", %" PRIu64 " missed vblanks"
                                                     : ", no vblank",
                  output->counters.totals.missed_vblanks);
    append_error(status, &output->mode_error);
}

static void append_config_errors(char status[STATUS_CAPACITY], const struct config *config) {
    append_error(status, &config->settings->file_error);
    append_error(status, &config->settings->environment_error);
}

static void send_running_status(const struct backend *backend) {
    const struct playback *playback = backend->context.playback;
    char status[STATUS_CAPACITY];
    snprintf(status, sizeof status, "%s",
             playback->item ? item_get_name(playback->item) : "loading");
    for (const struct output *output = nullptr;
         (output = devices_get_next_output(&backend->devices, output));)
        if (output->pipe && output_is_started(output))
            append_output(status, output,
                          output == devices_get_next_output(&backend->devices, nullptr));
    append_config_errors(status, backend->context.config);
    append_error(status, &playback->content_error);
    append_error(status, &backend->selection_error);
    send_status(status);
}

void service_handle_backend_state(struct service *service) {
    const struct backend *backend = service->backend;
    if (backend->state == BACKEND_LOADING) {
        service->progress_ns = get_time_ns();
        notify_send("EXTEND_TIMEOUT_USEC=%" PRId64, LOAD_TIMEOUT_NS / NS_PER_US);
    } else if (backend->state == BACKEND_RUNNING) {
        send_running_status(backend);
    } else if (backend->state == BACKEND_OFF) {
        const struct config *config = backend->context.config;
        char status[STATUS_CAPACITY];
        snprintf(status, sizeof status, "Off until %02d:%02d", config->off.end / 60,
                 config->off.end % 60);
        append_config_errors(status, config);
        send_status(status);
    } else if (backend->state == BACKEND_WAITING) {
        char status[STATUS_CAPACITY];
        snprintf(status, sizeof status, "Waiting: %.*s", (int)strcspn(backend->error.message, ";"),
                 backend->error.message);
        append_config_errors(status, backend->context.config);
        send_status(status);
    }
}

// Under a low --fps, the next frame may be due later than the watchdog's timeout.
static int64_t get_progress_ns(const struct backend *backend, const struct output *output) {
    const struct frame_record *newest = frame_counters_get_record(&output->counters, 0);
    if (!newest)
        return 0;
    if (backend->state != BACKEND_RUNNING)
        return newest->cpu_start_ns;
    return newest->flip_ns + scheduler_get_frame_period_ns(&output->queue.scheduler);
}

// Send WATCHDOG=1 only if each output has presented a newer frame, is idle or is being retried; the
// event loop keeps running during a GPU hang.
static void on_timer(void *data) {
    struct service *service = data;
    const struct backend *backend = service->backend;
    int64_t now_ns = get_time_ns(), progress_ns = now_ns;
    for (const struct output *output = nullptr;
         (output = devices_get_next_output(&backend->devices, output));) {
        if (output_is_running(output) && !output_is_idle(output))
            progress_ns = MIN(progress_ns, get_progress_ns(backend, output));
    }
    if (progress_ns > service->progress_ns) {
        service->progress_ns = progress_ns;
        notify_send("WATCHDOG=1");
        if (backend->state == BACKEND_RUNNING || backend->state == BACKEND_LOADING)
            send_running_status(backend);
        else
            service_handle_backend_state(service);
    }
    event_source_arm(&service->timer, now_ns + service->interval_ns);
}

void service_init(struct service *service, struct event_loop *loop, const struct backend *backend) {
    *service = (struct service){.backend = backend, .interval_ns = MAX_INTERVAL_NS};
    if (!notify_is_enabled())
        return;
    int64_t watchdog_ns = strtoll(getenv("WATCHDOG_USEC") ?: "", nullptr, 10) * NS_PER_US;
    if (watchdog_ns > 0)
        service->interval_ns = MIN(service->interval_ns, watchdog_ns / 4);
    event_source_init_timer(&service->timer, loop, on_timer, service);
    event_source_arm(&service->timer, get_time_ns() + service->interval_ns);
}

void service_finish(struct service *service) {
    event_source_finish(&service->timer);
}
