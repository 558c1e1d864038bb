// A watch on a file, link or directory ends when that is replaced. So each component of the path
// is watched by name in its parent directory.
#include "os/file_watcher.h"

#include "util/array.h"
#include "util/clock.h"
#include "util/log.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

// Merges the steps of one save, or the saves of several files.
static const int64_t DEBOUNCE_NS = 30 * NS_PER_MS;

struct file_watcher {
    event_handler *on_saved;
    void *data;
    int inotify_fd;
    struct event_source inotify_source, debounce_timer;
    ARRAY_OF(struct watched_entry {
        int directory_watch;
        char *name;
    })
    entries;
};

static bool has_entry(const struct file_watcher *watcher, int directory_watch, const char *name) {
    for (int i = 0; i < watcher->entries.count; i++)
        if (watcher->entries.items[i].directory_watch == directory_watch &&
            strcmp(watcher->entries.items[i].name, name) == 0)
            return true;
    return false;
}

static void watch_components(struct file_watcher *watcher, const char *path) {
    char *copy = check_allocation(strdup(path));
    for (char *prefix = copy; strcmp(prefix, ".") != 0 && strcmp(prefix, "/") != 0;) {
        char *name = check_allocation(strdup(basename(prefix)));
        prefix = dirname(prefix);
        int watch = inotify_add_watch(watcher->inotify_fd, prefix,
                                      IN_CLOSE_WRITE | IN_MOVED_TO | IN_CREATE | IN_MASK_ADD);
        if (has_entry(watcher, watch, name))
            free(name);
        else
            ARRAY_APPEND(&watcher->entries, (struct watched_entry){watch, name});
    }
    free(copy);
}

void file_watcher_add_path(struct file_watcher *watcher, const char *path) {
    if (!watcher)
        return;
    watch_components(watcher, path);
    char target[PATH_MAX];
    if (realpath(path, target))
        watch_components(watcher, target);
}

// An empty name matches any.
void file_watcher_add_directory(struct file_watcher *watcher, const char *path) {
    if (!watcher)
        return;
    file_watcher_add_path(watcher, path);
    int watch = inotify_add_watch(watcher->inotify_fd, path,
                                  IN_CLOSE_WRITE | IN_MOVE | IN_CREATE | IN_DELETE | IN_MASK_ADD);
    ARRAY_APPEND(&watcher->entries, (struct watched_entry){watch, check_allocation(strdup(""))});
}

void file_watcher_clear_paths(struct file_watcher *watcher) {
    while (watcher && watcher->entries.count > 0)
        free(watcher->entries.items[--watcher->entries.count].name);
}

static bool matches_watched_path(const struct file_watcher *watcher,
                                 const struct inotify_event *event) {
    return event->mask & IN_Q_OVERFLOW || has_entry(watcher, event->wd, "") ||
           (event->len && has_entry(watcher, event->wd, event->name));
}

static void on_inotify_events(void *data) {
    struct file_watcher *watcher = data;
    _Alignas(struct inotify_event) char buffer[4096];
    ssize_t size = read(watcher->inotify_fd, buffer, sizeof buffer);
    for (ssize_t offset = 0; offset < size;) {
        const struct inotify_event *event = (const void *)(buffer + offset);
        if (matches_watched_path(watcher, event))
            event_source_arm(&watcher->debounce_timer, get_time_ns() + DEBOUNCE_NS);
        offset += (ssize_t)(sizeof *event + event->len);
    }
}

static void on_debounce_timer(void *data) {
    struct file_watcher *watcher = data;
    watcher->on_saved(watcher->data);
}

struct file_watcher *file_watcher_create(struct event_loop *loop, event_handler *on_saved,
                                         void *data) {
    int fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (fd < 0) {
        log_warning("files are not watched: inotify_init1 failed: %m");
        return nullptr;
    }
    struct file_watcher *watcher = xcalloc(1, sizeof *watcher);
    *watcher = (struct file_watcher){.on_saved = on_saved, .data = data, .inotify_fd = fd};
    event_source_init_fd(&watcher->inotify_source, loop, fd, on_inotify_events, watcher);
    event_source_init_timer(&watcher->debounce_timer, loop, on_debounce_timer, watcher);
    return watcher;
}

void file_watcher_destroy(struct file_watcher *watcher) {
    if (!watcher)
        return;
    event_source_finish(&watcher->inotify_source);
    event_source_finish(&watcher->debounce_timer);
    close(watcher->inotify_fd);
    file_watcher_clear_paths(watcher);
    free(watcher->entries.items);
    free(watcher);
}
