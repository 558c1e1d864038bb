// One triangle on a solid background: the animated default scene, and three static test scenes.
#pragma once

#include "gl/program.h"
#include "scenes/scene.h"
#include "scenes/triangle_mesh.h"

struct triangle_config {
    struct vertex vertices[3]; // in clip space
    struct color background;
    bool is_animated;
};

extern const struct triangle_config animated_triangle;

struct scene *triangle_scene_create(const struct scene_options *options, struct error *error);
struct scene *white_scene_create(const struct scene_options *options, struct error *error);
struct scene *rgb_scene_create(const struct scene_options *options, struct error *error);
struct scene *pink_scene_create(const struct scene_options *options, struct error *error);

// Draws `struct vertex`: the position, in clip space, is attribute 0 and the color attribute 1.
GLuint triangle_create_program(struct error *error);
