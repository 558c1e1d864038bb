// kmstri render: one headless frame as a PNG, or a sequence of them.
#include "cli/commands.h"

#include "app/app.h"
#include "app/device.h"
#include "cli/output_files.h"
#include "gl/render_target.h"
#include "util/clock.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FRAME_COUNT = 1'000'000 };

struct render {
    const struct config *config;
    double fps;
    int frame_count, saved_count;
    struct atomic_file file; // of the next frame
    char *path;
    struct error error;
    int64_t progress_ns; // when the progress may next be printed; INT64_MAX without a terminal
};

// The pattern is not given to printf, because it is the user's text. Returns nullptr unless it has
// one %d, with an optional zero-padded width.
static char *format_frame_path(const char *pattern, int index) {
    const char *percent = strrchr(pattern, '%');
    if (!percent)
        return nullptr;
    size_t digit_count = strspn(percent + 1, "0123456789");
    if (percent[1 + digit_count] != 'd' || digit_count > 2)
        return nullptr;
    return string_format("%.*s%0*d%s", (int)(percent - pattern), pattern,
                         (int)strtol(percent + 1, nullptr, 10), index, percent + 2 + digit_count);
}

static char *get_frame_path(const struct config *config, int index) {
    return config->duration_s && !path_is_stdout(config->output)
               ? format_frame_path(config->output, index)
               : string_format("%s", config->output);
}

static bool check_paths(const struct render *render, struct error *error) {
    struct content content;
    struct scene_options options = config_get_scene_options(render->config);
    content_init(&content, render->config->scene, &options, &(struct error){});
    int input_count;
    struct path_option *inputs = list_input_files(render->config, &content, &input_count);
    bool is_valid = true;
    for (int i = 0; i < render->frame_count && is_valid; i++) {
        char *path = get_frame_path(render->config, i);
        is_valid = path ? (i > 0 && access(path, F_OK) != 0) ||
                              path_check_outputs(&(struct path_option){"--output", path, "png"}, 1,
                                                 inputs, input_count, error)
                        : error_fail(error, "with --duration, --output needs a frame number, as in "
                                            "frame%%04d.png, or is -");
        free(path);
    }
    free(inputs);
    content_finish(&content);
    return is_valid;
}

static bool open_next_file(struct render *render) {
    free(render->path);
    render->path = get_frame_path(render->config, render->saved_count);
    return atomic_file_open(&render->file, render->path, &render->error);
}

static void print_progress(struct render *render, double time_s) {
    if (get_time_ns() < render->progress_ns)
        return;
    render->progress_ns = get_time_ns() + NS_PER_S / 4;
    fprintf(stderr, "Drawing %.2f s of %.2f s\033[K\r", time_s,
            render->config->time_s + render->config->duration_s);
    fflush(stderr);
}

// The frame's buffer is still the current surface, because render draws one frame at a time. A
// shader with feedback starts before --time.
static bool on_frame(void *data, struct output *output, const struct frame_record *) {
    struct render *render = data;
    print_progress(render, output->input.time_s);
    if (output->input.time_s < render->config->time_s - 0.5 / render->fps)
        return true;
    struct image image = gl_read_image(output->buffer_layout.size);
    bool is_saved = image_save(&image, &render->file, &render->error);
    free(image.pixels);
    render->saved_count += is_saved;
    return is_saved && render->saved_count < render->frame_count && open_next_file(render);
}

int run_render(const struct config *config) {
    struct render render = {.config = config,
                            .fps = config->fps ?: DEFAULT_FPS,
                            .progress_ns =
                                isatty(STDERR_FILENO) ? get_time_ns() + NS_PER_S : INT64_MAX};
    double frame_count = MAX(ceil(config->duration_s * render.fps - 1e-6), 1);
    if (frame_count > MAX_FRAME_COUNT)
        error_fail(&render.error, "--duration exceeds the limit of %d frames", MAX_FRAME_COUNT);
    else
        render.frame_count = (int)frame_count;
    if (render.error.code || !check_paths(&render, &render.error))
        return report_failure(&render.error, EXIT_USAGE);
    if (open_next_file(&render)) {
        struct app *app = app_create(config);
        app_run(app, 0, on_frame, &render);
        app_destroy(app);
    }
    if (render.progress_ns != INT64_MAX)
        fputs("\033[K", stderr);
    log_error(&render.error);
    atomic_file_discard(&render.file);
    free(render.path);
    return render.saved_count == render.frame_count ? EXIT_SUCCESS : EXIT_FAILURE;
}
