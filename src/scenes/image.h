// A PNG or JPEG as a scene, or as a logo in the top right corner of each output.
#pragma once

#include "scenes/scene.h"

// In the order of --fit's choices.
enum fit { FIT_CONTAIN, FIT_COVER, FIT_STRETCH };

struct scene *image_scene_create(const struct scene_options *options, struct error *error);
struct scene *logo_scene_create(const struct scene_options *options, struct error *error);
