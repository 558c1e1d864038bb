// Rejects the options that conflict, or that would be ignored.
#pragma once

#include "config/config.h"

bool config_validate(const struct config *config, struct error *error);
