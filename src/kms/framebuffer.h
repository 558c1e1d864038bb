// A framebuffer is the KMS object that describes a buffer to a plane: size, format, pitch,
// modifier.
#pragma once

#include "kms/device.h"
#include "util/geometry.h"

#include <gbm.h>

// Returns the framebuffer of `bo`, or 0. It is added on first use and removed with `bo`. A buffer
// allocated without modifiers is added without one: the driver knows its layout, which is tiled on
// a Pi 3.
uint32_t framebuffer_get_for_bo(struct gbm_bo *bo, bool has_modifier, struct error *error);
bool framebuffer_exists_for_bo(struct gbm_bo *bo);

// Returns a framebuffer of one color, or 0. It is a dumb buffer, so it needs no GL driver.
uint32_t framebuffer_create_solid(const struct kms_device *device, struct size size,
                                  uint32_t format, struct color color, struct error *error);
// Accepts 0. The kernel disables a plane that is still scanning the framebuffer out.
void framebuffer_destroy(const struct kms_device *device, uint32_t id);
