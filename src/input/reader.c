#include "input/reader.h"

#include "input/evdev.h"
#include "input/terminal.h"
#include "util/alloc.h"
#include "util/log.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct input_reader {
    struct pointer *pointer;
    action_filter *filter;
    void *data;
    pthread_t thread;
    int epoll_fd, stop_fd;
    int action_pipe[2];
    pthread_mutex_t mutex;       // guards devices
    struct evdev_input *devices; // nullptr while they are closed
};

static void add_to_epoll(const struct input_reader *reader, int fd) {
    epoll_ctl(reader->epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.fd = fd}});
}

static void on_action(void *data, struct action action) {
    const struct input_reader *reader = data;
    // The pipe fills only while the main thread is blocked, and then the key may be dropped.
    if ((action.kind != ACTION_NONE || action.key_code) && reader->filter(reader->data, action))
        (void)!write(reader->action_pipe[1], &action, sizeof action);
}

static void *run_thread(void *data) {
    struct input_reader *reader = data;
    for (struct epoll_event event;;) {
        if (epoll_wait(reader->epoll_fd, &event, 1, -1) != 1)
            continue;
        if (event.data.fd == reader->stop_fd)
            return nullptr;
        if (event.data.fd == STDIN_FILENO && !terminal_read_actions(on_action, reader))
            epoll_ctl(reader->epoll_fd, EPOLL_CTL_DEL, STDIN_FILENO, nullptr);
        pthread_mutex_lock(&reader->mutex);
        if (reader->devices)
            evdev_input_dispatch_events(reader->devices);
        pthread_mutex_unlock(&reader->mutex);
    }
}

struct input_reader *input_reader_create(struct pointer *pointer, action_filter *filter,
                                         void *data) {
    struct input_reader *reader = xcalloc(1, sizeof *reader);
    *reader = (struct input_reader){.pointer = pointer,
                                    .filter = filter,
                                    .data = data,
                                    .epoll_fd = epoll_create1(EPOLL_CLOEXEC),
                                    .stop_fd = eventfd(0, EFD_CLOEXEC),
                                    .mutex = PTHREAD_MUTEX_INITIALIZER};
    if (reader->epoll_fd < 0 || reader->stop_fd < 0 ||
        pipe2(reader->action_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        log_fatal("cannot create the descriptors of the input thread: %m");
    errno = pthread_create(&reader->thread, nullptr, run_thread, reader);
    if (errno)
        log_fatal("pthread_create failed for the input thread: %m");
    add_to_epoll(reader, reader->stop_fd);
    return reader;
}

void input_reader_add_terminal(struct input_reader *reader) {
    add_to_epoll(reader, STDIN_FILENO);
}

void input_reader_destroy(struct input_reader *reader) {
    eventfd_write(reader->stop_fd, 1);
    pthread_join(reader->thread, nullptr);
    input_reader_close_devices(reader);
    close(reader->stop_fd);
    close(reader->action_pipe[0]);
    close(reader->action_pipe[1]);
    close(reader->epoll_fd);
    free(reader);
}

int input_reader_get_fd(const struct input_reader *reader) {
    return reader->action_pipe[0];
}

struct action input_reader_pop_action(struct input_reader *reader) {
    struct action action = {};
    (void)!read(reader->action_pipe[0], &action, sizeof action);
    return action;
}

void input_reader_open_devices(struct input_reader *reader) {
    pthread_mutex_lock(&reader->mutex);
    if (!reader->devices) {
        reader->devices = evdev_input_create(reader->pointer, on_action, reader);
        add_to_epoll(reader, evdev_input_get_fd(reader->devices));
    }
    pthread_mutex_unlock(&reader->mutex);
}

void input_reader_close_devices(struct input_reader *reader) {
    pthread_mutex_lock(&reader->mutex);
    if (reader->devices) {
        epoll_ctl(reader->epoll_fd, EPOLL_CTL_DEL, evdev_input_get_fd(reader->devices), nullptr);
        evdev_input_destroy(reader->devices);
        reader->devices = nullptr;
    }
    pthread_mutex_unlock(&reader->mutex);
}

void input_reader_forward_vt_switch(struct input_reader *reader, int vt) {
    pthread_mutex_lock(&reader->mutex);
    if (reader->devices)
        evdev_input_forward_vt_switch(reader->devices, vt);
    pthread_mutex_unlock(&reader->mutex);
}
