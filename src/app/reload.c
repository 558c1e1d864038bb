#include "app/reload.h"

#include "config/settings.h"
#include "os/content_guard.h"
#include "os/shutdown.h"
#include "util/clock.h"
#include "util/log.h"

#include <sys/eventfd.h>

// time() may lag by a tick, and so be before the minute at which the timer fired.
static void check_schedule(void *data) {
    struct reloader *reloader = data;
    time_t now = (time_t)(get_clock_ns(CLOCK_REALTIME) / NS_PER_S);
    backend_set_off(reloader->backend, daily_range_contains(reloader->config->off, now));
}

static void apply_schedule(struct reloader *reloader) {
    minute_timer_finish(&reloader->minute_timer);
    if (reloader->config->off.start != reloader->config->off.end)
        minute_timer_init(&reloader->minute_timer, reloader->backend->context.loop, check_schedule,
                          reloader);
    check_schedule(reloader);
}

static void log_problems(const struct settings *settings) {
    log_warning_lines(&settings->environment_error);
    log_warning_lines(&settings->overrides);
    log_error(&settings->file_error);
}

static void watch_file(const struct reloader *reloader) {
    file_watcher_clear_paths(reloader->watcher);
    file_watcher_add_path(reloader->watcher, reloader->config->config_path);
}

static void reload_file(void *data) {
    struct reloader *reloader = data;
    struct config parsed;
    struct error error = {};
    watch_file(reloader);
    if (config_parse(&parsed, reloader->config->argv, &error) && parsed.settings->file_error.code) {
        error = parsed.settings->file_error;
        config_release(&parsed);
    }
    if (error.code) {
        log_error(&error);
        log_info("keeping the previous configuration");
        reloader->config->settings->file_error = error;
        return;
    }
    log_info("reloaded %s", parsed.config_path);
    log_problems(parsed.settings);
    log_set_verbose(parsed.verbose);
    content_guard_clear_faults();
    if (parsed.hud != reloader->config->hud)
        reloader->backend->context.playback->shows_hud = parsed.hud;
    config_release(reloader->config);
    *reloader->config = parsed;
    apply_schedule(reloader);
    backend_apply_config(reloader->backend);
}

static void on_reload_signal(void *data) {
    shutdown_read_reload_request();
    reload_file(data);
}

void reloader_init(struct reloader *reloader, struct event_loop *loop, struct backend *backend,
                   struct config *config) {
    *reloader = (struct reloader){.backend = backend, .config = config};
    if (config->command != COMMAND_SHOW)
        return;
    log_problems(config->settings);
    apply_schedule(reloader);
    if (!config->config_path)
        return;
    reloader->watcher = file_watcher_create(loop, reload_file, reloader);
    watch_file(reloader);
    if (config->kiosk)
        event_source_init_fd(&reloader->signal_source, loop, shutdown_make_sighup_reload(),
                             on_reload_signal, reloader);
}

void reloader_finish(struct reloader *reloader) {
    file_watcher_destroy(reloader->watcher);
    event_source_finish(&reloader->signal_source);
    minute_timer_finish(&reloader->minute_timer);
}
