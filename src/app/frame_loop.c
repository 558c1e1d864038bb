#include "app/frame_loop.h"

#include "app/device.h"
#include "gl/fence_waiter.h"
#include "kms/framebuffer.h"
#include "os/content_guard.h"
#include "render/hud.h"
#include "render/renderer.h"
#include "util/clock.h"
#include "util/log.h"

#include <string.h>

// Redrawing the HUD in every frame would add half to the cost of the frames that it measures.
static const int64_t HUD_UPDATE_INTERVAL_NS = 200 * NS_PER_MS;

static void report_frame(struct output *output, const struct frame_record *record) {
    const struct output_listener *listener = &output->device->context->listener;
    if (record->missed_vblanks)
        log_debug("%s missed %u vblanks: the frame started %.1f ms late, rendered in %.1f ms, and "
                  "was committed %+.1f ms from its vblank",
                  output->label, record->missed_vblanks,
                  (double)(record->cpu_start_ns - record->planned_ns) / NS_PER_MS,
                  (double)record->render_ns / NS_PER_MS,
                  (double)(record->commit_ns - record->target_ns) / NS_PER_MS);
    frame_counters_add(&output->counters, record);
    scaling_record_frame(output, record);
    listener->on_frame(listener->data, output, record);
}

static bool has_playback_changed(const struct output *output) {
    return output->drawn_change_count != output->device->context->playback->change_count;
}

// bench, render and --count draw every frame, even of a static scene.
static bool needs_frame(const struct output *output) {
    const struct device_context *context = output->device->context;
    return has_playback_changed(output) || output->instance->scene->is_animated ||
           output->crossfade.buffer || context->playback->shows_hud ||
           context->config->frame_count > 0 || context->config->command != COMMAND_SHOW ||
           output->instance->frame_count < context->playback->min_frame_count;
}

bool output_is_idle(const struct output *output) {
    return output->queue.frame_count == 0 && !needs_frame(output);
}

static bool update_swapchain(struct output *output, struct render_surface surface,
                             struct error *error) {
    struct swapchain_params *params = &output->swapchain_params;
    struct surface_requirements requirements =
        renderer_get_requirements(output->renderer, output->instance->scene, surface);
    if (output->swapchain && size_equal(params->size, surface.buffer_size) &&
        memcmp(&params->requirements, &requirements, sizeof requirements) == 0)
        return true;
    struct buffer_layout layout = output->buffer_layout;
    layout.size = surface.buffer_size;
    swapchain_destroy(output->swapchain);
    output->swapchain = swapchain_create(output->device->gl, layout, requirements, error);
    *params = (struct swapchain_params){surface.buffer_size, requirements};
    return output->swapchain != nullptr;
}

static const struct overlay *update_hud(struct output *output, const struct frame_record *record) {
    if (!output->device->context->playback->shows_hud)
        return nullptr;
    if (record->is_warm_up ||
        record->cpu_start_ns - output->hud_update_ns >= HUD_UPDATE_INTERVAL_NS) {
        free(output->hud.image.pixels);
        output->hud.image = hud_draw_image(&output->counters,
                                           scheduler_get_frame_period_ns(&output->queue.scheduler),
                                           output->has_siblings ? output->label : "");
        output->hud.version++;
        output->hud_update_ns = record->cpu_start_ns;
    }
    return &output->hud;
}

static struct size get_largest_scene_size(const struct device *device) {
    struct size largest = {};
    struct output *output;
    TAILQ_FOREACH (output, &device->outputs, link) {
        struct size size = output_is_running(output)
                               ? renderer_get_scene_size(output->renderer, device->instance.scene,
                                                         scaling_get_surface(output))
                               : largest;
        if (size.width * size.height > largest.width * largest.height)
            largest = size;
    }
    return largest;
}

static bool update_input(struct output *output, struct frame_record *record, struct error *error) {
    struct scene_instance *instance = output->instance;
    if (output->input_generation == instance->generation)
        output->input.output_frame_index++;
    else
        output->input = (struct scene_input){.output_label = output->label};
    output->input_generation = instance->generation;
    // Headless, time advances one period per frame, so that every board draws the same frames.
    int64_t period_ns = scheduler_get_frame_period_ns(&output->queue.scheduler);
    // A vblank can come sooner than was predicted for the previous frame.
    output->frame_time_ns = output->pipe ? MAX(record->target_ns, output->frame_time_ns)
                                         : output->frame_time_ns + period_ns;
    record->input_ns = playback_sample_input(output->device->context->playback, instance->scene,
                                             output->index, output->frame_time_ns, &output->input);
    output->input.largest_size = get_largest_scene_size(output->device);
    if ((!instance->frame_count || device_get_fastest_output(output->device) == output) &&
        !playback_advance_instance(instance, &output->input, period_ns, error))
        return false;
    output->input.frame_index = instance->frame_count - 1;
    output->input.delta_s = instance->delta_s;
    return true;
}

static bool render_frame(struct output *output, struct frame *frame, struct error *error) {
    struct playback *playback = output->device->context->playback;
    struct scene_instance *instance = output->instance;
    struct scheduler *scheduler = &output->queue.scheduler;
    struct render_surface surface = scaling_get_surface(output);
    if (!update_swapchain(output, surface, error) ||
        !swapchain_acquire_buffer(output->swapchain, &surface.buffer_age, error))
        return false;
    if (has_playback_changed(output))
        renderer_reset_damage(output->renderer);
    output->drawn_change_count = playback->change_count;

    if (!update_input(output, &frame->record, error))
        return false;
    if (frame->record.input_ns && instance->scene->uses_pointer)
        scheduler_record_input(scheduler, frame->record.cpu_start_ns);
    scheduler_record_max_slowdown(scheduler, cpufreq_get_max_slowdown(&output->cpufreq));
    if (!renderer_draw_frame(output->renderer, instance->scene, &output->input, surface,
                             update_hud(output, &frame->record), &frame->bounds, error))
        return false;
    if (crossfade_update(&output->crossfade, output->frame_time_ns) &&
        !renderer_draw_fade(output->renderer, surface, &output->crossfade.frame, error))
        return false;
    frame->size = output->drawn_size = surface.size;
    frame->flush_ns = get_time_ns();
    frame->buffer = swapchain_swap_buffers(output->swapchain, error);
    return frame->buffer != nullptr;
}

static void record_gpu_done(struct output *output, int64_t done_ns) {
    frame_queue_record_gpu_done(&output->queue, done_ns);
    content_guard_leave();
}

static void draw_frame(struct output *output) {
    struct frame frame = frame_queue_begin_frame(&output->queue, get_time_ns());
    frame.record.is_warm_up = has_playback_changed(output);
    content_guard_enter(frame.record.is_warm_up ? GUARD_FIRST_FRAME : GUARD_FRAME,
                        output->pipe ? output->pipe->device->fd : -1);
    struct error error;
    bool is_done;
    if (!render_frame(output, &frame, &error) ||
        !fence_waiter_submit(output->fence_waiter, &is_done, &error)) {
        buffer_release(frame.buffer);
        content_guard_leave();
        output_report_failure(output, FAILURE_DRAWING, &error);
        return;
    }
    struct gbm_bo *bo = ((const struct buffer *)frame.buffer)->bo;
    frame.record.is_warm_up |= bo && !framebuffer_exists_for_bo(bo);
    frame_queue_submit_frame(&output->queue, frame, get_time_ns());
    if (is_done)
        record_gpu_done(output, get_time_ns());
}

static void discard_frame(struct output *output, struct frame *ready) {
    struct frame frame = frame_queue_discard_frame(&output->queue, ready);
    buffer_release(frame.buffer);
    report_frame(output, &frame.record);
}

void output_advance(struct output *output) {
    output->queue.scheduler.contention = device_get_contention(output->device, output);
    while (!output->failure) {
        struct frame_action action = frame_queue_plan_action(
            &output->queue, needs_frame(output) && !output->is_draining, get_time_ns());
        output->next_action = action;
        if (action.type == FRAME_ACTION_COMMIT) {
            if (output->is_draining || !page_flip_commit_frame(output, action.frame))
                return;
        } else if (action.type == FRAME_ACTION_DISCARD) {
            discard_frame(output, action.frame);
        } else if (action.deadline_ns == NO_DEADLINE) {
            event_source_disarm(&output->timer);
            return;
        } else {
            event_source_arm(&output->timer, action.deadline_ns);
            return;
        }
    }
}

// The timer has idle priority, so a page-flip event that has arrived is never taken for a timeout.
void output_handle_timer(void *data) {
    struct output *output = data;
    if (output->next_action.type == FRAME_ACTION_DRAW) {
        draw_frame(output);
    } else if (output->next_action.type == FRAME_ACTION_TIMEOUT) {
        struct error error;
        error_set(&error, ERROR_UNSUPPORTED, "%s timed out after %d ms on %s (CRTC %u)",
                  output->awaits_modeset ? "modeset" : "page flip",
                  output->awaits_modeset ? MODESET_TIMEOUT_MS : PAGE_FLIP_TIMEOUT_MS,
                  output->pipe->name.text, output->pipe->crtc.id);
        output_report_failure(output, FAILURE_PRESENTING, &error);
    }
    output_advance(output);
}

void output_handle_fence(void *data) {
    struct output *output = data;
    int64_t done_ns = fence_waiter_read_signal_time(output->fence_waiter);
    if (done_ns)
        record_gpu_done(output, done_ns);
    output_advance(output);
}

void output_handle_page_flip(struct output *output, const struct page_flip_event *event) {
    if (output->awaits_modeset && !output->failure) {
        output_start(output);
        return;
    }
    // The event may belong to the output that had this CRTC before.
    if (frame_queue_count_frames(&output->queue, FRAME_COMMITTED) == 0)
        return;
    struct frame frame = frame_queue_record_page_flip(&output->queue, event->presentation_time_ns,
                                                      event->sequence, get_time_ns());
    // Only now has the display stopped reading the previous framebuffer.
    buffer_release(output->scanout_buffer);
    framebuffer_destroy(output->device->kms, output->placeholder_fb_id);
    output->scanout_buffer = frame.buffer;
    output->scanout_fb_id = page_flip_get_framebuffer(output, frame.buffer, &(struct error){});
    output->placeholder_fb_id = 0;
    page_flip_record_presentation(output, &frame);
    report_frame(output, &frame.record);
    const struct output_listener *listener = &output->device->context->listener;
    if (output->is_draining)
        listener->on_drained(listener->data);
    output_advance(output);
}
