#include "app/loader.h"

#include "gl/import.h"
#include "gl/render_target.h"
#include "os/content_guard.h"
#include "os/thread.h"
#include "util/log.h"

#include <errno.h>
#include <gbm.h>
#include <sys/eventfd.h>
#include <unistd.h>

// A heavy shader takes long even for a few pixels, and software rendering blocks meanwhile. That
// also compiles other code for a texture whose size is a power of two, which a display's rarely is.
static const struct size WARM_UP_SIZE = {6, 6};
static const double WARM_UP_SCALE = 0.5;
// The second frame is the first that erases.
enum { WARM_UP_FRAME_COUNT = 2 };

static bool draw_frames(struct renderer *renderer, struct scene *scene,
                        struct render_surface surface, struct render_target *target,
                        struct error *error) {
    struct scene_input input = {.delta_s = NOMINAL_FRAME_S,
                                .largest_size = renderer_get_scene_size(renderer, scene, surface),
                                .output_label = ""};
    bool is_drawn = render_target_attach(
        target, WARM_UP_SIZE, renderer_get_requirements(renderer, scene, surface).depth, error);
    surface.framebuffer = target->framebuffer;
    surface.buffer_age = 1;
    for (int i = 0; i < WARM_UP_FRAME_COUNT && is_drawn; i++)
        is_drawn =
            (!scene->update || scene->update(scene, &input, error)) &&
            renderer_draw_frame(renderer, scene, &input, surface, nullptr, &(struct rect){}, error);
    return is_drawn;
}

// A failure here only costs a stall later, where it is also reported.
static void warm_up(const struct load_target *target, struct render_surface surface) {
    const struct device *device = target->device;
    struct gl_context *gl = device->spare_gl;
    struct error error = {};
    struct render_target frame = {.texture = gl_import_bo(gl, device->warm_up_bos[0])};
    struct renderer *renderer = renderer_create(gl, (struct renderer_options){});
    struct faded_frame faded = {gl_import_bo(gl, device->warm_up_bos[1]), WARM_UP_SIZE,
                                WARM_UP_SIZE, 0.5f};
    if (frame.texture && draw_frames(renderer, target->scene, surface, &frame, &error))
        renderer_draw_fade(renderer, surface, &faded, &error);
    glFinish();
    if (error.code)
        log_debug("the warm-up draw failed: %s", error.message);
    glDeleteTextures(1, &faded.texture);
    renderer_destroy(renderer);
    render_target_finish(&frame);
}

static bool load_target(struct loader *loader, struct load_target *target) {
    struct device *device = target->device;
    device->spare_gl = device->spare_gl ?: gl_context_create_sibling(device->gl, &loader->error);
    if (!device->spare_gl)
        return false;
    gl_context_make_current(device->spare_gl);
    target->scene = content_create_scene(&loader->item->content, &loader->error);
    if (!target->scene)
        return false;
    content_guard_enter(GUARD_LOADING, -1);
    warm_up(target, target->surface);
    // Without the plane's scaler, --scale auto moves from the direct path to the indirect one.
    struct render_surface scaled = target->surface;
    scaled.scale = WARM_UP_SCALE;
    if (target->surface.is_scale_variable)
        warm_up(target, scaled);
    content_guard_leave();
    return true;
}

static void *run_thread(void *data) {
    struct loader *loader = data;
    thread_lower_priority();
    content_guard_attach_loader();
    loader->is_loaded = item_read_files(loader->item, &loader->error);
    for (int i = 0; i < loader->target_count && loader->is_loaded; i++)
        loader->is_loaded = load_target(loader, &loader->targets[i]);
    for (int i = 0; i < loader->target_count && !loader->is_loaded && loader->targets[i].scene;
         i++) {
        gl_context_make_current(loader->targets[i].device->spare_gl);
        scene_destroy(loader->targets[i].scene);
    }
    eglReleaseThread();
    eventfd_write(loader->done_fd, 1);
    return nullptr;
}

void loader_init(struct loader *loader, struct event_loop *loop, event_handler *on_done,
                 void *data) {
    *loader = (struct loader){.done_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    event_source_init_fd(&loader->done_source, loop, loader->done_fd, on_done, data);
}

void loader_finish(struct loader *loader) {
    event_source_finish(&loader->done_source);
    close(loader->done_fd);
}

static struct load_target prepare_target(struct output *output, const struct item *item) {
    struct device *device = output->device;
    // On this thread, because Mesa's software path does not lock its list of buffers.
    for (size_t i = 0; i < ARRAY_LENGTH(device->warm_up_bos) && !device->warm_up_bos[i]; i++)
        device->warm_up_bos[i] =
            gbm_bo_create(device->gl->gbm, WARM_UP_SIZE.width, WARM_UP_SIZE.height,
                          output->buffer_layout.format, GBM_BO_USE_RENDERING);
    struct render_surface surface = scaling_predict_surface(output, item);
    surface.canvas = rect_from_size(WARM_UP_SIZE);
    surface.size = surface.buffer_size = WARM_UP_SIZE;
    surface.scale = surface.scale == 1 ? 1 : WARM_UP_SCALE;
    // The direct path depends on whether the viewport starts at the origin.
    if (output->canvas.x || output->canvas.y || output->config.keep_aspect)
        surface.canvas = (struct rect){-1, 0, WARM_UP_SIZE.width + 1, WARM_UP_SIZE.height};
    return (struct load_target){.device = device, .surface = surface};
}

void loader_start(struct loader *loader, struct item *item, const struct device_list *devices) {
    loader->item = item;
    loader->target_count = 0;
    loader->error = (struct error){};
    for (struct output *output = nullptr; (output = devices_get_next_output(devices, output));) {
        scheduler_expect_stall(&output->queue.scheduler);
        if (output == device_get_fastest_output(output->device))
            loader->targets[loader->target_count++] = prepare_target(output, item);
    }
    content_guard_start();
    errno = pthread_create(&loader->thread, nullptr, run_thread, loader);
    if (errno)
        log_fatal("pthread_create failed for the loader thread: %m");
}

struct item *loader_join(struct loader *loader) {
    pthread_join(loader->thread, nullptr);
    eventfd_read(loader->done_fd, &(eventfd_t){0});
    // After a join from another handler, `on_done` may already be queued.
    event_source_cancel_pending(&loader->done_source);
    struct item *item = loader->item;
    loader->item = nullptr;
    return item;
}
