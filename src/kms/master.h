// Identifies the DRM master of a device, as far as /proc shows it to this user.
#pragma once

#include "kms/device.h"

// Sets ERROR_MASTER_BUSY, with the process and the fix. Returns false.
bool kms_describe_busy_master(const struct kms_device *device, struct error *error);
