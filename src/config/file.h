// The configuration file, as settings.
//
// inih would need build-time options, which differ between distributions, to report line numbers
// and repeated [item] sections and to keep long lines whole.
#pragma once

#include "config/settings.h"

// Adds the keys of settings->file_path that the command line's settings do not override.
bool config_file_read(struct settings *settings, enum command command, struct error *error);
