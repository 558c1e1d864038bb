#include "app/crossfade.h"

#include "app/device.h"
#include "gl/import.h"

// Software rendering takes several refresh periods to blend a larger frame.
enum { MAX_SOFTWARE_PIXELS = 800 * 480 };

void crossfade_start(struct output *output, int64_t duration_ns) {
    struct size size = output->buffer_layout.size;
    if (output->device->gl->is_software && size.width * size.height > MAX_SOFTWARE_PIXELS)
        return;
    const struct frame_queue *queue = &output->queue;
    struct buffer *buffer =
        queue->frame_count ? queue->frames[queue->frame_count - 1].buffer : output->scanout_buffer;
    GLuint texture = buffer ? gl_import_bo(output->device->gl, buffer->bo) : 0;
    if (texture)
        output->crossfade =
            (struct crossfade){.buffer = buffer_retain(buffer),
                               .frame = {texture, buffer->size, output->drawn_size, 1},
                               .duration_ns = duration_ns};
}

void crossfade_finish(struct crossfade *fade) {
    if (fade->buffer)
        glDeleteTextures(1, &fade->frame.texture);
    buffer_release(fade->buffer);
    *fade = (struct crossfade){};
}

bool crossfade_update(struct crossfade *fade, int64_t frame_time_ns) {
    if (!fade->buffer)
        return false;
    fade->start_ns = fade->start_ns ?: frame_time_ns - 1;
    float progress = (float)(frame_time_ns - fade->start_ns) / (float)fade->duration_ns;
    fade->frame.opacity = 1 - progress * progress * (3 - 2 * progress);
    if (progress >= 1)
        crossfade_finish(fade);
    return fade->buffer != nullptr;
}
