// Reports when a file is saved, whether in place, by rename, or by replacing a link or a directory.
#pragma once

#include "os/event_loop.h"

// Warns and returns nullptr if inotify is not available.
struct file_watcher *file_watcher_create(struct event_loop *loop, event_handler *on_saved,
                                         void *data);

// These accept nullptr. The file need not exist yet. A save may change where a path leads, so
// clear the paths and add them again afterwards.
void file_watcher_add_path(struct file_watcher *watcher, const char *path);
void file_watcher_add_directory(struct file_watcher *watcher, const char *path); // and its entries
void file_watcher_clear_paths(struct file_watcher *watcher);
void file_watcher_destroy(struct file_watcher *watcher);
