#include "os/content_guard.h"

#include "util/alloc.h"
#include "util/log.h"
#include "util/sysfs.h"

#include <drm.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <unistd.h>

// Passes the history of faults across execve.
#define FAULT_VARIABLE "KMSTRI_CONTENT_FAULT"

enum { TICKS_PER_S = 10, MAX_LOAD_MEMORY_MIB = 512, SIGNAL_STACK_SIZE = 1 << 17 };

// Each timeout expires before systemd's watchdog does. Drivers compile during the first frame.
static const struct {
    const char *description;
    int timeout_s;
} phases[] = {
    [GUARD_LOADING] = {"loading", 50},
    [GUARD_FIRST_FRAME] = {"drawing the first frame", 20},
    [GUARD_FRAME] = {"drawing a frame", 6},
};

// What one thread is doing.
struct activity {
    char name[PATH_MAX]; // empty for a built-in scene
    uint64_t hash;
    enum guard_phase phase;
    int drm_fd;
    int depth;               // calls to enter minus calls to leave
    int tick_count;          // since the last call to either
    long initial_memory_mib; // when loading began
    atomic_int fatal_signal; // that the loader is waiting to have handled
};

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t entered;
    bool is_started;
    struct activity main, loader;
    char history[2048]; // lines of "HASH CAUSE", newest first

    char **argv, **environment;          // nullptr unless the restart is enabled
    char history_assignment[2048 + 256]; // environment[0]
    void (*on_restart)(void *data);
    void *data;
} guard = {.mutex = PTHREAD_MUTEX_INITIALIZER, .entered = PTHREAD_COND_INITIALIZER};

static _Thread_local struct activity *thread_activity = &guard.main;

static bool is_guarding(const struct activity *activity) {
    return activity->depth > 0 && *activity->name;
}

// A frame's time is limited only in a kiosk.
static bool needs_monitor(const struct activity *activity) {
    return is_guarding(activity) && (guard.argv || activity->phase == GUARD_LOADING);
}

static bool describe_fault(const struct activity *activity, const char *cause,
                           struct error *error) {
    return error_fail(error, "%s: %.*s; simplify it", activity->name, (int)strcspn(cause, "\n"),
                      cause);
}

// Also runs in a signal handler, so it allocates nothing.
[[gnu::noreturn]] static void handle_fault(const struct activity *activity, const char *fault) {
    char cause[192];
    snprintf(cause, sizeof cause, "%s %s", phases[activity->phase].description, fault);
    if (guard.argv) {
        snprintf(guard.history_assignment, sizeof guard.history_assignment,
                 FAULT_VARIABLE "=%016" PRIx64 " %s\n%s", activity->hash, cause, guard.history);
        guard.on_restart(guard.data);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval returns addresses as integers
        execve((const char *)getauxval(AT_EXECFN), guard.argv, guard.environment);
    }
    struct error error;
    describe_fault(activity, cause, &error);
    log_error(&error);
    _exit(EXIT_FAILURE);
}

[[gnu::noreturn]] static void handle_crash(const struct activity *activity, int signal_number) {
    char fault[48];
    snprintf(fault, sizeof fault, "crashed the driver (signal %d)", signal_number);
    handle_fault(activity, fault);
}

// Mesa's software renderer crashes if its DRM device is removed during a frame. Every ioctl on
// that device then fails with ENODEV.
static bool is_device_removed(void) {
    return ioctl(thread_activity->drm_fd, DRM_IOCTL_VERSION, &(struct drm_version){}) != 0 &&
           errno == ENODEV;
}

static void on_fatal_signal(int signal_number, siginfo_t *info, void *) {
    // systemd's watchdog and kill(1) send these signals too.
    bool is_external = info->si_code <= 0 && info->si_pid != getpid();
    if (is_guarding(thread_activity) && !is_external && !is_device_removed()) {
        if (thread_activity == &guard.main)
            handle_crash(thread_activity, signal_number);
        // The new process would inherit the loader's low priority, so the monitor executes it.
        thread_activity->fatal_signal = signal_number;
        for (;;)
            pause();
    }
    raise(signal_number);
}

static long pages_to_mib(long page_count) {
    return page_count / ((1 << 20) / sysconf(_SC_PAGESIZE));
}

static long read_resident_mib(void) {
    char line[128];
    sysfs_read_line(line, sizeof line, "/proc/self/statm");
    return pages_to_mib(strtol(strchrnul(line, ' '), nullptr, 10));
}

static void check_limits(struct activity *activity) {
    if (!needs_monitor(activity))
        return;
    if (activity->fatal_signal)
        handle_crash(activity, activity->fatal_signal);
    char fault[64];
    // The OOM killer's SIGKILL cannot be caught, so the limit must be reached first.
    long limit_mib = MIN(MAX_LOAD_MEMORY_MIB, pages_to_mib(sysconf(_SC_PHYS_PAGES)) / 3);
    if (activity->phase == GUARD_LOADING &&
        read_resident_mib() - activity->initial_memory_mib > limit_mib) {
        snprintf(fault, sizeof fault, "exceeded the memory limit of %ld MiB", limit_mib);
        handle_fault(activity, fault);
    }
    // On a busy core the loader gets a quarter of the time.
    int timeout_s = phases[activity->phase].timeout_s * (activity == &guard.loader ? 4 : 1);
    if (guard.argv && ++activity->tick_count > timeout_s * TICKS_PER_S) {
        snprintf(fault, sizeof fault, "timed out after %d s", timeout_s);
        // The loader's endless draw also blocks the frames of the content that is shown.
        handle_fault(is_guarding(&guard.loader) ? &guard.loader : activity, fault);
    }
}

// Counts its own ticks, not elapsed time, so that SIGSTOP is not taken for a stall.
static void *run_monitor(void *) {
    pthread_mutex_lock(&guard.mutex);
    for (;;) {
        while (!needs_monitor(&guard.main) && !needs_monitor(&guard.loader))
            pthread_cond_wait(&guard.entered, &guard.mutex);
        pthread_mutex_unlock(&guard.mutex);
        usleep(1'000'000 / TICKS_PER_S);
        pthread_mutex_lock(&guard.mutex);
        check_limits(&guard.loader);
        check_limits(&guard.main);
    }
    return nullptr;
}

// A deeply nested expression overflows the stack in Mesa's recursive compiler.
static void set_signal_stack(void) {
    static char stacks[2][SIGNAL_STACK_SIZE];
    sigaltstack(
        &(stack_t){.ss_sp = stacks[thread_activity == &guard.loader], .ss_size = SIGNAL_STACK_SIZE},
        nullptr);
}

void content_guard_attach_loader(void) {
    thread_activity = &guard.loader;
    set_signal_stack();
}

void content_guard_start(void) {
    if (guard.is_started)
        return;
    set_signal_stack();
    // SA_NODEFER, because the signal mask survives execve.
    const struct sigaction action = {
        .sa_sigaction = on_fatal_signal,
        .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESETHAND,
    };
    static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE};
    for (size_t i = 0; i < ARRAY_LENGTH(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, nullptr);
    pthread_t thread;
    if (pthread_create(&thread, nullptr, run_monitor, nullptr) == 0)
        pthread_detach(thread);
    guard.is_started = true;
}

void content_guard_enable_restart(char **argv, void (*on_restart)(void *data), void *data) {
    size_t variable_count = 0;
    while (environ[variable_count])
        variable_count++;
    char **end = guard.environment = (char **)xcalloc(variable_count + 2, sizeof *environ);
    *end++ = guard.history_assignment;
    for (size_t i = 0; i < variable_count; i++)
        if (strncmp(environ[i], FAULT_VARIABLE, strlen(FAULT_VARIABLE)) != 0)
            *end++ = environ[i];
    snprintf(guard.history, sizeof guard.history, "%s", getenv(FAULT_VARIABLE) ?: "");
    guard.argv = argv;
    guard.on_restart = on_restart;
    guard.data = data;
}

void content_guard_set_content(const char *name, uint64_t hash) {
    if (name)
        content_guard_start();
    pthread_mutex_lock(&guard.mutex);
    snprintf(thread_activity->name, sizeof thread_activity->name, "%s", name ?: "");
    thread_activity->hash = hash;
    pthread_mutex_unlock(&guard.mutex);
}

void content_guard_enter(enum guard_phase phase, int drm_fd) {
    long memory_mib = phase == GUARD_LOADING && *thread_activity->name ? read_resident_mib() : 0;
    pthread_mutex_lock(&guard.mutex);
    thread_activity->drm_fd = drm_fd;
    thread_activity->phase = phase;
    thread_activity->depth++;
    thread_activity->tick_count = 0;
    thread_activity->initial_memory_mib = memory_mib;
    if (needs_monitor(thread_activity))
        pthread_cond_signal(&guard.entered);
    pthread_mutex_unlock(&guard.mutex);
}

void content_guard_leave(void) {
    pthread_mutex_lock(&guard.mutex);
    thread_activity->depth--;
    thread_activity->tick_count = 0;
    pthread_mutex_unlock(&guard.mutex);
}

bool content_guard_check_history(struct error *error) {
    char key[32];
    size_t length = snprintf(key, sizeof key, "%016" PRIx64 " ", thread_activity->hash);
    pthread_mutex_lock(&guard.mutex);
    const char *line = *thread_activity->name ? strstr(guard.history, key) : nullptr;
    if (line)
        describe_fault(thread_activity, line + length, error);
    pthread_mutex_unlock(&guard.mutex);
    return !line;
}

void content_guard_clear_faults(void) {
    pthread_mutex_lock(&guard.mutex);
    *guard.history = '\0';
    pthread_mutex_unlock(&guard.mutex);
}
