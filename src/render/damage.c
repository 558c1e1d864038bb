#include "render/damage.h"

struct rect damage_add_frame(struct damage_history *history, struct rect bounds, int buffer_age,
                             struct size surface, double full_redraw_threshold) {
    struct rect damage = {};
    if (buffer_age >= 1 && buffer_age <= MAX_BUFFER_AGE &&
        (uint64_t)buffer_age <= history->frame_count) {
        struct rect previous =
            history->bounds[(history->frame_count - buffer_age) % MAX_BUFFER_AGE];
        damage = rect_intersection(rect_union(previous, bounds), rect_from_size(surface));
    }
    history->bounds[history->frame_count++ % MAX_BUFFER_AGE] = bounds;
    bool is_partial = (double)damage.width * damage.height <=
                      full_redraw_threshold * surface.width * surface.height;
    return is_partial ? damage : (struct rect){};
}
