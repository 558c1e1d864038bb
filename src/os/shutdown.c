#include "os/shutdown.h"

#include "util/clock.h"
#include "util/macros.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { SHUTDOWN_TIMEOUT_S = 3 };

static int request_fd = -1, reload_fd = -1;
static const char *volatile failure_message;
static atomic_int is_requested;
static volatile int64_t request_time_ns; // valid once is_requested is set

static void exit_immediately(int) {
    if (failure_message)
        (void)!write(STDERR_FILENO, failure_message, strlen(failure_message));
    _exit(failure_message ? EXIT_FAILURE : EXIT_SUCCESS);
}

void request_shutdown(void) {
    if (is_requested)
        return;
    request_time_ns = get_time_ns();
    is_requested = true;
    alarm(SHUTDOWN_TIMEOUT_S);
    (void)!write(request_fd, &(eventfd_t){1}, sizeof(eventfd_t));
}

// A handler, not a signalfd, because it must run while the main thread is inside the GL driver.
static void on_signal(int signal_number) {
    // timeout(1), sudo and a closing terminal each deliver one request as two signals.
    if (is_requested && get_time_ns() - request_time_ns > NS_PER_S)
        exit_immediately(signal_number);
    request_shutdown();
}

int shutdown_init(const char *timeout_message) {
    request_fd = eventfd(0, EFD_CLOEXEC);
    failure_message = timeout_message;
    signal(SIGALRM, exit_immediately);
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
    if (signal(SIGHUP, on_signal) == SIG_IGN)
        signal(SIGHUP, SIG_IGN);
    // A stopped process would stay DRM master and keep the keyboard grabs.
    signal(SIGTSTP, SIG_IGN);
    signal(SIGTTIN, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    return request_fd;
}

static void on_reload_signal(int) {
    (void)!write(reload_fd, &(eventfd_t){1}, sizeof(eventfd_t));
}

int shutdown_make_sighup_reload(void) {
    reload_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    signal(SIGHUP, on_reload_signal);
    return reload_fd;
}

void shutdown_read_reload_request(void) {
    eventfd_read(reload_fd, &(eventfd_t){0});
}

void start_shutdown_timeout(void) {
    if (!is_requested)
        alarm(SHUTDOWN_TIMEOUT_S);
}

void cancel_shutdown_timeout(void) {
    alarm(is_requested ? SHUTDOWN_TIMEOUT_S : 0);
}

void shutdown_finish(void) {
    signal(SIGALRM, SIG_IGN);
    failure_message = "";
}
