#include "testing.h"

#include "bench/recorder.h"
#include "util/clock.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { FRAME_COUNT = 30000 }; // several times RECORDER_RING_CAPACITY

struct slow_disk {
    uint64_t line_count;
    bool were_signals_blocked;
};

// Blocks on its first write, which comes from the recorder's thread.
static ssize_t write_with_delay(void *data, const char *bytes, size_t size) {
    struct slow_disk *disk = data;
    if (disk->line_count == 0) {
        sigset_t mask;
        pthread_sigmask(SIG_BLOCK, nullptr, &mask);
        disk->were_signals_blocked = sigismember(&mask, SIGINT) && sigismember(&mask, SIGTERM);
        usleep(500000);
    }
    for (size_t i = 0; i < size; i++)
        disk->line_count += bytes[i] == '\n';
    return (ssize_t)size;
}

static void test_blocked_csv_write_drops_no_record(void **) {
    struct slow_disk disk = {};
    FILE *csv = fopencookie(&disk, "w", (cookie_io_functions_t){.write = write_with_delay});
    struct recording recording = {.statistics = statistics_create()};
    sensors_init(&recording.sensors, "/nonexistent");
    struct statistics *run_statistics = statistics_create();
    struct recorder *recorder = recorder_create(
        &recording, run_statistics, (struct recorder_options){.csv = csv}, &(struct error){});

    recorder_start_timing(recorder, &(struct output_info){.kind = RUN_OFFSCREEN});
    for (int frame = 1; frame <= FRAME_COUNT; frame++)
        recorder_add_frame(
            recorder, &(struct frame_record){.gpu_done_ns = get_time_ns(), .render_ns = frame});
    recorder_stop_timing(recorder);
    recorder_destroy(recorder);
    fclose(csv);

    assert_int_equal(recording.statistics->frame_count, FRAME_COUNT);
    assert_int_equal(recording.statistics->render_time.sum_ns, FRAME_COUNT * (FRAME_COUNT + 1) / 2);
    assert_int_equal(disk.line_count, FRAME_COUNT + 1);
    assert_true(disk.were_signals_blocked);
    assert_true(recording.ring_was_full);
    assert_true(recording.cpu_ns > 0 && recording.peak_memory_mib > 0);
    assert_int_equal(run_statistics->frame_count, FRAME_COUNT);
    statistics_destroy(run_statistics);
    statistics_destroy(recording.statistics);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_blocked_csv_write_drops_no_record),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
