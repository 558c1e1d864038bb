// Cuts a mesh into horizontal bands, which the glitch shifts against each other with sharp edges.
#pragma once

#include "scenes/text/glyph_mesh.h"

// In world units; band i starts at y = i * BAND_HEIGHT.
#define BAND_HEIGHT 0.15f

// Afterwards no triangle spans two bands, unless that would exceed MAX_MESH_VERTICES.
void mesh_split_into_bands(struct mesh *mesh);
