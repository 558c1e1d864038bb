// The order of the items. A directory is read at each step, so it takes no memory, and its changes
// apply at once.
#pragma once

#include "config/config.h"

#include <limits.h>

struct playlist_position {
    int item_index;
    char file_name[NAME_MAX + 1]; // within the item's directory; empty if it has none
};

// Precedes the first item.
#define PLAYLIST_START ((struct playlist_position){.item_index = -1})

// Moves to the next item, wrapping at the end. Returns false if there are only empty directories.
bool playlist_advance(const struct config *config, struct playlist_position *position);

// Whether the config still has an item there.
bool playlist_has_position(const struct config *config, const struct playlist_position *position);

bool playlist_position_equal(const struct playlist_position *a, const struct playlist_position *b);

// Whether the config has several items, or a directory.
bool playlist_can_advance(const struct config *config);
