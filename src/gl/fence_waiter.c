#include "gl/fence_waiter.h"

#include "util/alloc.h"
#include "util/clock.h"
#include "util/log.h"

#include <GLES2/gl2.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

// The ends of a socket pair: fences go to the thread, and their signal times come back.
enum { LOOP_END, THREAD_END };

struct fence_waiter {
    EGLDisplay display;
    pthread_t thread;
    int sockets[2];
    int pending_count;
};

static void *run_thread(void *data) {
    const struct fence_waiter *waiter = data;
    int fd = waiter->sockets[THREAD_END];
    // Signal handlers are installed with SA_RESTART.
    for (EGLSync fence; recv(fd, (void *)&fence, sizeof fence, 0) > 0;) {
        eglClientWaitSync(waiter->display, fence, 0, EGL_FOREVER);
        int64_t signal_ns = get_time_ns();
        send(fd, &signal_ns, sizeof signal_ns, 0);
        eglDestroySync(waiter->display, fence);
    }
    eglReleaseThread();
    return nullptr;
}

struct fence_waiter *fence_waiter_create(const struct gl_context *gl) {
    struct fence_waiter *waiter = xcalloc(1, sizeof *waiter);
    waiter->display = gl->display;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, waiter->sockets) == 0)
        errno = pthread_create(&waiter->thread, nullptr, run_thread, waiter);
    if (errno)
        log_fatal("cannot start the fence thread: %m");
    return waiter;
}

void fence_waiter_destroy(struct fence_waiter *waiter) {
    if (!waiter)
        return;
    shutdown(waiter->sockets[LOOP_END], SHUT_WR);
    pthread_join(waiter->thread, nullptr);
    close(waiter->sockets[LOOP_END]);
    close(waiter->sockets[THREAD_END]);
    free(waiter);
}

int fence_waiter_get_fd(const struct fence_waiter *waiter) {
    return waiter->sockets[LOOP_END];
}

static bool set_fence_error(const char *operation, const char *error_name, struct error *error) {
    return error_set(error, ERROR_UNSUPPORTED, "%s failed for the frame's fence: %s", operation,
                     error_name);
}

bool fence_waiter_submit(struct fence_waiter *waiter, bool *has_signaled, struct error *error) {
    EGLSync fence = eglCreateSync(waiter->display, EGL_SYNC_FENCE, nullptr);
    if (!fence) {
        // v3d backs a fence with a descriptor. If it cannot export one, waiting still works.
        const char *error_name = egl_get_error_name();
        glFinish();
        *has_signaled = true;
        return strcmp(error_name, "EGL_BAD_ALLOC") == 0 ||
               set_fence_error("eglCreateSync", error_name, error);
    }
    // The thread has no current context, so it cannot do the flush that lets the fence signal.
    EGLint status = eglClientWaitSync(waiter->display, fence, EGL_SYNC_FLUSH_COMMANDS_BIT, 0);
    if (status == EGL_FALSE)
        set_fence_error("eglClientWaitSync", egl_get_error_name(), error);
    *has_signaled = status == EGL_CONDITION_SATISFIED && waiter->pending_count == 0;
    if (status == EGL_FALSE || *has_signaled) {
        eglDestroySync(waiter->display, fence);
        return *has_signaled;
    }
    send(waiter->sockets[LOOP_END], (void *)&fence, sizeof fence, 0);
    waiter->pending_count++;
    return true;
}

int64_t fence_waiter_read_signal_time(struct fence_waiter *waiter) {
    int64_t signal_ns;
    if (recv(waiter->sockets[LOOP_END], &signal_ns, sizeof signal_ns, MSG_DONTWAIT) !=
        sizeof signal_ns)
        return 0;
    waiter->pending_count--;
    return signal_ns;
}
