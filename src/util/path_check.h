// Validates a command's output paths before anything is written.
#pragma once

#include "util/error.h"

struct path_option {
    const char *name;      // for messages, such as "--json"
    const char *path;      // nullptr if the option was not given; an output's "-" is stdout
    const char *extension; // of an output's format, such as "png"; nullptr to accept any
};

// Fails if an output is the same file as an input or another output,
// or has the extension of another format.
bool path_check_outputs(const struct path_option *outputs, size_t output_count,
                        const struct path_option *inputs, size_t input_count, struct error *error);

// Whether writing to `path`, which may be nullptr, would mix with standard output.
bool path_is_stdout(const char *path);
