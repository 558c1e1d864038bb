#include "timing/overload.h"

#include "util/alloc.h"
#include "util/clock.h"

#include <math.h>

static const int64_t WINDOW_NS = 2 * NS_PER_S;
enum { MIN_WINDOW_FRAMES = 3 };
// The fraction of a refresh period that the suggested scale aims at.
static const double TARGET_LOAD = 0.8;

int64_t overload_add_frame(struct overload_detector *detector, const struct frame_record *record,
                           int64_t period_ns) {
    if (record->is_warm_up)
        return 0;
    if (detector->frame_count++ == 0)
        detector->window_start_ns = record->cpu_start_ns;
    if (record->render_ns > period_ns) {
        detector->slow_frame_count++;
        detector->slow_render_ns += record->render_ns;
    }
    if (detector->frame_count < MIN_WINDOW_FRAMES ||
        record->gpu_done_ns - detector->window_start_ns < WINDOW_NS)
        return 0;
    struct overload_detector window = *detector;
    *detector = (struct overload_detector){};
    bool is_overloaded = 4 * window.slow_frame_count >= 3 * window.frame_count;
    return is_overloaded ? window.slow_render_ns / window.slow_frame_count : 0;
}

double overload_suggest_scale(double scale, int64_t render_ns, int64_t period_ns) {
    double fitting_scale = scale * sqrt(TARGET_LOAD * (double)period_ns / (double)render_ns);
    return MAX(floor(100 * fitting_scale) / 100, 0.01);
}
