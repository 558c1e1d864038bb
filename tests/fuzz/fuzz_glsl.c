// The libFuzzer entry point for the GLSL preprocessor and the translation.
#include "scenes/shader/glsl/translation.h"

#include <stdint.h>
#include <string.h>

// NOLINTNEXTLINE(misc-use-internal-linkage): libFuzzer calls this
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    struct source source = {.name = (char[]){"a"}, .text = text};
    source_find_version(&source);
    struct translation translation;
    struct error error = {};
    struct translation_options options = {.stage = size & 1 ? STAGE_VERTEX : STAGE_FRAGMENT,
                                          .source = &source,
                                          .version = size & 2 ? GLSL_100 : GLSL_300,
                                          .line_continuation = size & 4};
    if (!translation_init(&translation, &options, &error) && !error.code)
        abort();
    for (const char *byte = translation.text; byte && *byte; byte++)
        if (*byte != '\n' && (*byte < ' ' || *byte > '~' || *byte == '\\'))
            abort();
    translation_finish(&translation);
    free(text);
    return 0;
}
