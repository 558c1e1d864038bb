// kmstri screenshot: the framebuffers that the displays are scanning out, as a PNG.
#include "cli/commands.h"

#include "gl/import.h"
#include "kms/capture.h"
#include "util/path_check.h"

#include <string.h>

enum { MAX_ATTEMPTS = 5 };

static bool read_framebuffer(const struct capture *capture, struct image *image,
                             struct error *error) {
    drmModeFB2 *framebuffer = capture_get_framebuffer(capture, error);
    if (!framebuffer)
        return false;
    struct gl_context *gl = gl_context_create(capture->device->fd, &(struct error){});
    // Software rendering has no implicit fences, and is too slow to copy between two frames.
    if (gl && !gl->is_software)
        *image = gl_import_framebuffer(gl, capture->device->fd, framebuffer);
    gl_context_destroy(gl);
    drmModeFreeFB2(framebuffer);
    return image->pixels || capture_copy_pixels(capture, image, error);
}

// With --scale auto, the plane's source rectangle can change during the copy.
static bool read_plane(const struct capture *capture, struct image *framebuffer,
                       struct plane_geometry *geometry, struct error *error) {
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        *geometry = capture_get_geometry(capture);
        if (!read_framebuffer(capture, framebuffer, error))
            return false;
        struct plane_geometry after = capture_get_geometry(capture);
        if (memcmp(geometry, &after, sizeof after) == 0)
            return true;
        free(framebuffer->pixels);
        *framebuffer = (struct image){};
    }
    return error_fail(error, "plane %u was resized during each of %d copies; try again",
                      capture->plane_id, MAX_ATTEMPTS);
}

static bool capture_connector(const struct config *config, const char *name, struct image *image,
                              struct error *error) {
    struct capture capture;
    struct image framebuffer = {};
    struct plane_geometry geometry;
    bool is_captured = capture_init(&capture, config->device, name, error) &&
                       read_plane(&capture, &framebuffer, &geometry, error);
    capture_finish(&capture);
    if (is_captured) {
        // What no plane covers is black.
        *image = image_create(capture.mode_size);
        image_copy_scaled(image, geometry.destination, &framebuffer, geometry.source);
    }
    free(framebuffer.pixels);
    return is_captured;
}

// Takes ownership of `right`. Both images have their top row first.
static void append_image(struct image *image, struct image right) {
    struct image left = *image;
    *image = image_create((struct size){left.size.width + right.size.width,
                                        MAX(left.size.height, right.size.height)});
    image_copy_scaled(image, rect_from_size(left.size), &left, rect_from_size(left.size));
    image_copy_scaled(image, (struct rect){left.size.width, 0, right.size.width, right.size.height},
                      &right, rect_from_size(right.size));
    free(left.pixels);
    free(right.pixels);
}

// The displays are side by side, in the order of a span.
static bool capture_image(const struct config *config, struct image *image, struct error *error) {
    struct connector_name active_names[MAX_LIST_LENGTH];
    struct string_list names = config->connectors;
    if (names.count == 0) {
        names.count = capture_list_connectors(config->device, active_names, MAX_LIST_LENGTH);
        for (int i = 0; i < names.count; i++)
            names.items[i] = active_names[i].text;
    }
    // With no names, the first is nullptr, and the error says why no connector is active.
    if (!capture_connector(config, names.items[0], image, error))
        return false;
    for (int i = 1; i < names.count; i++) {
        struct image next;
        if (!capture_connector(config, names.items[i], &next, error))
            return false;
        append_image(image, next);
    }
    image_flip_y(image);
    return true;
}

int run_screenshot(const struct config *config) {
    struct path_option output = {"screenshot", config_get_operand(config, 0), "png"};
    struct error error = {};
    if (!path_check_outputs(&output, 1, nullptr, 0, &error))
        return report_failure(&error, EXIT_USAGE);
    struct atomic_file file = {};
    struct image image = {};
    bool is_saved = atomic_file_open(&file, output.path, &error) &&
                    capture_image(config, &image, &error) && image_save(&image, &file, &error);
    atomic_file_discard(&file);
    free(image.pixels);
    return is_saved ? EXIT_SUCCESS : report_failure(&error, EXIT_FAILURE);
}
