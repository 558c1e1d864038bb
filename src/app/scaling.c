#include "app/device.h"

#include "kms/framebuffer.h"
#include "util/clock.h"
#include "util/log.h"

struct kms_state scaling_create_state(const struct output *output, uint32_t framebuffer_id,
                                      struct size buffer_size, struct size source_size) {
    struct kms_state state = kms_state_create(output->pipe, &output->mode, framebuffer_id);
    state.source = rect_flip_y(rect_from_size(source_size), buffer_size);
    return state;
}

// The framebuffer in scanout has the right modifier, but is too small after a lower fixed scale.
static bool test_source_size(const struct output *output, struct size size, struct error *error) {
    const struct kms_device *device = output->device->kms;
    struct size scanout_size =
        output->scanout_buffer ? output->scanout_buffer->size : output->buffer_layout.size;
    if (size.width <= scanout_size.width && size.height <= scanout_size.height) {
        struct kms_state state =
            scaling_create_state(output, output->scanout_fb_id, scanout_size, size);
        return kms_test_state(&state, 1, KMS_PAGE_FLIP, error);
    }
    uint32_t id = framebuffer_create_solid(device, size, output->buffer_layout.format,
                                           (struct color){}, error);
    struct kms_state state = scaling_create_state(output, id, size, size);
    bool is_accepted = id && kms_test_state(&state, 1, KMS_PAGE_FLIP, error);
    framebuffer_destroy(device, id);
    return is_accepted;
}

// A plane's limits depend on the ratio and on free line memory, so each size is tested.
static bool can_plane_scale(struct output *output, struct size source_size) {
    struct scaling *scaling = &output->scaling;
    if (size_equal(scaling->tested_size, source_size))
        return scaling->is_plane_usable;
    struct error error;
    scaling->tested_size = source_size;
    scaling->is_plane_usable = test_source_size(output, source_size, &error);
    log_debug("scaling %dx%d on the plane of %s: %s", source_size.width, source_size.height,
              output->pipe->name.text, scaling->is_plane_usable ? "accepted" : error.message);
    return scaling->is_plane_usable;
}

static struct render_surface create_surface(struct output *output, const struct item *item,
                                            double auto_scale) {
    bool is_auto = item->config.scale == NUMBER_AUTO;
    struct render_surface surface = {
        .buffer_size = output->buffer_layout.size,
        .size = output->buffer_layout.size,
        .canvas = output->canvas,
        .rotation = output->rotation,
        .format = output->buffer_layout.format,
        .scale = is_auto ? auto_scale : item->config.scale,
        .is_scale_variable = is_auto,
    };
    bool has_overlay = output->device->context->playback->shows_hud ||
                       item->options.has_text_layer || item->options.logo_path;
    // The HUD and the layers are drawn at full resolution, which needs the GL pass.
    struct size scaled_size = size_scale(surface.size, surface.scale);
    if (surface.scale == 1 || !output->pipe || has_overlay ||
        output->device->has_failed_plane_scaling || !can_plane_scale(output, scaled_size))
        return surface;
    surface.canvas = rect_resize(surface.canvas, surface.size, scaled_size);
    surface.size = scaled_size;
    surface.scale = 1;
    // A variable scale uses part of a full-size buffer, so that a change allocates nothing.
    if (!is_auto)
        surface.buffer_size = scaled_size;
    return surface;
}

struct render_surface scaling_get_surface(struct output *output) {
    struct scaling *scaling = &output->scaling;
    if (scaling->generation != output->instance->generation)
        scale_controller_init(&scaling->controller);
    scaling->generation = output->instance->generation;
    return create_surface(output, output->device->context->playback->item,
                          scaling->controller.scale);
}

struct render_surface scaling_predict_surface(struct output *output, const struct item *item) {
    return create_surface(output, item, 1);
}

// The outputs of a device share its GPU equally.
void scaling_record_frame(struct output *output, const struct frame_record *record) {
    if (output_get_scale(output) == NUMBER_AUTO)
        scale_controller_add_frame(&output->scaling.controller, record,
                                   scheduler_get_frame_period_ns(&output->queue.scheduler) /
                                       MAX(device_count_running_outputs(output->device), 1),
                                   get_time_ns());
}
