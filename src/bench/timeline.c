#include "bench/timeline.h"

#include "util/alloc.h"

#include <string.h>

static struct timeline_column merge_columns(struct timeline_column a, struct timeline_column b) {
    if (a.sample_count == 0 || b.sample_count == 0)
        return a.sample_count ? a : b;
    return (struct timeline_column){.sample_count = a.sample_count + b.sample_count,
                                    .sum_ns = a.sum_ns + b.sum_ns,
                                    .min_ns = MIN(a.min_ns, b.min_ns),
                                    .max_ns = MAX(a.max_ns, b.max_ns)};
}

static void double_column_width(struct timeline *timeline) {
    struct timeline_column *columns = timeline->columns;
    for (int i = 0; i < TIMELINE_COLUMN_COUNT / 2; i++)
        columns[i] = merge_columns(columns[2 * i], columns[2 * i + 1]);
    memset(columns + TIMELINE_COLUMN_COUNT / 2, 0, sizeof timeline->columns / 2);
    timeline->shift++;
}

void timeline_add_sample(struct timeline *timeline, int64_t offset_ns, int64_t duration_ns) {
    offset_ns = MAX(offset_ns, 0);
    while (offset_ns >> timeline->shift >= TIMELINE_COLUMN_COUNT)
        double_column_width(timeline);
    struct timeline_column *column = &timeline->columns[offset_ns >> timeline->shift];
    *column =
        merge_columns(*column, (struct timeline_column){1, duration_ns, duration_ns, duration_ns});
}

int64_t timeline_get_column_center_ns(const struct timeline *timeline, int column) {
    return ((2 * (int64_t)column + 1) << timeline->shift) / 2;
}
