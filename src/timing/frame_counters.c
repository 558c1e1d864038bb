#include "timing/frame_counters.h"

#include "util/clock.h"

void frame_totals_add(struct frame_totals *totals, const struct frame_record *record) {
    totals->frame_count++;
    totals->interval_count += record->interval_ns != 0;
    totals->has_vblank |= record->interval_ns && record->vblank_sequence;
    totals->missed_vblanks += record->missed_vblanks;
    totals->interval_ns += record->interval_ns;
    totals->render_ns += record->render_ns;
}

void frame_counters_add(struct frame_counters *counters, const struct frame_record *record) {
    counters->history[counters->totals.frame_count % FRAME_HISTORY_LENGTH] = *record;
    frame_totals_add(&counters->totals, record);
}

const struct frame_record *frame_counters_get_record(const struct frame_counters *counters,
                                                     unsigned age) {
    if (age >= FRAME_HISTORY_LENGTH || age >= counters->totals.frame_count)
        return nullptr;
    return &counters->history[(counters->totals.frame_count - 1 - age) % FRAME_HISTORY_LENGTH];
}

struct frame_totals frame_counters_sum_last_second(const struct frame_counters *counters) {
    struct frame_totals totals = {};
    const struct frame_record *record;
    while (totals.interval_ns < NS_PER_S &&
           (record = frame_counters_get_record(counters, totals.frame_count)))
        frame_totals_add(&totals, record);
    return totals;
}

double frame_totals_get_fps(struct frame_totals totals) {
    return totals.interval_count ? totals.interval_count / ns_to_s(totals.interval_ns) : 0;
}

double frame_totals_get_render_ms(struct frame_totals totals) {
    return totals.frame_count ? ns_to_ms(totals.render_ns) / totals.frame_count : 0;
}
