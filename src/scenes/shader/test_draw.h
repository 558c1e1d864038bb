// Detects a driver that silently skips a program's draw calls.
//
// vc4 generates machine code at the first draw. If register allocation fails, it skips that draw
// and all later ones without a GL error, so only a readback detects the failure.
#pragma once

#include "scenes/scene.h"

// Draws a small offscreen frame and waits for it. Returns true if no pixel was written. It does
// not update the scene.
bool test_draw_is_blank(const struct scene *scene);
