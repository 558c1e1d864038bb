#include "app/synthetic_input.h"

#include "input/pointer.h"

#include <math.h>

// Its multiples, modulo 1, are evenly spread however few there are.
static const double GOLDEN_RATIO = 0.618034;

// Drawing may delay this timer, but the next frame cannot precede it. So the motion keeps its
// scheduled timestamp, as a device's event would.
static void on_timer(void *data) {
    struct synthetic_input *input = data;
    pointer_move_by(input->pointer, input->event_count % 2 ? -UINT16_MAX : UINT16_MAX, 0,
                    input->event_ns);
}

void synthetic_input_init(struct synthetic_input *input, struct event_loop *loop,
                          struct pointer *pointer) {
    *input = (struct synthetic_input){.pointer = pointer};
    event_source_init_timer(&input->timer, loop, on_timer, input);
}

void synthetic_input_finish(struct synthetic_input *input) {
    event_source_finish(&input->timer);
}

void synthetic_input_handle_frame(struct synthetic_input *input, const struct output *output,
                                  const struct frame_record *record) {
    if (output->index > 0 || !record->flip_ns || record->cpu_start_ns < input->event_ns)
        return;
    double phase = fmod((double)++input->event_count * GOLDEN_RATIO, 1);
    // The newest frame has sampled the pointer already, so the motion cannot precede it.
    const struct frame_queue *queue = &output->queue;
    int64_t sampled_ns =
        queue->frame_count ? queue->frames[queue->frame_count - 1].record.cpu_start_ns : 0;
    input->event_ns = MAX(
        record->flip_ns + llround(phase * (double)scheduler_get_frame_period_ns(&queue->scheduler)),
        sampled_ns + 1);
    event_source_arm(&input->timer, input->event_ns);
}
