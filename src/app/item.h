// One thing to show: its options, and the snapshot of its files.
#pragma once

#include "app/playlist.h"
#include "scenes/content.h"

// In place of a scene index: the scene that the item's options select.
enum { SCENE_OF_ITEM = -100 };

struct item {
    struct config config;
    struct playlist_position position;
    bool is_playlist_item; // not a scene that a key or a failure selected
    char *path;            // in a directory; nullptr otherwise
    int scene_index;
    struct scene_options options;
    struct content content; // set by item_read_files
};

// Does no I/O.
struct item *item_create(const struct config *config, struct playlist_position position,
                         int scene_index);
// Accepts nullptr.
void item_destroy(struct item *item);

// May run on another thread.
bool item_read_files(struct item *item, struct error *error);

// The path of its shader or image, or else the scene's name.
const char *item_get_name(const struct item *item);
