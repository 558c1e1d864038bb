// Shadertoy's noise and Bayer textures, generated. They have the sizes, distributions and structure
// of the originals, but other random values.
#pragma once

#include "util/image.h"

// -1 unless the file is one of them.
int stock_find_texture(const char *file_name);

// Whether Shadertoy uploads the file with one channel, so that it reads as (value, 0, 0, 1).
bool stock_is_red_only(const char *file_name);

// Top row first.
struct image stock_create_image(int index);
