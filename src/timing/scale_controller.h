// --scale auto: finds the largest scale at which frames fit their period. Pure logic.
#pragma once

#include "timing/frame_record.h"

#define MIN_AUTO_SCALE 0.1
enum { SCALE_WINDOW = 5 };

struct scale_controller {
    double scale;
    int64_t change_ns; // frames that started before this had another scale

    int64_t render_times_ns[SCALE_WINDOW];
    int sample_count;      // in the current window
    int64_t peak_ns;       // the largest median since low_since_ns
    int64_t low_since_ns;  // since when the load has been low; 0 if it is not
    int64_t rise_delay_ns; // how long it must stay low before the scale rises
    int64_t rise_ns;       // when it last rose; 0 if it never has
};

void scale_controller_init(struct scale_controller *controller);

// May change `scale`.
void scale_controller_add_frame(struct scale_controller *controller,
                                const struct frame_record *record, int64_t period_ns,
                                int64_t now_ns);
