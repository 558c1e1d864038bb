// Buffers from outside GL, as textures.
#pragma once

#include "gl/context.h"
#include "util/image.h"

#include <xf86drmMode.h>

struct gbm_bo;

// A texture that shares the buffer's memory, so its top row is first; 0 on failure.
GLuint gl_import_bo(const struct gl_context *gl, struct gbm_bo *bo);

// Reads a KMS framebuffer through the GPU, which can decode its tiling.
// Top row first. Implicit fencing keeps the copy tear-free. The image has no pixels if this GPU
// cannot import the buffer.
struct image gl_import_framebuffer(const struct gl_context *gl, int drm_fd,
                                   const drmModeFB2 *framebuffer);
