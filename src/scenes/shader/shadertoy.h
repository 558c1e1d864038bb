// Shadertoy's JSON, as its API, its pages, a profile's export and the browser plug-in write it.
#pragma once

#include "scenes/shader/project.h"

bool shadertoy_is_export(const struct content_file *file);

// `media_directory` may be nullptr.
bool shadertoy_load_export(struct shader_project *project, struct file_set *files,
                           const struct content_file *file, const char *media_directory,
                           struct error *error);
