#include "app/sequencer.h"

#include "app/layout.h"
#include "os/content_guard.h"
#include "util/clock.h"
#include "util/log.h"

static const double FADE_S = 0.5;

static struct playback *get_playback(const struct sequencer *sequencer) {
    return sequencer->context->playback;
}

static struct playlist_position get_position(const struct sequencer *sequencer) {
    const struct item *item = get_playback(sequencer)->item;
    return item ? item->position : sequencer->request.position;
}

static void request_scene(struct sequencer *sequencer, int scene_index,
                          struct playlist_position position, enum request_kind kind) {
    sequencer->request = (struct request){true, scene_index, position, kind};
}

// Returns false if there is no item to request.
static bool request_next_item(struct sequencer *sequencer, struct playlist_position position) {
    const struct item *current_item = get_playback(sequencer)->item;
    if (!playlist_advance(sequencer->context->config, &position) ||
        (sequencer->has_failure && playlist_position_equal(&position, &sequencer->first_failure)) ||
        (current_item && current_item->is_playlist_item &&
         playlist_position_equal(&position, &current_item->position) &&
         current_item->config.settings == sequencer->context->config->settings))
        return false;
    request_scene(sequencer, SCENE_OF_ITEM, position, REQUEST_ADVANCE);
    return true;
}

static void arm_item_timer(struct sequencer *sequencer, const struct item *item) {
    if (playlist_can_advance(sequencer->context->config))
        event_source_arm(&sequencer->item_timer,
                         get_time_ns() + (int64_t)(item->config.item_duration_s * NS_PER_S));
    else
        event_source_disarm(&sequencer->item_timer);
}

static struct item *take_request(struct sequencer *sequencer) {
    sequencer->loading = sequencer->request;
    sequencer->request.is_pending = false;
    struct item *item = item_create(sequencer->context->config, sequencer->loading.position,
                                    sequencer->loading.scene_index);
    item->options.canvas_size = sequencer->canvas_size =
        layout_get_largest_size(sequencer->devices, true);
    item->options.output_size = layout_get_largest_size(sequencer->devices, false);
    return item;
}

static void watch_files(struct sequencer *sequencer, const struct item *item) {
    if (!item->is_playlist_item)
        return;
    file_watcher_clear_paths(sequencer->file_watcher);
    for (int i = 0; i < item->content.files.files.count; i++)
        file_watcher_add_path(sequencer->file_watcher, item->content.files.files.items[i]->path);
}

static void accept_item(struct sequencer *sequencer, struct item *item) {
    struct playback *playback = get_playback(sequencer);
    // A skipped item stays in the status while the item after it is shown.
    if (!sequencer->has_failure)
        playback->content_error.code = ERROR_NONE;
    sequencer->has_failure = false;
    playback->min_frame_count = sequencer->loading.kind == REQUEST_RELOAD ? RELOAD_FRAME_COUNT : 0;
    if (sequencer->loading.kind == REQUEST_RELOAD)
        log_info("reloaded %s", item_get_name(item));
    else
        log_debug("loaded %s", item_get_name(item));
    watch_files(sequencer, item);
    // A file that is saved regularly must not keep the playlist from advancing.
    if (sequencer->loading.kind != REQUEST_RELOAD)
        arm_item_timer(sequencer, item);
    playback_set_item(playback, item);
}

static void reject_item(struct sequencer *sequencer, struct item *item, const struct error *cause) {
    struct playback *playback = get_playback(sequencer);
    bool is_skipped = sequencer->loading.kind == REQUEST_ADVANCE &&
                      playlist_can_advance(sequencer->context->config);
    playback->content_error = *cause;
    log_error(cause);
    if (playback->item)
        content_set_guarded(&playback->item->content);
    if (is_skipped) {
        log_warning("skipping %s", item_get_name(item));
        if (!sequencer->has_failure)
            sequencer->first_failure = item->position;
        sequencer->has_failure = true;
        if (!sequencer->request.is_pending && !request_next_item(sequencer, item->position)) {
            sequencer->has_failure = false;
            arm_item_timer(sequencer, item);
        }
    } else {
        watch_files(sequencer, item);
    }
    item_destroy(item);
}

static void finish_loading(struct sequencer *sequencer) {
    struct loader *loader = &sequencer->loader;
    struct item *item = loader_join(loader);
    if (!loader->is_loaded) {
        reject_item(sequencer, item, &loader->error);
        return;
    }
    double fade_s = MIN(FADE_S, item->config.item_duration_s / 2);
    int64_t fade_ns = sequencer->loading.kind == REQUEST_ADVANCE ? (int64_t)(fade_s * NS_PER_S) : 0;
    accept_item(sequencer, item);
    for (int i = 0; i < loader->target_count; i++)
        device_adopt_spare_scene(loader->targets[i].device, loader->targets[i].scene, fade_ns);
}

void sequencer_wait(struct sequencer *sequencer) {
    if (sequencer && sequencer->loader.item)
        finish_loading(sequencer);
}

static bool load_blocking(struct sequencer *sequencer, struct item *item, struct device *device,
                          struct error *error) {
    gl_context_make_current(device->gl);
    struct scene *scene =
        item_read_files(item, error) ? content_create_scene(&item->content, error) : nullptr;
    if (!scene)
        return false;
    accept_item(sequencer, item);
    device_set_scene(device, scene);
    return true;
}

// The fallback has no logo or text, because either may be what failed to load.
static bool load_triangle(struct sequencer *sequencer, struct device *device, struct error *error) {
    struct playback *playback = get_playback(sequencer);
    struct error cause = playback->content_error;
    log_warning("showing the triangle instead");
    sequencer->loading.kind = REQUEST_REPLACE;
    struct item *item =
        item_create(sequencer->context->config, get_position(sequencer), SCENE_TRIANGLE);
    item->options = (struct scene_options){.background = COLOR_UNSET};
    if (!load_blocking(sequencer, item, device, error)) {
        item_destroy(item);
        return false;
    }
    playback->content_error = cause;
    return true;
}

static bool can_load_in_background(const struct sequencer *sequencer) {
    return sequencer->context->config->command == COMMAND_SHOW &&
           devices_count_running_outputs(sequencer->devices) > 0;
}

bool sequencer_prepare_device(struct sequencer *sequencer, struct device *device,
                              struct error *error) {
    struct playback *playback = get_playback(sequencer);
    if (!device->instance.scene || device->instance.generation != playback->generation)
        sequencer_wait(sequencer);
    while (sequencer->request.is_pending && !sequencer->loader.item &&
           !can_load_in_background(sequencer)) {
        struct error cause = {};
        struct item *item = take_request(sequencer);
        if (load_blocking(sequencer, item, device, &cause))
            continue;
        bool is_fatal = !sequencer->context->config->kiosk &&
                        (!playback->item || sequencer->context->config->command != COMMAND_SHOW);
        if (is_fatal && !playlist_can_advance(sequencer->context->config)) {
            item_destroy(item);
            *error = cause;
            error->code = ERROR_FAILED;
            return false;
        }
        reject_item(sequencer, item, &cause);
        if (is_fatal && !sequencer->request.is_pending)
            return error_fail(error, "no item of the playlist can be shown");
    }
    if (device->instance.scene && device->instance.generation == playback->generation)
        return true;
    struct error cause = {};
    gl_context_make_current(device->gl);
    struct scene *scene =
        playback->item ? content_create_scene(&playback->item->content, &cause) : nullptr;
    if (scene) {
        device_set_scene(device, scene);
        return true;
    }
    if (cause.code)
        playback->content_error = cause;
    log_error(&cause);
    return load_triangle(sequencer, device, error);
}

void sequencer_start_request(struct sequencer *sequencer) {
    if (sequencer->loader.item || !can_load_in_background(sequencer))
        return;
    // An image is reduced, and text is wrapped, for one size.
    const struct item *current_item = get_playback(sequencer)->item;
    if (!sequencer->request.is_pending && content_depends_on_size(&current_item->content) &&
        !size_equal(sequencer->canvas_size, layout_get_largest_size(sequencer->devices, true)))
        request_scene(sequencer,
                      current_item->is_playlist_item ? SCENE_OF_ITEM : current_item->scene_index,
                      current_item->position, REQUEST_REPLACE);
    if (sequencer->request.is_pending)
        loader_start(&sequencer->loader, take_request(sequencer), sequencer->devices);
}

static void on_loaded(void *data) {
    struct sequencer *sequencer = data;
    finish_loading(sequencer);
    sequencer->context->listener.on_change(sequencer->context->listener.data);
}

static void advance_playlist(void *data) {
    struct sequencer *sequencer = data;
    const struct item *current_item = get_playback(sequencer)->item;
    // The next item may follow a reload, or replace one that is still pending.
    bool is_busy = (sequencer->loader.item && sequencer->loading.kind != REQUEST_RELOAD) ||
                   (sequencer->request.is_pending && sequencer->request.kind != REQUEST_RELOAD);
    if (current_item)
        arm_item_timer(sequencer, current_item);
    if (!is_busy && can_load_in_background(sequencer) &&
        request_next_item(sequencer, get_position(sequencer)))
        sequencer_start_request(sequencer);
}

static void on_file_saved(void *data) {
    struct sequencer *sequencer = data;
    const struct item *current_item = get_playback(sequencer)->item;
    struct playlist_position position = get_position(sequencer);
    content_guard_clear_faults();
    if (sequencer->request.is_pending)
        return;
    if (current_item && !playlist_has_position(sequencer->context->config, &position)) {
        advance_playlist(sequencer);
        return;
    }
    // The item that is being loaded replaces the changed one anyway.
    if (!sequencer->loader.item || sequencer->loading.kind != REQUEST_ADVANCE ||
        !playlist_can_advance(sequencer->context->config))
        request_scene(sequencer, SCENE_OF_ITEM, position, REQUEST_RELOAD);
    sequencer_start_request(sequencer);
}

static void watch_directories(struct sequencer *sequencer) {
    const struct config *config = sequencer->context->config;
    file_watcher_clear_paths(sequencer->directory_watcher);
    for (int i = 0; i < config_count_items(config); i++) {
        const char *directory = config_get_for_item(config, i).directory;
        if (directory)
            file_watcher_add_directory(sequencer->directory_watcher, directory);
    }
}

// The last item stays on the screen.
static void report_if_empty(struct sequencer *sequencer) {
    if (playlist_advance(sequencer->context->config, &PLAYLIST_START))
        return;
    struct error *error = &get_playback(sequencer)->content_error;
    error_fail(error, "%s is missing or has no shader or image; waiting for one",
               config_get_for_item(sequencer->context->config, 0).directory);
    log_warning("%s", error->message);
}

// A new file is loaded when the playlist reaches it, or at once if the current item is gone.
static void on_directory_changed(void *data) {
    struct sequencer *sequencer = data;
    const struct item *current_item = get_playback(sequencer)->item;
    watch_directories(sequencer);
    report_if_empty(sequencer);
    if (current_item &&
        (!current_item->is_playlist_item ||
         !playlist_has_position(sequencer->context->config, &current_item->position)))
        advance_playlist(sequencer);
}

void sequencer_restart_item(struct sequencer *sequencer) {
    struct playlist_position position = get_position(sequencer);
    watch_directories(sequencer);
    sequencer->has_failure = sequencer->request.is_pending = false;
    if (playlist_has_position(sequencer->context->config, &position))
        request_scene(sequencer, SCENE_OF_ITEM, position, REQUEST_ADVANCE);
    else if (!request_next_item(sequencer, PLAYLIST_START))
        report_if_empty(sequencer);
}

void sequencer_select_scene(struct sequencer *sequencer, int scene_index) {
    request_scene(sequencer, scene_index, get_position(sequencer), REQUEST_REPLACE);
}

// The user's file, if there is one, comes between the last built-in scene and the first.
void sequencer_select_next(struct sequencer *sequencer) {
    const struct config *config = sequencer->context->config;
    const struct request *last =
        sequencer->request.is_pending ? &sequencer->request : &sequencer->loading;
    if (playlist_can_advance(config)) {
        request_next_item(sequencer, last->position);
        return;
    }
    int item_scene = config_get_for_item(config, 0).scene;
    int index = MAX(last->scene_index == SCENE_OF_ITEM ? item_scene : last->scene_index, -1) + 1;
    if (index == SCENE_TEXT && !KMSTRI_TEXT)
        index++;
    sequencer_select_scene(sequencer, index < scene_get_count() ? index
                                      : item_scene < 0          ? SCENE_OF_ITEM
                                                                : 0);
}

void sequencer_fall_back(struct sequencer *sequencer, const struct error *cause) {
    struct playback *playback = get_playback(sequencer);
    if (playback->item->scene_index == SCENE_TRIANGLE)
        return;
    log_warning("showing the triangle instead");
    sequencer_select_scene(sequencer, SCENE_TRIANGLE);
    playback->content_error = *cause;
    sequencer->has_failure = true;
    sequencer->first_failure = playback->item->position;
}

static struct file_watcher *create_watcher(struct sequencer *sequencer, event_handler *on_saved) {
    return sequencer->context->config->command == COMMAND_SHOW
               ? file_watcher_create(sequencer->context->loop, on_saved, sequencer)
               : nullptr;
}

void sequencer_init(struct sequencer *sequencer, struct device_context *context,
                    struct device_list *devices) {
    *sequencer = (struct sequencer){
        .context = context, .devices = devices, .request.position = PLAYLIST_START};
    loader_init(&sequencer->loader, context->loop, on_loaded, sequencer);
    event_source_init_timer(&sequencer->item_timer, context->loop, advance_playlist, sequencer);
    sequencer->file_watcher = create_watcher(sequencer, on_file_saved);
    sequencer->directory_watcher = create_watcher(sequencer, on_directory_changed);
    sequencer_restart_item(sequencer);
}

void sequencer_finish(struct sequencer *sequencer) {
    file_watcher_destroy(sequencer->file_watcher);
    file_watcher_destroy(sequencer->directory_watcher);
    event_source_finish(&sequencer->item_timer);
    loader_finish(&sequencer->loader);
}
