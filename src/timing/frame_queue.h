// The frame state machine of one output. Pure logic: the caller performs the action that
// frame_queue_plan_action returns, and records each event with its time.
//
//   DRAW            fence signals           COMMIT             page flip
//   ----> ON_GPU -----------------> READY ---------> COMMITTED ---------> presented
//                                     `--- DISCARD: uncapped or headless
#pragma once

#include "timing/scheduler.h"
#include "util/geometry.h"

// Only an uncapped queue uses the last slot. The frame in scanout takes one more buffer.
enum { FRAME_QUEUE_CAPACITY = 3 };
// With two, the CPU prepares one frame while the GPU renders the other.
enum { MAX_FRAMES_ON_GPU = 2 };
enum { PAGE_FLIP_TIMEOUT_MS = 1000 };
#define NO_DEADLINE INT64_MAX

enum frame_state { FRAME_ON_GPU, FRAME_READY, FRAME_COMMITTED };

struct frame {
    enum frame_state state;
    struct frame_record record;
    int64_t flush_ns;          // when its commands were complete, before a swap that may block
    void *buffer;              // the caller's
    bool follows_other_commit; // another output of the device had a commit pending at its own
    struct size size;          // of the part of the buffer to present
    struct rect bounds; // what it drew; outside the union of their bounds, two frames are equal
};

struct frame_queue {
    struct scheduler scheduler;
    bool is_headless;
    struct frame frames[FRAME_QUEUE_CAPACITY]; // oldest first
    int frame_count;

    int64_t gpu_done_ns;         // of the newest finished frame
    int64_t planned_ns;          // the deadline of the last DRAW action
    int64_t presentation_ns;     // of the newest frame; 0 at the start and after an idle period
    uint32_t sequence;           // that frame's vblank count
    struct rect previous_bounds; // of the last committed frame and those discarded since
    int64_t discarded_input_ns;  // the oldest input in those discarded frames; 0 if none
    int64_t first_busy_ns, last_busy_ns; // EBUSY results since the last commit; 0 if none
};

struct frame_action {
    enum {
        FRAME_ACTION_WAIT,    // for an event, or until the deadline
        FRAME_ACTION_DRAW,    // at the deadline, unless an event comes first
        FRAME_ACTION_COMMIT,  // `frame`, now
        FRAME_ACTION_DISCARD, // `frame`, now
        FRAME_ACTION_TIMEOUT, // no page-flip event has come within PAGE_FLIP_TIMEOUT_MS
    } type;
    int64_t deadline_ns;
    struct frame *frame;
};

// A headless queue is uncapped or eager, and never commits.
void frame_queue_init(struct frame_queue *queue, struct scheduler_config config, bool is_headless);

// Call after every event. `needs_frame` is false while the scene is static and has been drawn.
struct frame_action frame_queue_plan_action(struct frame_queue *queue, bool needs_frame,
                                            int64_t now_ns);

// Returns a frame with its start and target times. Draw it, then submit it.
struct frame frame_queue_begin_frame(const struct frame_queue *queue, int64_t now_ns);
void frame_queue_submit_frame(struct frame_queue *queue, struct frame frame, int64_t now_ns);

// The fence of the oldest frame on the GPU has signaled.
void frame_queue_record_gpu_done(struct frame_queue *queue, int64_t done_ns);

// Where `frame` differs from the framebuffer that it replaces.
struct rect frame_queue_get_damage(const struct frame_queue *queue, const struct frame *frame);
void frame_queue_record_commit(struct frame_queue *queue, struct frame *frame, int64_t now_ns);
// The commit failed with EBUSY. Returns false if that has lasted too long to try again.
bool frame_queue_record_busy(struct frame_queue *queue, int64_t now_ns);

// Both remove a frame and return it, with its record complete. A page flip needs a committed frame.
struct frame frame_queue_discard_frame(struct frame_queue *queue, struct frame *frame);
struct frame frame_queue_record_page_flip(struct frame_queue *queue, int64_t flip_ns,
                                          uint32_t sequence, int64_t now_ns);

int frame_queue_count_frames(const struct frame_queue *queue, enum frame_state state);
