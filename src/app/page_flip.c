#include "app/device.h"

#include "app/frame_loop.h"
#include "kms/framebuffer.h"
#include "util/clock.h"
#include "util/log.h"

#include <drm_fourcc.h>

// This many late flips, each within the interval of the last, switch to joint commits.
enum { MAX_LATE_FLIPS = 3 };
static const int64_t LATE_FLIP_INTERVAL_NS = 2 * NS_PER_S;

struct pending_flip {
    struct output *output;
    struct frame *frame;
};

uint32_t page_flip_get_framebuffer(const struct output *output, const struct buffer *buffer,
                                   struct error *error) {
    return framebuffer_get_for_bo(buffer->bo,
                                  output->buffer_layout.modifier != DRM_FORMAT_MOD_INVALID, error);
}

static bool create_state(struct pending_flip flip, struct kms_state *state, struct error *error) {
    const struct buffer *buffer = flip.frame->buffer;
    *state =
        scaling_create_state(flip.output, page_flip_get_framebuffer(flip.output, buffer, error),
                             buffer->size, flip.frame->size);
    state->damage =
        rect_flip_y(frame_queue_get_damage(&flip.output->queue, flip.frame), buffer->size);
    return state->framebuffer_id != 0;
}

static void commit_flips(const struct pending_flip flips[], int count) {
    struct kms_state states[MAX_OUTPUTS] = {};
    struct error error;
    bool is_committed = true;
    for (int i = 0; i < count && is_committed; i++)
        is_committed = create_state(flips[i], &states[i], &error);
    is_committed = is_committed && kms_commit_state(states, count, KMS_PAGE_FLIP, &error);
    for (int i = 0; i < count; i++) {
        struct output *output = flips[i].output;
        if (is_committed) {
            frame_queue_record_commit(&output->queue, flips[i].frame, get_time_ns());
        } else if (error.code != ERROR_COMMIT_BUSY ||
                   !frame_queue_record_busy(&output->queue, get_time_ns())) {
            output->device->has_failed_plane_scaling |=
                !size_equal(flips[i].frame->size, output->buffer_layout.size);
            output_report_failure(output, FAILURE_PRESENTING, &error);
        }
    }
}

bool page_flip_commit_frame(struct output *output, struct frame *frame) {
    const struct device *device = output->device;
    struct pending_flip flips[MAX_OUTPUTS] = {{output, frame}};
    int count = 1;
    struct output *other;
    TAILQ_FOREACH (other, &device->outputs, link) {
        if (other == output || !output_is_running(other) || output_is_idle(other))
            continue;
        frame->follows_other_commit |= frame_queue_count_frames(&other->queue, FRAME_COMMITTED) > 0;
        if (!device->commit_policy.is_joint)
            continue;
        struct frame_action action = frame_queue_plan_action(&other->queue, true, get_time_ns());
        if (action.type != FRAME_ACTION_COMMIT)
            return false;
        flips[count++] = (struct pending_flip){other, action.frame};
    }
    commit_flips(flips, count);
    for (int i = 1; i < count; i++)
        output_advance(flips[i].output);
    return true;
}

void page_flip_record_presentation(struct output *output, const struct frame *frame) {
    struct commit_policy *policy = &output->device->commit_policy;
    const struct frame_record *record = &frame->record;
    if (policy->is_joint || !frame->follows_other_commit ||
        !scheduler_is_flip_late(&output->queue.scheduler, record))
        return;
    if (record->flip_ns - policy->late_flip_ns > LATE_FLIP_INTERVAL_NS)
        policy->late_flip_count = 0;
    policy->late_flip_ns = record->flip_ns;
    policy->is_joint = ++policy->late_flip_count >= MAX_LATE_FLIPS;
    if (policy->is_joint)
        log_debug("%s serializes commits; committing its outputs together",
                  output->device->kms->path);
}
