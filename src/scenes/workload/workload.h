// The benchmark's workloads, each of which stresses one part of a GPU.
//
// A load is a number of layers, and a fraction of one more. Every layer is blended, so that hidden
// surface removal cannot skip it: LAYERS_PER_SIGN layers are added, then as many are subtracted.
// That never saturates, so the result depends on every layer at any load.
#pragma once

#include "scenes/scene.h"

// Increment it when a change to a workload or to the search would change a capacity.
enum { SUITE_VERSION = 1 };

// In the order of --workload's choices.
enum workload {
    WORKLOAD_FILL,
    WORKLOAD_TEXTURE,
    WORKLOAD_ARITHMETIC,
    WORKLOAD_GEOMETRY,
    WORKLOAD_DRAWS,
    WORKLOAD_UPLOAD,
    WORKLOAD_COUNT,
};

enum {
    LAYERS_PER_SIGN = 15,
    MAX_LAYERS = 100'000,
    PATCH_SIZE = 128,  // in pixels; a workload that is not about fill draws only this square
    NOISE_SIZE = 1024, // in texels; 4 MiB, which exceeds a GPU's texture cache
    NOISE_BLOCK_SIZE = 4,
    UPLOAD_SIZE = PATCH_SIZE * NOISE_BLOCK_SIZE,
};

struct workload_spec {
    const char *name;
    double load_per_layer; // in the workload's unit
    int max_layers;
    bool is_patch;
    int cell_size; // a fraction of a layer is whole cells of this size; 0 for whole rows
};

extern const struct workload_spec workload_specs[WORKLOAD_COUNT];

// What one frame draws.
struct workload_plan {
    struct rect area;
    int element_count; // rows or cells in a layer
    int layer_count;   // complete ones
    int last_element_count;
};

struct workload_plan workload_create_plan(enum workload workload, double load, struct size size);

// Whether a color channel is set in the noise texture's block at this position.
bool workload_get_noise(int block_x, int block_y, int channel);

struct scene *workload_scene_create(const struct scene_options *options, struct error *error);
