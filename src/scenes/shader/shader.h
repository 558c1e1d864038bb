// The scene that draws a user's shader.
#pragma once

#include "scenes/scene.h"

// Returns nullptr on failure, with one line in `error` for each diagnostic.
struct scene *shader_scene_create(const struct scene_options *options, struct error *error);
