#include "timing/scale_controller.h"

#include "util/clock.h"
#include "util/macros.h"

#include <math.h>

// Low, because the first frames of a heavy shader would take seconds at full size.
static const double INITIAL_SCALE = 0.25;

// Render time over frame period. Between the two limits the scale stays, so it does not oscillate.
static const double MIN_LOAD = 0.72, TARGET_LOAD = 0.85, MAX_LOAD = 0.95;

static const int64_t MIN_RISE_DELAY_NS = NS_PER_S, MAX_RISE_DELAY_NS = 64 * NS_PER_S;

void scale_controller_init(struct scale_controller *controller) {
    *controller = (struct scale_controller){.scale = INITIAL_SCALE};
}

static int compare_times(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

// Render time is taken as proportional to the area. A fixed cost makes each step fall short, so the
// scale approaches its limit from one side.
static void change_scale(struct scale_controller *controller, double load, int64_t now_ns) {
    controller->scale = CLAMP(controller->scale * sqrt(TARGET_LOAD / load), MIN_AUTO_SCALE, 1);
    controller->change_ns = now_ns;
    controller->low_since_ns = controller->peak_ns = 0;
}

static void lower_scale(struct scale_controller *controller, double load, int64_t now_ns) {
    // If the load varies periodically, ever longer delays end at the scale for its peak.
    bool reverts_rise = controller->rise_ns && now_ns - controller->rise_ns < MAX_RISE_DELAY_NS;
    int64_t delay_ns = controller->rise_delay_ns;
    controller->rise_delay_ns =
        CLAMP(reverts_rise ? 4 * delay_ns : delay_ns / 2, MIN_RISE_DELAY_NS, MAX_RISE_DELAY_NS);
    controller->rise_ns = 0;
    change_scale(controller, load, now_ns);
}

void scale_controller_add_frame(struct scale_controller *controller,
                                const struct frame_record *record, int64_t period_ns,
                                int64_t now_ns) {
    if (record->is_warm_up || record->cpu_start_ns < controller->change_ns)
        return;
    controller->render_times_ns[controller->sample_count++] = record->render_ns;
    if (controller->sample_count < SCALE_WINDOW)
        return;
    controller->sample_count = 0;
    qsort(controller->render_times_ns, SCALE_WINDOW, sizeof(int64_t), compare_times);
    int64_t median_ns = MAX(controller->render_times_ns[SCALE_WINDOW / 2], 1);
    double load = (double)median_ns / (double)period_ns;
    if (load > MAX_LOAD) {
        lower_scale(controller, load, now_ns);
    } else if (load >= MIN_LOAD) {
        controller->low_since_ns = controller->peak_ns = 0;
        controller->rise_delay_ns = MAX(controller->rise_delay_ns, MIN_RISE_DELAY_NS);
    } else if (controller->scale < 1) {
        controller->low_since_ns = controller->low_since_ns ?: now_ns;
        controller->peak_ns = MAX(controller->peak_ns, median_ns);
        if (now_ns - controller->low_since_ns >= controller->rise_delay_ns) {
            controller->rise_ns = now_ns;
            change_scale(controller, (double)controller->peak_ns / (double)period_ns, now_ns);
        }
    }
}
