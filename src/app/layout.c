#include "app/layout.h"

#include "app/device.h"
#include "util/log.h"

#include <stdio.h>
#include <string.h>

static struct size get_logical_size(const struct output *output) {
    return size_rotate(output->buffer_layout.size, output->rotation);
}

struct extents {
    struct size largest; // of each dimension
    struct size joined;  // side by side
    int max_dimension;   // of the most limited GL context
};

static void add_output(struct extents *extents, const struct output *output) {
    struct size size = get_logical_size(output);
    extents->largest.width = MAX(extents->largest.width, size.width);
    extents->largest.height = MAX(extents->largest.height, size.height);
    extents->joined = (struct size){extents->joined.width + size.width, extents->largest.height};
    if (output->device->gl)
        extents->max_dimension = MIN(extents->max_dimension, output->device->gl->max_dimension);
}

// Returns the size of the joined image, or zero to mirror.
static struct size get_span_size(struct output *const outputs[], int count) {
    if (count < 2 || outputs[0]->config.layout != LAYOUT_SPAN)
        return (struct size){};
    struct extents extents = {.max_dimension = INT32_MAX};
    for (int i = 0; i < count; i++)
        add_output(&extents, outputs[i]);
    if (extents.joined.width <= extents.max_dimension)
        return extents.joined;
    log_warning("mirroring: a span of %dx%d exceeds GL_MAX_RENDERBUFFER_SIZE (%d); give a smaller "
                "--mode",
                extents.joined.width, extents.joined.height, extents.max_dimension);
    return (struct size){};
}

static void set_canvas(struct output *output, struct rect canvas) {
    if (memcmp(&output->canvas, &canvas, sizeof canvas) != 0)
        output->device->context->playback->change_count += !rect_is_empty(output->canvas);
    output->canvas = canvas;
}

static struct pointer_screen get_pointer_screen(const struct output *output) {
    struct pointer_screen screen = {
        .size = output->buffer_layout.size,
        .viewport = renderer_fit_viewport(output->canvas, output->config.keep_aspect),
        .rotation = output->rotation,
        .is_built_in = output->pipe && output->pipe->is_built_in,
    };
    snprintf(screen.name, sizeof screen.name, "%s", output->pipe ? output->pipe->name.text : "");
    return screen;
}

void layout_arrange_outputs(struct output *const outputs[], int count) {
    struct size span_size = get_span_size(outputs, count);
    struct pointer_geometry geometry = {.screen_count = count};
    for (int i = 0, left = 0; i < count; i++) {
        struct output *output = outputs[i];
        struct size size = get_logical_size(output);
        // The top edges are aligned.
        struct rect canvas = span_size.width ? (struct rect){-left, size.height - span_size.height,
                                                             span_size.width, span_size.height}
                                             : rect_from_size(size);
        set_canvas(output, rect_rotate(canvas, size, output->rotation));
        output->index = i;
        geometry.screens[i] = get_pointer_screen(output);
        left += size.width;
    }
    if (span_size.width)
        geometry.span =
            (struct pointer_screen){.size = span_size,
                                    .viewport = renderer_fit_viewport(
                                        rect_from_size(span_size), outputs[0]->config.keep_aspect)};
    if (count > 0)
        pointer_set_geometry(&outputs[0]->device->context->playback->pointer, &geometry);
}

struct size layout_get_largest_size(const struct device_list *devices, bool includes_span) {
    struct extents extents = {.max_dimension = INT32_MAX};
    bool is_joined = includes_span;
    for (const struct output *output = nullptr;
         (output = devices_get_next_output(devices, output));) {
        add_output(&extents, output);
        is_joined &= output->config.layout == LAYOUT_SPAN;
    }
    return is_joined && extents.joined.width <= extents.max_dimension ? extents.joined
                                                                      : extents.largest;
}
