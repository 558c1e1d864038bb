// kmstri with no command: the demo and the kiosk.
#include "cli/commands.h"

#include "app/app.h"
#include "app/device.h"
#include "timing/overload.h"
#include "util/clock.h"
#include "util/log.h"

#include <inttypes.h>
#include <stdio.h>

struct demo {
    const struct config *config;
    uint64_t frame_count;
    struct frame_totals totals; // without warm-up frames
    struct overload_detector overload;
    struct frame_totals reload_totals; // of the frames after a reload, until they are reported
    unsigned reported_generation;
    unsigned advised_generation; // the last content that got the --scale advice
};

static void check_overload(struct demo *demo, const struct output *output,
                           const struct frame_record *record) {
    int64_t period_ns = scheduler_get_frame_period_ns(&output->queue.scheduler);
    int64_t render_ns = overload_add_frame(&demo->overload, record, period_ns);
    if (!render_ns || demo->advised_generation == output->instance->generation)
        return;
    demo->advised_generation = output->instance->generation;
    log_warning("render time is %.0f ms, and the frame period %.1f ms; try --scale %.2f",
                ns_to_ms(render_ns), ns_to_ms(period_ns),
                overload_suggest_scale(output_get_scale(output), render_ns, period_ns));
}

// The first frames include the driver's compilation, so they are left out.
static void report_reload(struct demo *demo, const struct output *output,
                          const struct frame_record *record) {
    const struct playback *playback = output->device->context->playback;
    if (!playback->min_frame_count || playback->item->scene_index != SCENE_USER_SHADER ||
        demo->reported_generation == output->instance->generation)
        return;
    if (record->is_warm_up)
        demo->reload_totals = (struct frame_totals){};
    else
        frame_totals_add(&demo->reload_totals, record);
    if (demo->reload_totals.frame_count < RELOAD_FRAME_COUNT / 2 &&
        demo->reload_totals.render_ns < NS_PER_S)
        return;
    log_info("render time: %.2f ms", frame_totals_get_render_ms(demo->reload_totals));
    demo->reported_generation = output->instance->generation;
    demo->reload_totals = (struct frame_totals){};
}

// --count and the summary are of the first output.
static bool on_frame(void *data, struct output *output, const struct frame_record *record) {
    struct demo *demo = data;
    if (output->index > 0)
        return true;
    if (output_get_scale(output) != NUMBER_AUTO)
        check_overload(demo, output, record);
    report_reload(demo, output, record);
    if (!record->is_warm_up)
        frame_totals_add(&demo->totals, record);
    return ++demo->frame_count != demo->config->frame_count;
}

static void print_summary(const struct demo *demo) {
    struct frame_totals totals = demo->totals;
    printf("%" PRIu64 " frame%s", demo->frame_count, demo->frame_count == 1 ? "" : "s");
    if (totals.interval_count)
        printf(", %.2f fps", frame_totals_get_fps(totals));
    if (totals.has_vblank)
        printf(", %" PRIu64 " missed vblanks", totals.missed_vblanks);
    if (totals.frame_count)
        printf(", %.2f ms mean render time", frame_totals_get_render_ms(totals));
    putchar('\n');
}

int run_show(const struct config *config) {
    struct demo demo = {.config = config};
    struct app *app = app_create(config);
    enum app_result result =
        app_run(app, (int64_t)(config->duration_s * NS_PER_S), on_frame, &demo);
    app_destroy(app);
    if (result == APP_FAILED)
        return EXIT_FAILURE;
    print_summary(&demo);
    return EXIT_SUCCESS;
}
