// The command line, and KMSTRI_OPTIONS, as settings.
#pragma once

#include "config/settings.h"

#define DEFAULTS_PATH "/etc/default/kmstri"

// Parses `argv`, followed by the words of `environment` unless that is nullptr. Sets the command
// and the operands of `config`. A file to show becomes a setting.
bool arguments_parse(struct config *config, char *const argv[], const char *environment,
                     struct error *error);

// The option that shows `path`, judging by its name: --directory, --image or --shader.
const struct option_spec *arguments_classify_path(const char *path);

// The KMSTRI_OPTIONS that the service would get, or nullptr. The caller frees it.
char *arguments_read_service_options(void);
