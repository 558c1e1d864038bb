// The frame state scenario and its scheduler, with simulated GPUs and displays.
#include "testing.h"

#include "timing/frame_queue.h"
#include "util/clock.h"
#include "util/macros.h"

#include <math.h>

enum { WARM_UP_S = 10, DEFAULT_DURATION_S = 60 };
static const int64_t INITIAL_MARGIN_NS = 1500 * NS_PER_US;

// Times are in refresh periods, so that a row holds at every rate.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the members are grouped by purpose
struct scenario {
    const char *name;
    double hz; // 0 for each of several rates
    double cpu, gpu;
    double jitter;          // of the GPU's time, either way
    double spike;           // added to the GPU's time...
    int spike_interval;     // ...once in this many frames
    double later_gpu;       // replaces the GPU's time early in the warm-up
    double slowdown;        // the governor divides the clock by this in every other 7 s
    double commit_deadline; // before the flip's timestamp
    double event_lead;      // of the flip's event
    double drift;           // of the display's clock
    bool lacks_vblank;
    bool lacks_input; // otherwise every frame has new input
    enum pacing pacing;
    int swap_interval; // --fps is the refresh rate over this; 0 for no limit
    int duration_s;    // 0 for DEFAULT_DURATION_S
    // Expected after the warm-up.
    double min_rate, max_rate; // frames per period; 0 means 0.999 and 1.001
    double max_lead; // mean time from reading input to the flip, without the initial commit margin
    bool never_misses; // after the first second
};

#define MS_AT_60_HZ(ms) ((ms) * 0.06)

static const struct scenario scenarios[] = {
    {"fast", .cpu = 0.05, .gpu = 0.05, .max_lead = 0.13},
    {"all on the CPU", .cpu = 0.6, .max_lead = 0.64},
    {"asynchronous", .cpu = 0.02, .gpu = 0.6, .max_lead = 0.66},
    {"jittery", .cpu = 0.05, .gpu = 0.3, .jitter = 0.1, .min_rate = 0.99, .max_lead = 0.6},
    {"often spiky", .gpu = 0.2, .spike = 0.4, .spike_interval = 50, .max_lead = 0.8},
    {"one spike is forgotten", .gpu = 0.2, .spike = 5, .spike_interval = 100000, .max_lead = 0.24},
    {"long stalls add little latency", .gpu = 0.2, .spike = 12, .spike_interval = 300,
     .min_rate = 0.95, .max_lead = 0.35},
    {"nearly full", .cpu = 0.05, .gpu = 0.9, .jitter = 0.04, .min_rate = 0.99},
    {"full only in sum", .cpu = 0.7, .gpu = 0.7},
    {"3 ms CPU and 15 ms GPU", .hz = 60, .cpu = MS_AT_60_HZ(3), .gpu = MS_AT_60_HZ(15),
     .commit_deadline = MS_AT_60_HZ(1), .never_misses = true},
    {"3 ms CPU and 15 ms GPU, no input", .hz = 60, .cpu = MS_AT_60_HZ(3), .gpu = MS_AT_60_HZ(15),
     .commit_deadline = MS_AT_60_HZ(1), .lacks_input = true, .never_misses = true},
    {"an hour at a 0.5 ms deadline", .hz = 60, .cpu = 0.05, .gpu = 0.1, .jitter = 0.01,
     .commit_deadline = MS_AT_60_HZ(0.5), .duration_s = 3600, .never_misses = true,
     .max_lead = 0.2},
    {"an hour at a 2 ms deadline", .hz = 60, .gpu = 0.15, .commit_deadline = MS_AT_60_HZ(2),
     .duration_s = 3600, .min_rate = 0.99999},
    {"governor drops to a third", .hz = 60, .cpu = 0.1, .gpu = 0.1, .slowdown = 3,
     .commit_deadline = MS_AT_60_HZ(1), .never_misses = true},
    {"governor drops to a third, no input", .cpu = 0.3, .gpu = 0.02, .slowdown = 3,
     .lacks_input = true, .never_misses = true},
    {"spikes with no input", .gpu = 0.2, .spike = 0.5, .spike_interval = 2000, .lacks_input = true,
     .never_misses = true},
    {"late with no input", .gpu = 0.2, .lacks_input = true, .pacing = PACING_LATE,
     .max_lead = 0.24},
    {"20 ms at 60 Hz on the GPU", .cpu = 0.05, .gpu = 1.15, .min_rate = 0.98 / 1.2},
    {"20 ms at 60 Hz on the CPU", .cpu = 1.2, .min_rate = 0.98 / 1.2},
    {"slow and jittery", .cpu = 0.05, .gpu = 1.45, .jitter = 0.3, .min_rate = 0.96 / 1.5},
    {"very slow", .cpu = 0.05, .gpu = 7.25, .min_rate = 0.97 / 7.3},
    {"grows heavy", .gpu = 0.2, .later_gpu = 1.3, .min_rate = 0.98 / 1.3},
    {"grows light", .gpu = 1.3, .later_gpu = 0.2, .max_lead = 0.45},
    {"timestamps the end of vblank", .gpu = 0.2, .commit_deadline = 0.08, .event_lead = 0.08,
     .max_lead = 0.32},
    {"needs commits early", .gpu = 0.2, .commit_deadline = 0.3, .min_rate = 0.99, .max_lead = 0.6},
    {"fast display clock", .gpu = 0.2, .drift = -0.002, .max_lead = 0.24},
    {"slow display clock", .gpu = 0.2, .drift = 0.002, .max_lead = 0.24},
    {"no vblank", .cpu = 0.3, .lacks_vblank = true},
    {"no vblank and no input", .cpu = 0.3, .lacks_vblank = true, .lacks_input = true},
    {"no vblank and slow", .cpu = 1.2, .lacks_vblank = true, .min_rate = 0.98 / 1.2},
    {"half rate", .gpu = 0.2, .swap_interval = 2, .max_lead = 0.24, .never_misses = true},
    {"half rate, heavy", .cpu = 0.2, .gpu = 1.5, .jitter = 0.1, .swap_interval = 2,
     .lacks_input = true, .never_misses = true},
    {"third rate, no input", .gpu = 0.2, .swap_interval = 3, .lacks_input = true,
     .never_misses = true},
    {"half rate with no vblank", .gpu = 0.2, .swap_interval = 2, .lacks_vblank = true},
    {"eager", .gpu = 0.2, .pacing = PACING_EAGER},
    {"eager and slow halves the rate", .gpu = 1.2, .pacing = PACING_EAGER, .min_rate = 0.499,
     .max_rate = 0.501},
    {"eager with no vblank", .cpu = 0.3, .lacks_vblank = true, .pacing = PACING_EAGER},
    {"uncapped", .cpu = 0.02, .gpu = 0.1, .pacing = PACING_UNCAPPED, .min_rate = 0.99},
    {"uncapped, CPU and GPU equal", .cpu = 0.1, .gpu = 0.1, .pacing = PACING_UNCAPPED,
     .min_rate = 0.99},
    {"uncapped and slow", .cpu = 0.02, .gpu = 1.18, .pacing = PACING_UNCAPPED,
     .min_rate = 0.98 / 1.2},
};

struct simulation {
    const struct scenario *scenario;
    struct random random;
    struct frame_queue queue;
    struct frame_action action;
    double period_ns; // the display's true one
    int64_t now_ns, flip_ns;
    int64_t done_ns[MAX_FRAMES_ON_GPU]; // of the frames on the GPU, oldest first
    int64_t gpu_idle_ns;
    uint32_t sequence;
    int drawn_count, presented_count, mode_change_count, off_target_count, missed_count;
    double lead_sum, render_sum;
};

static int64_t periods_to_ns(const struct simulation *sim, double periods) {
    return llround(periods * sim->period_ns);
}

static void commit_frame(struct simulation *sim, struct frame *frame) {
    bool was_pipelining = sim->queue.scheduler.late_pipelining_frames > 0;
    frame_queue_record_commit(&sim->queue, frame, sim->now_ns);
    sim->mode_change_count += was_pipelining != (sim->queue.scheduler.late_pipelining_frames > 0);
    if (sim->scenario->lacks_vblank) {
        sim->flip_ns = sim->now_ns;
        return;
    }
    sim->sequence =
        (uint32_t)((sim->now_ns + 1) / sim->period_ns + sim->scenario->commit_deadline) + 1;
    sim->flip_ns = periods_to_ns(sim, sim->sequence);
}

static void perform_immediate_actions(struct simulation *sim) {
    for (;;) {
        sim->action = frame_queue_plan_action(&sim->queue, true, sim->now_ns);
        if (sim->action.type == FRAME_ACTION_COMMIT)
            commit_frame(sim, sim->action.frame);
        else if (sim->action.type == FRAME_ACTION_DISCARD)
            frame_queue_discard_frame(&sim->queue, sim->action.frame);
        else
            break;
    }
    assert_true(sim->action.type != FRAME_ACTION_TIMEOUT && sim->action.deadline_ns >= sim->now_ns);
}

static double get_gpu_time(struct simulation *sim) {
    const struct scenario *scenario = sim->scenario;
    bool is_later = scenario->later_gpu > 0 && sim->now_ns > WARM_UP_S * NS_PER_S / 4;
    double gpu = is_later ? scenario->later_gpu : scenario->gpu;
    gpu += random_between(&sim->random, -scenario->jitter, scenario->jitter);
    if (scenario->spike_interval && sim->drawn_count % scenario->spike_interval == 40)
        gpu += scenario->spike;
    return gpu;
}

static void draw_frame(struct simulation *sim) {
    const struct scenario *scenario = sim->scenario;
    struct frame frame = frame_queue_begin_frame(&sim->queue, sim->now_ns);
    if (!scenario->lacks_input)
        scheduler_record_input(&sim->queue.scheduler, sim->now_ns);
    double max_slowdown = scenario->slowdown ?: 1;
    double slowdown = sim->now_ns / (7 * NS_PER_S) % 2 ? max_slowdown : 1;
    scheduler_record_max_slowdown(&sim->queue.scheduler, max_slowdown / slowdown);

    frame.flush_ns = sim->now_ns + periods_to_ns(sim, slowdown * scenario->cpu) + 1;
    // As in Mesa, the swap returns only when the previous frame has left the GPU.
    sim->now_ns = MAX(frame.flush_ns, sim->gpu_idle_ns);
    sim->gpu_idle_ns = sim->now_ns + periods_to_ns(sim, slowdown * get_gpu_time(sim));
    int index = frame_queue_count_frames(&sim->queue, FRAME_ON_GPU);
    assert_true(index < MAX_FRAMES_ON_GPU && sim->queue.frame_count < FRAME_QUEUE_CAPACITY);
    sim->done_ns[index] = sim->gpu_idle_ns;
    frame_queue_submit_frame(&sim->queue, frame, sim->now_ns);
    sim->drawn_count++;
}

static void deliver_page_flip(struct simulation *sim) {
    struct frame_record record =
        frame_queue_record_page_flip(&sim->queue, sim->flip_ns, sim->sequence, sim->now_ns).record;
    if (sim->now_ns > NS_PER_S)
        sim->missed_count += record.missed_vblanks;
    if (sim->now_ns <= WARM_UP_S * NS_PER_S)
        return;
    sim->presented_count++;
    sim->lead_sum += (record.flip_ns - record.cpu_start_ns - INITIAL_MARGIN_NS) / sim->period_ns;
    sim->render_sum += record.render_ns / sim->period_ns;
    sim->off_target_count += llabs(record.flip_ns - record.target_ns) > periods_to_ns(sim, 0.02);
}

static void dispatch_next_event(struct simulation *sim) {
    int64_t done_ns =
        frame_queue_count_frames(&sim->queue, FRAME_ON_GPU) ? sim->done_ns[0] : NO_DEADLINE;
    int64_t event_ns = frame_queue_count_frames(&sim->queue, FRAME_COMMITTED)
                           ? sim->flip_ns - periods_to_ns(sim, sim->scenario->event_lead)
                           : NO_DEADLINE;
    int64_t next_ns = MIN(MIN(done_ns, event_ns), sim->action.deadline_ns);
    assert_true(next_ns != NO_DEADLINE); // a deadlock
    sim->now_ns = MAX(sim->now_ns, next_ns);
    if (event_ns <= sim->now_ns) {
        deliver_page_flip(sim);
    } else if (done_ns <= sim->now_ns) {
        frame_queue_record_gpu_done(&sim->queue, done_ns);
        sim->done_ns[0] = sim->done_ns[1];
    } else if (sim->action.type == FRAME_ACTION_DRAW) {
        draw_frame(sim);
    }
    perform_immediate_actions(sim);
}

static void run_scenario(const struct scenario *scenario, double hz) {
    struct simulation sim = {.scenario = scenario,
                             .random = random_seeded((unsigned short)hz),
                             .period_ns = NS_PER_S / hz * (1 + scenario->drift),
                             .now_ns = 1};
    int swap_interval = scenario->swap_interval ?: 1;
    int duration_s = scenario->duration_s ?: DEFAULT_DURATION_S;
    frame_queue_init(&sim.queue,
                     (struct scheduler_config){scenario->pacing, llround(NS_PER_S / hz),
                                               !scenario->lacks_vblank, hz / swap_interval},
                     false);
    for (perform_immediate_actions(&sim); sim.now_ns < (WARM_UP_S + duration_s) * NS_PER_S;)
        dispatch_next_event(&sim);

    double period_count = duration_s * NS_PER_S / sim.period_ns;
    double rate = swap_interval * sim.presented_count / period_count;
    double lead = sim.lead_sum / sim.presented_count;
    if (rate < (scenario->min_rate ?: 0.999) || rate > (scenario->max_rate ?: 1.001) ||
        (scenario->max_lead > 0 && lead > scenario->max_lead) ||
        (scenario->never_misses && sim.missed_count > 0))
        fail_msg("at %g Hz: %.5f frames per period, lead %.3f, %d missed vblanks", hz, rate, lead,
                 sim.missed_count);
    assert_in_range(sim.mode_change_count, 0, 2);
    // Frames that keep up are animated to the vblank that presents them.
    if (scenario->max_lead > 0)
        assert_in_range(sim.off_target_count, 0, sim.presented_count / 50);
    // The CPU and the GPU overlap, and render time is still each frame's own.
    if (scenario->pacing == PACING_UNCAPPED) {
        assert_true(sim.drawn_count * MAX(scenario->cpu, scenario->gpu) >
                    0.95 * period_count * (WARM_UP_S + duration_s) / duration_s);
        assert_float_equal(sim.render_sum / sim.presented_count, scenario->cpu + scenario->gpu,
                           0.001);
    }
}

static void test_scenario(void **state) {
    const struct scenario *scenario = *state;
    static const double rates[] = {24, 30, 50, 59.94, 75, 120, 144};
    for (size_t i = 0; i < (scenario->hz ? 1 : ARRAY_LENGTH(rates)); i++)
        run_scenario(scenario, scenario->hz ?: rates[i]);
}

int main(void) {
    struct CMUnitTest tests[ARRAY_LENGTH(scenarios)];
    for (size_t i = 0; i < ARRAY_LENGTH(scenarios); i++)
        tests[i] = (struct CMUnitTest){scenarios[i].name, test_scenario, nullptr, nullptr,
                                       (void *)&scenarios[i]};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
