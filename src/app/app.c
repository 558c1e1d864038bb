#include "app/app.h"

#include "app/backend.h"
#include "app/reload.h"
#include "app/service.h"
#include "app/synthetic_input.h"
#include "input/reader.h"
#include "input/terminal.h"
#include "kms/console.h"
#include "os/content_guard.h"
#include "os/file_watcher.h"
#include "os/restore_helper.h"
#include "os/shutdown.h"
#include "os/vt.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/log.h"

#include <sys/prctl.h>
#include <unistd.h>

// The kernel ignores a switch to a VT that does not exist, and then no event comes.
static const int64_t VT_SWITCH_TIMEOUT_NS = 500 * NS_PER_MS;
// A shell sends no signal when it moves a running job to the foreground.
static const int64_t FOREGROUND_POLL_NS = 250 * NS_PER_MS;

struct app {
    struct config config;        // a reload replaces it
    bool is_kiosk, is_benchmark; // constant, for the input thread
    struct event_loop *loop;
    struct playback playback;
    struct backend backend;
    struct service service;
    struct reloader reloader;
    struct synthetic_input synthetic_input;

    struct terminal terminal;
    pid_t restore_helper;       // 0 for render, as is the input
    struct input_reader *input; // nullptr for render
    int active_vt_fd, own_vt;   // -1 and 0 unless VTs may be switched
    struct event_source shutdown_source, action_source, vt_source, vt_timer, duration_timer,
        terminal_timer;

    // Of the current app_run.
    frame_handler *on_frame; // nullptr once it is stopping
    void *data;
    int64_t duration_ns;
    bool has_first_frame;
    enum app_result result;
};

static void request_stop(struct app *app, enum app_result result) {
    app->result = MAX(app->result, result);
    app->on_frame = nullptr;
    event_loop_stop(app->loop);
}

static void on_shutdown_request(void *data) {
    request_stop(data, APP_INTERRUPTED);
}

static void on_duration_timer(void *data) {
    request_stop(data, APP_STOPPED);
}

static void start_duration_timer(struct app *app) {
    if (app->duration_ns)
        event_source_arm(&app->duration_timer, get_time_ns() + app->duration_ns);
}

static void record_start(struct app *app) {
    if (!app->has_first_frame)
        start_duration_timer(app);
    app->has_first_frame = true;
}

static void on_backend_frame(void *data, struct output *output, const struct frame_record *record) {
    struct app *app = data;
    record_start(app);
    if (app->config.synthetic_input)
        synthetic_input_handle_frame(&app->synthetic_input, output, record);
    if (app->on_frame && !app->on_frame(app->data, output, record))
        request_stop(app, APP_STOPPED);
}

static void on_backend_state(void *data) {
    struct app *app = data;
    const struct backend *backend = &app->backend;
    if (backend->state == BACKEND_FAILED)
        request_stop(app, APP_FAILED);
    if (backend->state == BACKEND_OFF)
        record_start(app);
    service_handle_backend_state(&app->service);
    if (config_is_headless(&app->config) || backend->state == BACKEND_FAILED)
        return;
    // Release the evdev grabs while another process is DRM master.
    if (backend->state == BACKEND_WAITING && backend->error.code == ERROR_MASTER_BUSY)
        input_reader_close_devices(app->input);
    else
        input_reader_open_devices(app->input);
}

static void on_vt_change(void *data) {
    struct app *app = data;
    bool is_active = vt_get_active(app->active_vt_fd) == app->own_vt;
    if (is_active && app->backend.state == BACKEND_SUSPENDED) {
        app->playback.keys = (struct key_state){};
        backend_resume(&app->backend);
    } else if (!is_active && app->has_first_frame) {
        backend_suspend(&app->backend);
        input_reader_close_devices(app->input);
    }
}

static void switch_vt(struct app *app, int vt) {
    if (!app->own_vt || vt == app->own_vt)
        return;
    backend_suspend(&app->backend); // first, so that a compositor on that VT can become DRM master
    input_reader_forward_vt_switch(app->input, vt);
    input_reader_close_devices(app->input);
    event_source_arm(&app->vt_timer, get_time_ns() + VT_SWITCH_TIMEOUT_NS);
}

// Runs on the input thread, so that quitting works while the main thread is in the GL driver.
static bool filter_action(void *data, struct action action) {
    const struct app *app = data;
    if (app->is_kiosk)
        return false;
    if (action.kind == ACTION_QUIT)
        request_shutdown();
    if (action.kind == ACTION_QUIT || app->is_benchmark)
        return false;
    if (action.kind == ACTION_SWITCH_VT)
        start_shutdown_timeout();
    return true;
}

static void on_action(void *data) {
    struct app *app = data;
    struct action action = input_reader_pop_action(app->input);
    key_state_record_event(&app->playback.keys, action.key_code, action.is_pressed);
    const struct output *output = devices_get_next_output(&app->backend.devices, nullptr);
    const struct scene *scene = output ? output->instance->scene : nullptr;
    if (action.kind == ACTION_SWITCH_VT) {
        switch_vt(app, action.number);
        cancel_shutdown_timeout();
    } else if (action.key_code && scene && scene->uses_keyboard) {
        return;
    } else if (action.kind != ACTION_NONE) {
        if (action.kind == ACTION_TOGGLE_HUD)
            playback_toggle_hud(&app->playback);
        else if (action.kind == ACTION_NEXT_SCENE)
            sequencer_select_next(&app->backend.sequencer);
        else if (action.number < scene_get_count())
            sequencer_select_scene(&app->backend.sequencer, action.number);
        backend_reconcile(&app->backend);
    }
}

// Runs in the restore helper.
static void restore_after_crash(void *data) {
    terminal_restore(data);
    kms_restore_console();
}

// Async-signal-safe, for the content guard.
static void restore_terminal(void *data) {
    const struct app *app = data;
    terminal_restore(&app->terminal);
    restore_helper_stop(app->restore_helper);
}

static void check_terminal(void *data) {
    struct app *app = data;
    if (!app->terminal.is_modified)
        terminal_disable_canonical_mode(&app->terminal);
    if (app->terminal.is_modified)
        input_reader_add_terminal(app->input);
    else if (terminal_is_in_background())
        event_source_arm(&app->terminal_timer, get_time_ns() + FOREGROUND_POLL_NS);
}

static void init_signals_and_input(struct app *app) {
    int shutdown_fd = shutdown_init(app->config.command == COMMAND_BENCH
                                        ? "kmstri: error: stopped during a frame; no report\n"
                                        : nullptr);
    terminal_disable_canonical_mode(&app->terminal);
    app->restore_helper = restore_helper_start(restore_after_crash, &app->terminal);
    if (app->config.kiosk)
        content_guard_enable_restart(app->config.argv, restore_terminal, app);
    event_source_init_fd(&app->shutdown_source, app->loop, shutdown_fd, on_shutdown_request, app);
    app->input = input_reader_create(&app->playback.pointer, filter_action, app);
    event_source_init_timer(&app->terminal_timer, app->loop, check_terminal, app);
    check_terminal(app);
    event_source_init_fd(&app->action_source, app->loop, input_reader_get_fd(app->input), on_action,
                         app);
}

static void init_vt_switching(struct app *app) {
    app->active_vt_fd = vt_open_active_file();
    app->own_vt = vt_get_active(app->active_vt_fd);
    event_source_init_timer(&app->vt_timer, app->loop, on_vt_change, app);
    if (app->own_vt)
        event_source_init_sysfs(&app->vt_source, app->loop, app->active_vt_fd, on_vt_change, app);
}

struct app *app_create(const struct config *config) {
    // While khugepaged collapses the heap into huge pages, a frame stalls for milliseconds.
    prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L);
    struct app *app = xcalloc(1, sizeof *app);
    *app = (struct app){.config = config_retain(*config),
                        .is_kiosk = config->kiosk,
                        .is_benchmark = config->command == COMMAND_BENCH,
                        .loop = event_loop_create(),
                        .active_vt_fd = -1};
    playback_init(&app->playback, config);
    synthetic_input_init(&app->synthetic_input, app->loop, &app->playback.pointer);
    event_source_init_timer(&app->duration_timer, app->loop, on_duration_timer, app);
    if (config->command != COMMAND_RENDER)
        init_signals_and_input(app);
    if (config->command == COMMAND_SHOW && !config->kiosk)
        init_vt_switching(app);
    backend_init(&app->backend, app->loop, &app->config, &app->playback,
                 (struct backend_listener){on_backend_frame, on_backend_state, app});
    service_init(&app->service, app->loop, &app->backend);
    reloader_init(&app->reloader, app->loop, &app->backend, &app->config);
    return app;
}

void app_destroy(struct app *app) {
    service_finish(&app->service);
    synthetic_input_finish(&app->synthetic_input);
    backend_finish(&app->backend);
    reloader_finish(&app->reloader);
    event_source_finish(&app->duration_timer);
    event_source_finish(&app->terminal_timer);
    event_source_finish(&app->vt_timer);
    event_source_finish(&app->vt_source);
    event_source_finish(&app->action_source);
    event_source_finish(&app->shutdown_source);
    if (app->active_vt_fd >= 0)
        close(app->active_vt_fd);
    if (app->input) {
        input_reader_destroy(app->input);
        restore_terminal(app);
        shutdown_finish();
    }
    playback_finish(&app->playback);
    event_loop_destroy(app->loop);
    config_release(&app->config);
    free(app);
}

void app_restart_devices(struct app *app) {
    backend_suspend(&app->backend);
    backend_resume(&app->backend);
}

void app_restart_clock(struct app *app) {
    playback_reset_clock(&app->playback);
}

void app_select_workload(struct app *app, int workload, double load) {
    app->config.workload = workload;
    app->config.load = load;
    sequencer_select_scene(&app->backend.sequencer, SCENE_OF_ITEM);
    backend_reconcile(&app->backend);
}

enum app_result app_run(struct app *app, int64_t duration_ns, frame_handler *on_frame, void *data) {
    app->on_frame = on_frame;
    app->data = data;
    app->duration_ns = duration_ns;
    if (app->has_first_frame)
        start_duration_timer(app);
    if (app->result == APP_STOPPED)
        event_loop_run(app->loop);
    event_source_disarm(&app->duration_timer);
    return app->result;
}
