// The libFuzzer entry point for the loader of Shadertoy's JSON.
#include "scenes/shader/shadertoy.h"

#include <stdint.h>
#include <string.h>

// NOLINTNEXTLINE(misc-use-internal-linkage): libFuzzer calls this
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct content_file file = {.path = (char[]){"a"}, .data = xcalloc(size + 1, 1), .size = size};
    memcpy(file.data, data, size);
    struct shader_project project = {};
    struct file_set files = {};
    struct error error = {};
    if (!shadertoy_load_export(&project, &files, &file, size & 1 ? "/nonexistent" : nullptr,
                               &error) &&
        !error.code)
        abort();
    for (int i = 0; i < project.channels.count; i++) {
        const struct channel *channel = &project.channels.items[i];
        if (channel->kind == CHANNEL_BUFFER && channel->index >= project.pass_count - 1)
            abort();
    }
    project_finish(&project);
    file_set_finish(&files);
    free(file.data);
    return 0;
}
