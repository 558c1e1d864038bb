#include "bench/capacity_search.h"

#include "util/macros.h"

#include <math.h>

static const double INITIAL_LOAD = 0.125, MIN_LOAD = 0.004;
static const double MIN_STEP = 1.25, MAX_STEP = 16, RESOLUTION = 1.015;

// Below one missed vblank per second, and above the error of a mode's nominal period.
static const double MAX_FRAME_TIME = 1.005;
// A trial that fails with a shorter render time than this was probably disturbed.
static const double RETRY_RENDER_TIME = 0.9;
// Queued frames hide an overload of up to two periods per trial, which a longer run would show.
static const double SAFETY_FACTOR = 0.96;

void capacity_search_init(struct capacity_search *search, double max_load) {
    *search = (struct capacity_search){.load = INITIAL_LOAD, .max_load = max_load};
}

void capacity_search_add_trial(struct capacity_search *search, struct trial_result result) {
    bool has_passed = result.frame_time <= MAX_FRAME_TIME;
    search->is_retry = !has_passed && !search->is_retry && result.render_time < RETRY_RENDER_TIME;
    if (search->is_retry)
        return;
    *(has_passed ? &search->passed_load : &search->failed_load) = search->load;
    if (!search->failed_load) {
        // The cost is at most proportional to the load, so no frame gets much too slow.
        search->is_finished = search->load >= search->max_load;
        search->load =
            MIN(search->load * CLAMP(1 / result.render_time, MIN_STEP, MAX_STEP), search->max_load);
    } else if (!search->passed_load) {
        search->is_finished = search->load <= MIN_LOAD;
        search->load = MAX(search->load / CLAMP(result.frame_time, 2, MAX_STEP), MIN_LOAD);
    } else {
        search->is_finished = search->failed_load < RESOLUTION * search->passed_load;
        search->load = sqrt(search->passed_load * search->failed_load);
    }
}

double capacity_search_get_result(const struct capacity_search *search) {
    return SAFETY_FACTOR * search->passed_load;
}
