// Finds the largest load that holds a frame rate, from trials. Pure logic.
#pragma once

#include <stdint.h>

// A load is in layers.
struct capacity_search {
    double load; // of the next trial
    double max_load;
    double passed_load, failed_load; // the nearest so far; 0 if there is none
    bool is_retry, is_finished;
};

// Means over the trial, as fractions of the frame period.
struct trial_result {
    double frame_time, render_time;
};

void capacity_search_init(struct capacity_search *search, double max_load);
void capacity_search_add_trial(struct capacity_search *search, struct trial_result result);

// 0 if even the smallest load is too slow.
double capacity_search_get_result(const struct capacity_search *search);
