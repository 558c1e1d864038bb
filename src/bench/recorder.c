#include "bench/recorder.h"

#include "bench/csv.h"
#include "os/thread.h"
#include "util/alloc.h"
#include "util/clock.h"

#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

// The frame loop requests each sample right after a flip. On a timer of its own, the thread could
// delay a frame that starts late, and so change the latency that it records. The timeout serves
// the warm-up and slow frames.
enum { SAMPLE_INTERVAL_MS = 250, SAMPLE_TIMEOUT_MS = 2 * SAMPLE_INTERVAL_MS };
enum { WAKE_BATCH_SIZE = RECORDER_RING_CAPACITY / 4 };

struct recorder {
    struct recording *recording;
    struct statistics *run_statistics;
    struct recorder_options options;
    pthread_t thread;
    int wake_fd;
    atomic_bool is_stop_requested, is_sample_requested;
    int64_t start_cpu_ns, next_sample_ns; // the frame loop's

    // Lock-free, so that the frame loop never waits for a lock held by the low-priority thread.
    atomic_uint write_count, read_count;
    struct frame_record ring[RECORDER_RING_CAPACITY];
};

static void consume_records(struct recorder *recorder) {
    struct statistics *statistics = recorder->recording->statistics;
    for (unsigned end = recorder->write_count; recorder->read_count != end;
         recorder->read_count++) {
        const struct frame_record *record =
            &recorder->ring[recorder->read_count % RECORDER_RING_CAPACITY];
        if (recorder->options.csv)
            csv_write_row(recorder->options.csv, statistics->frame_count,
                          recorder->options.run_index, record, &statistics->output);
        statistics_add_frame(statistics, record);
        statistics_add_frame(recorder->run_statistics, record);
    }
}

// Ends with a carriage return, so that a log message overwrites the line.
static void print_progress(const struct recorder_options *options,
                           const struct statistics *statistics) {
    if (options->run_count > 1)
        fprintf(options->progress, "Run %d of %d. ", options->run_index + 1, options->run_count);
    if (statistics->frame_count == 0) {
        fputs("Warming up\r", options->progress);
    } else {
        double fraction = 0, elapsed_ns = (double)(get_time_ns() - statistics->start_ns);
        if (options->frame_count)
            fraction = (double)statistics->frame_count / (double)options->frame_count;
        if (options->duration_ns)
            fraction = fmax(fraction, elapsed_ns / (double)options->duration_ns);
        fprintf(options->progress, "Measuring: %.0f%%, %" PRIu64 " frames\033[K\r",
                100 * fmin(fraction, 1), statistics->frame_count);
    }
    fflush(options->progress);
}

static void *run_thread(void *data) {
    struct recorder *recorder = data;
    thread_lower_priority();
    for (bool is_last_iteration = false; !is_last_iteration;) {
        bool has_timed_out =
            poll(&(struct pollfd){recorder->wake_fd, POLLIN, 0}, 1, SAMPLE_TIMEOUT_MS) == 0;
        eventfd_read(recorder->wake_fd, &(eventfd_t){0});
        is_last_iteration = recorder->is_stop_requested;
        consume_records(recorder);
        if (!atomic_exchange(&recorder->is_sample_requested, false) && !has_timed_out &&
            !is_last_iteration)
            continue;
        sensors_read_sample(&recorder->recording->sensors);
        sensors_read_load(&recorder->recording->sensors, recorder->run_statistics->frame_count > 0);
        if (recorder->options.progress)
            print_progress(&recorder->options, recorder->run_statistics);
    }
    if (recorder->options.progress) {
        fputs("\033[K", recorder->options.progress);
        fflush(recorder->options.progress);
    }
    return nullptr;
}

struct recorder *recorder_create(struct recording *recording, struct statistics *run_statistics,
                                 struct recorder_options options, struct error *error) {
    struct recorder *recorder = xcalloc(1, sizeof *recorder);
    recorder->recording = recording;
    recorder->run_statistics = run_statistics;
    recorder->options = options;
    recorder->is_sample_requested = true;
    recorder->wake_fd = eventfd(1, EFD_CLOEXEC | EFD_NONBLOCK);

    // The thread inherits this mask, so every signal is delivered to the frame loop.
    sigset_t all_signals, saved_mask;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, &saved_mask);
    int status = pthread_create(&recorder->thread, nullptr, run_thread, recorder);
    pthread_sigmask(SIG_SETMASK, &saved_mask, nullptr);
    if (status == 0)
        return recorder;
    error_fail(error, "pthread_create failed for the recorder: %s; check ulimit -u",
               strerror(status));
    close(recorder->wake_fd);
    free(recorder);
    return nullptr;
}

// getrusage's ru_maxrss is unsuitable, because it persists across execve.
static double read_peak_memory_mib(void) {
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return NAN;
    static const char key[] = "VmHWM:";
    double peak_kib = NAN;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, key, strlen(key)) == 0)
            peak_kib = strtod(line + strlen(key), nullptr);
    fclose(status);
    return peak_kib / 1024;
}

void recorder_destroy(struct recorder *recorder) {
    recorder->is_stop_requested = true;
    eventfd_write(recorder->wake_fd, 1);
    pthread_join(recorder->thread, nullptr);
    recorder->recording->peak_memory_mib = read_peak_memory_mib();
    close(recorder->wake_fd);
    free(recorder);
}

static int64_t get_cpu_time_excluding_recorder_ns(const struct recorder *recorder) {
    clockid_t thread_clock;
    pthread_getcpuclockid(recorder->thread, &thread_clock);
    int64_t thread_ns = get_clock_ns(thread_clock);
    return get_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - thread_ns;
}

// The thread reads these members only after it has consumed a record.
void recorder_start_timing(struct recorder *recorder, const struct output_info *output) {
    struct statistics *all = recorder->recording->statistics, *run = recorder->run_statistics;
    all->output = run->output = *output;
    run->start_ns = get_time_ns();
    all->start_ns = run->start_ns - recorder->recording->duration_ns; // the runs are contiguous
    recorder->start_cpu_ns = get_cpu_time_excluding_recorder_ns(recorder);
}

void recorder_add_frame(struct recorder *recorder, const struct frame_record *record) {
    // The ring fills only if CSV writes block. Wait and report it, rather than drop a record.
    while (recorder->write_count - recorder->read_count == RECORDER_RING_CAPACITY) {
        recorder->recording->ring_was_full = true;
        usleep(1000);
    }
    recorder->ring[recorder->write_count % RECORDER_RING_CAPACITY] = *record;
    bool is_sample_due = record->cpu_start_ns >= recorder->next_sample_ns;
    if (is_sample_due) {
        recorder->next_sample_ns = record->cpu_start_ns + SAMPLE_INTERVAL_MS * NS_PER_MS;
        recorder->is_sample_requested = true;
    }
    if (++recorder->write_count % WAKE_BATCH_SIZE == 0 || is_sample_due)
        eventfd_write(recorder->wake_fd, 1);
}

void recorder_stop_timing(struct recorder *recorder) {
    struct recording *recording = recorder->recording;
    recording->run_duration_ns = get_time_ns() - recorder->run_statistics->start_ns;
    recording->run_cpu_ns = get_cpu_time_excluding_recorder_ns(recorder) - recorder->start_cpu_ns;
    recording->duration_ns += recording->run_duration_ns;
    recording->cpu_ns += recording->run_cpu_ns;
}
