// Scenes that test a panel. docs/displays.md explains each part of the test card.
#pragma once

#include "scenes/scene.h"

struct scene *testcard_scene_create(const struct scene_options *options, struct error *error);
struct scene *solid_scene_create(const struct scene_options *options, struct error *error);
