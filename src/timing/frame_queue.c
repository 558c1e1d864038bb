#include "timing/frame_queue.h"

#include "util/clock.h"
#include "util/macros.h"

#include <string.h>

static const int64_t BUSY_RETRY_NS = 2 * NS_PER_MS;
static const int64_t PAGE_FLIP_TIMEOUT_NS = PAGE_FLIP_TIMEOUT_MS * NS_PER_MS;

void frame_queue_init(struct frame_queue *queue, struct scheduler_config config, bool is_headless) {
    *queue = (struct frame_queue){.is_headless = is_headless};
    scheduler_init(&queue->scheduler, config);
}

int frame_queue_count_frames(const struct frame_queue *queue, enum frame_state state) {
    int count = 0;
    for (int i = 0; i < queue->frame_count; i++)
        count += queue->frames[i].state == state;
    return count;
}

static struct frame *find_oldest_frame(struct frame_queue *queue, enum frame_state state) {
    for (int i = 0; i < queue->frame_count; i++)
        if (queue->frames[i].state == state)
            return &queue->frames[i];
    return nullptr;
}

static struct frame remove_frame(struct frame_queue *queue, struct frame *frame) {
    struct frame removed = *frame;
    queue->frame_count--;
    memmove(frame, frame + 1, (queue->frames + queue->frame_count - frame) * sizeof *frame);
    return removed;
}

// Uncapped, a ready frame is dropped if a newer one can take the same vblank.
static bool should_discard(const struct frame_queue *queue, int64_t now_ns) {
    const struct scheduler *scheduler = &queue->scheduler;
    return queue->is_headless || (scheduler->pacing == PACING_UNCAPPED && scheduler->vblank_ns &&
                                  (frame_queue_count_frames(queue, FRAME_COMMITTED) > 0 ||
                                   scheduler_has_time_for_frame(scheduler, now_ns)));
}

static bool can_draw(const struct frame_queue *queue, int64_t now_ns) {
    if (scheduler_waits_for_flip(&queue->scheduler, now_ns))
        return queue->frame_count == 0;
    int capacity = FRAME_QUEUE_CAPACITY - (queue->scheduler.pacing != PACING_UNCAPPED);
    return queue->frame_count < capacity &&
           frame_queue_count_frames(queue, FRAME_ON_GPU) < MAX_FRAMES_ON_GPU;
}

struct frame_action frame_queue_plan_action(struct frame_queue *queue, bool needs_frame,
                                            int64_t now_ns) {
    struct frame *ready = find_oldest_frame(queue, FRAME_READY);
    const struct frame *committed = find_oldest_frame(queue, FRAME_COMMITTED);
    if (ready && should_discard(queue, now_ns))
        return (struct frame_action){FRAME_ACTION_DISCARD, now_ns, ready};

    int64_t deadline_ns = NO_DEADLINE;
    if (committed) {
        deadline_ns = committed->record.commit_ns + PAGE_FLIP_TIMEOUT_NS;
        if (now_ns >= deadline_ns)
            return (struct frame_action){FRAME_ACTION_TIMEOUT, now_ns, nullptr};
    } else if (ready) {
        // Only a finished frame is committed, so the kernel never waits for the GPU past a vblank.
        deadline_ns = queue->last_busy_ns ? queue->last_busy_ns + BUSY_RETRY_NS
                                          : scheduler_get_earliest_commit_ns(&queue->scheduler);
        if (now_ns >= deadline_ns)
            return (struct frame_action){FRAME_ACTION_COMMIT, now_ns, ready};
    }
    if (needs_frame && can_draw(queue, now_ns)) {
        queue->planned_ns = scheduler_get_start_ns(&queue->scheduler, queue->frame_count, now_ns);
        if (queue->planned_ns < deadline_ns)
            return (struct frame_action){FRAME_ACTION_DRAW, queue->planned_ns, nullptr};
    }
    // The vblanks of an idle period are not missed.
    if (!needs_frame && queue->frame_count == 0)
        queue->presentation_ns = 0;
    return (struct frame_action){FRAME_ACTION_WAIT, deadline_ns, nullptr};
}

struct frame frame_queue_begin_frame(const struct frame_queue *queue, int64_t now_ns) {
    struct frame frame = {
        .record = {.planned_ns = MIN(queue->planned_ns, now_ns), .cpu_start_ns = now_ns}};
    if (!queue->is_headless)
        frame.record.target_ns =
            scheduler_get_target_ns(&queue->scheduler, queue->frame_count, now_ns);
    return frame;
}

void frame_queue_submit_frame(struct frame_queue *queue, struct frame frame, int64_t now_ns) {
    frame.state = FRAME_ON_GPU;
    frame.record.cpu_end_ns = now_ns;
    queue->frames[queue->frame_count++] = frame;
}

void frame_queue_record_gpu_done(struct frame_queue *queue, int64_t done_ns) {
    struct frame *frame = find_oldest_frame(queue, FRAME_ON_GPU);
    frame->state = FRAME_READY;
    frame->record.gpu_done_ns = MAX(done_ns, MAX(frame->flush_ns, queue->gpu_done_ns));
    // The time that it waited for the previous frame to leave the GPU is not its own.
    int64_t queued_ns = MAX(queue->gpu_done_ns - frame->flush_ns, 0);
    frame->record.render_ns = frame->record.gpu_done_ns - frame->record.cpu_start_ns - queued_ns;
    queue->gpu_done_ns = frame->record.gpu_done_ns;
}

struct rect frame_queue_get_damage(const struct frame_queue *queue, const struct frame *frame) {
    return rect_intersection(rect_union(queue->previous_bounds, frame->bounds),
                             rect_from_size(frame->size));
}

void frame_queue_record_commit(struct frame_queue *queue, struct frame *frame, int64_t now_ns) {
    frame->state = FRAME_COMMITTED;
    frame->record.commit_ns = now_ns;
    frame->record.input_ns = queue->discarded_input_ns ?: frame->record.input_ns;
    scheduler_record_commit(&queue->scheduler, &frame->record);
    queue->previous_bounds = frame->bounds;
    queue->discarded_input_ns = queue->first_busy_ns = queue->last_busy_ns = 0;
}

bool frame_queue_record_busy(struct frame_queue *queue, int64_t now_ns) {
    queue->first_busy_ns = queue->first_busy_ns ?: now_ns;
    queue->last_busy_ns = now_ns;
    return now_ns - queue->first_busy_ns < PAGE_FLIP_TIMEOUT_NS;
}

static void record_interval(struct frame_queue *queue, struct frame_record *record,
                            int64_t presentation_ns) {
    if (queue->presentation_ns) {
        uint32_t elapsed_vblanks =
            record->vblank_sequence - queue->sequence; // correct across a wrap
        record->interval_ns = MAX(presentation_ns - queue->presentation_ns, 1);
        record->missed_vblanks = MAX((int64_t)elapsed_vblanks - queue->scheduler.swap_interval, 0);
    }
    queue->presentation_ns = presentation_ns;
    queue->sequence = record->vblank_sequence;
}

struct frame frame_queue_discard_frame(struct frame_queue *queue, struct frame *frame) {
    struct frame discarded = remove_frame(queue, frame);
    queue->previous_bounds = rect_union(queue->previous_bounds, discarded.bounds);
    queue->discarded_input_ns = queue->discarded_input_ns ?: discarded.record.input_ns;
    if (queue->is_headless)
        record_interval(queue, &discarded.record, discarded.record.gpu_done_ns);
    return discarded;
}

struct frame frame_queue_record_page_flip(struct frame_queue *queue, int64_t flip_ns,
                                          uint32_t sequence, int64_t now_ns) {
    struct frame frame = remove_frame(queue, find_oldest_frame(queue, FRAME_COMMITTED));
    // The first event after a modeset can carry the timestamp of the old mode's last vblank.
    frame.record.flip_ns = flip_ns < frame.record.gpu_done_ns ? now_ns : flip_ns;
    frame.record.vblank_sequence = sequence;
    record_interval(queue, &frame.record, frame.record.flip_ns);
    scheduler_record_presentation(&queue->scheduler, &frame.record, now_ns);
    return frame;
}
