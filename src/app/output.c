#include "app/output.h"

#include "app/device.h"
#include "app/frame_loop.h"
#include "app/negotiation.h"
#include "gl/fence_waiter.h"
#include "kms/framebuffer.h"
#include "os/content_guard.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/log.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool negotiate_with_fallback(struct output *output, struct error *error) {
    const struct config *config = &output->config;
    const struct gl_context *gl = output->device->gl;
    if (negotiate_mode(output->pipe, gl, config->mode, &output->mode, &output->buffer_layout,
                       error))
        return true;
    // A kiosk must show something after its display is replaced.
    bool may_ignore_mode = config->kiosk || (output->has_siblings && config->has_shared_mode);
    if (!may_ignore_mode || !mode_spec_is_set(&config->mode))
        return false;
    error_fail(&output->mode_error, "ignoring --mode: %s", error->message);
    log_warning("%s", output->mode_error.message);
    return negotiate_mode(output->pipe, gl, (struct mode_spec){}, &output->mode,
                          &output->buffer_layout, error);
}

void output_predict_mode(struct output *output) {
    output->needs_modeset = predict_mode(output->pipe, output->config.mode, &output->mode,
                                         &output->buffer_layout.format);
    output->buffer_layout.size = mode_get_size(&output->mode);
}

bool output_choose_mode(struct output *output, struct error *error) {
    drmModeModeInfo predicted = output->mode;
    if (!negotiate_with_fallback(output, error))
        return false;
    output->needs_modeset =
        !output->scanout_fb_id || memcmp(&predicted, &output->mode, sizeof predicted) != 0;
    return true;
}

static enum rotation get_rotation(const struct output *output) {
    if (output->config.rotate != CHOICE_UNSET)
        return output->config.rotate;
    return output->pipe ? kms_pipe_get_panel_rotation(output->pipe) : ROTATE_0;
}

struct output *output_create(struct device *device, const drmModeConnector *connector,
                             struct error *error) {
    struct output *output = xcalloc(1, sizeof *output);
    output->config = config_get_for_connector(device->context->config,
                                              connector ? connector_get_name(connector).text : "");
    const struct config *config = &output->config;
    output->device = device;
    output->instance = &device->instance;
    output->buffer_layout.size = config->size;
    TAILQ_INSERT_TAIL(&device->outputs, output, link);
    if (connector) {
        output->pipe = kms_pipe_create(device->kms, connector, error);
        if (!output->pipe) {
            output_destroy(output);
            return nullptr;
        }
    }
    output->rotation = get_rotation(output);
    // `info` only negotiates, and has no event loop.
    if (device->context->loop) {
        event_source_init_timer(&output->timer, device->context->loop, output_handle_timer, output);
        event_source_set_idle_priority(&output->timer);
    }
    return output;
}

static enum pacing get_pacing(const struct config *config) {
    if (config->command == COMMAND_RENDER)
        return PACING_EAGER;
    return config->uncapped || config->offscreen ? PACING_UNCAPPED : config->pacing;
}

void output_reset_renderer(struct output *output) {
    crossfade_finish(&output->crossfade);
    renderer_destroy(output->renderer);
    output->renderer = renderer_create(
        output->device->gl, (struct renderer_options){output->config.keep_aspect,
                                                      output->config.redraw == REDRAW_FULL});
}

static struct scheduler_config get_timing(const struct output *output) {
    const struct config *config = &output->config;
    if (!output->pipe)
        return (struct scheduler_config){.pacing = get_pacing(config),
                                         .period_ns =
                                             llround(NS_PER_S / (config->fps ?: DEFAULT_FPS))};
    return (struct scheduler_config){get_pacing(config), mode_get_period_ns(&output->mode),
                                     kms_pipe_has_vblank(output->pipe), config->fps};
}

void output_start(struct output *output) {
    output_reset_renderer(output);
    output->awaits_modeset = false;
    if (output->pipe)
        snprintf(output->label, sizeof output->label, "%s %s", output->pipe->name.text,
                 mode_get_name(&output->mode).text);
    else
        snprintf(output->label, sizeof output->label, "%dx%d", output->buffer_layout.size.width,
                 output->buffer_layout.size.height);
    log_debug("starting %s", output->label);
    frame_queue_init(&output->queue, get_timing(output), !output->pipe);
    cpufreq_init(&output->cpufreq, "");

    output->fence_waiter = fence_waiter_create(output->device->gl);
    event_source_init_fd(&output->fence_source, output->device->context->loop,
                         fence_waiter_get_fd(output->fence_waiter), output_handle_fence, output);
    output_advance(output);
}

bool output_is_started(const struct output *output) {
    return output->renderer != nullptr;
}

bool output_is_running(const struct output *output) {
    return output_is_started(output) && !output->failure && !output->is_draining;
}

bool output_drain(struct output *output) {
    bool has_pending_flip =
        !output->failure && frame_queue_count_frames(&output->queue, FRAME_COMMITTED) > 0;
    output->is_draining |= has_pending_flip;
    if (has_pending_flip)
        output_advance(output);
    return has_pending_flip;
}

static void stop_frame_loop(struct output *output) {
    event_source_finish(&output->fence_source);
    fence_waiter_destroy(output->fence_waiter);
    gl_context_make_current(output->device->gl);
    crossfade_finish(&output->crossfade);
    for (int i = 0; i < output->queue.frame_count; i++) {
        if (output->queue.frames[i].state == FRAME_ON_GPU)
            content_guard_leave();
        buffer_release(output->queue.frames[i].buffer);
    }
    buffer_release(output->scanout_buffer);
    swapchain_destroy(output->swapchain);
    renderer_destroy(output->renderer);
    cpufreq_finish(&output->cpufreq);
    free(output->hud.image.pixels);
}

void output_report_failure(struct output *output, enum output_failure failure,
                           const struct error *error) {
    const struct output_listener *listener = &output->device->context->listener;
    output->failure = failure;
    event_source_disarm(&output->timer);
    listener->on_failure(listener->data, output, error);
}

static bool would_select_same_mode(const struct output *output, struct mode_spec previous) {
    const struct mode_spec *spec = &output->config.mode;
    drmModeModeInfo mode;
    return (size_equal(spec->size, previous.size) && spec->refresh_hz == previous.refresh_hz &&
            spec->is_interlaced == previous.is_interlaced &&
            memcmp(&spec->timings, &previous.timings, sizeof previous.timings) == 0) ||
           (!output->mode_error.code && predict_mode(output->pipe, *spec, &mode, &(uint32_t){0}) &&
            memcmp(&mode, &output->mode, sizeof mode) == 0);
}

void output_apply_config(struct output *output) {
    struct config previous = output->config;
    output->config =
        config_get_for_connector(output->device->context->config, output->pipe->name.text);
    output->rotation = get_rotation(output);
    output->has_stale_mode |= !would_select_same_mode(output, previous.mode);
    if (!output_is_started(output))
        return;
    gl_context_make_current(output->device->gl);
    if (previous.keep_aspect != output->config.keep_aspect ||
        previous.redraw != output->config.redraw)
        output_reset_renderer(output);
    if (previous.pacing != output->config.pacing || previous.fps != output->config.fps)
        scheduler_init(&output->queue.scheduler, get_timing(output));
}

double output_get_scale(const struct output *output) {
    return output->device->context->playback->item->config.scale;
}

// Also ends the signal, so that the next modeset retrains the link even if the mode is the same.
static void disable_pipe(const struct output *output) {
    struct error error = {};
    log_debug("disabling %s", output->pipe->name.text);
    if (!device_commit_modeset(output->device, &(struct kms_state){.pipe = output->pipe}, 1,
                               &(bool){false}, &error))
        log_debug("%s", error.message);
}

void output_destroy(struct output *output) {
    struct device *device = output->device;
    output->is_draining = true;
    if (output->scanout_fb_id && kms_device_is_master(device->kms))
        disable_pipe(output);
    if (output_is_started(output))
        stop_frame_loop(output);
    event_source_finish(&output->timer);
    framebuffer_destroy(device->kms, output->placeholder_fb_id);
    kms_pipe_destroy(output->pipe);
    TAILQ_REMOVE(&device->outputs, output, link);
    free(output);
}

bool output_prepare_modeset(struct output *output, struct kms_state *state, struct error *error) {
    const struct item *item = output->device->context->playback->item;
    struct config config =
        item ? item->config : config_get_for_item(output->device->context->config, 0);
    struct color color = color_get_or(
        config.background, scene_get_placeholder_color(item ? item->scene_index : config.scene));
    framebuffer_destroy(output->device->kms, output->placeholder_fb_id);
    output->placeholder_fb_id =
        framebuffer_create_solid(output->device->kms, output->buffer_layout.size,
                                 output->buffer_layout.format, color, error);
    *state = kms_state_create(output->pipe, &output->mode, output->placeholder_fb_id);
    return output->placeholder_fb_id != 0;
}

void output_record_modeset(struct output *output, bool is_pending) {
    output->scanout_fb_id = output->placeholder_fb_id;
    output->awaits_modeset = is_pending;
    if (is_pending) {
        output->next_action.type = FRAME_ACTION_TIMEOUT;
        event_source_arm(&output->timer, get_time_ns() + MODESET_TIMEOUT_MS * NS_PER_MS);
    }
}

bool output_needs_reconfigure(const struct output *output, const drmModeConnector *connector) {
    return output->failure || output->is_draining || output->has_stale_mode ||
           !(output_is_started(output) || output->awaits_modeset) ||
           kms_pipe_needs_reconfigure(output->pipe, connector);
}
