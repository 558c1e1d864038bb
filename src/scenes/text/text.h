// The text scene: beveled 3D text with rim lighting and a glitch effect.
#pragma once

#include "scenes/scene.h"

struct scene *text_scene_create(const struct scene_options *options, struct error *error);
