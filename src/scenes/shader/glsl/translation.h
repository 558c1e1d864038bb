// Translates a user's shader into what the driver compiles. No I/O and no GL calls.
//
//     #version, and the #extension lines, which must precede all declarations
//     default precision, Shadertoy's implicit declarations, and macros for missing features
//     the user's code: preprocessed, and initialized as in WebGL
//     a main that initializes the globals and calls the user's entry point
#pragma once

#include "scenes/shader/glsl/declarations.h"
#include "scenes/shader/glsl/preprocessor.h"
#include "scenes/shader/glsl/writer.h"

enum shader_stage { STAGE_VERTEX, STAGE_FRAGMENT };
enum { GLSL_UNSUPPORTED = -1, GLSL_100 = 100, GLSL_300 = 300 };
enum { CHANNEL_COUNT = 4 };

// The mat2 uniform that rotates a vertex shader's gl_Position.
#define ROTATION_UNIFORM "kmstri_rotation"
// With emulates_filtering, the member of a sampler that has its width, height and enum filter.
#define SAMPLER_INFO_MEMBER ".kmstri_info"

struct translation_options {
    enum shader_stage stage;
    const struct source *common, *source; // the first may be nullptr
    const char *defines;                  // GLSL that precedes them; may be nullptr
    int version;
    bool line_continuation; // as in lexer_strip_comments
    bool is_export;         // a tab of Shadertoy's, whose entry point is always mainImage
    bool is_buffer;         // keeps its alpha
    bool emulates_filtering;
    const char *channel_types[CHANNEL_COUNT]; // nullptr for sampler2D
};

struct translation {
    char *text;
    origin_list origins;
    bool has_main_image; // as its entry point

    struct preprocessor preprocessor; // its output is the user's code
    struct source prelude, epilogue;
};

// Finish it even on failure.
bool translation_init(struct translation *translation, const struct translation_options *options,
                      struct error *error);
void translation_finish(struct translation *translation);

// The first occurrence of an identifier in the user's active code, or nullptr.
const struct token *translation_find_name(const struct translation *translation, const char *name);

struct version_directive {
    int version; // 100, 300, 310, 320 or GLSL_UNSUPPORTED
    int line;    // 0 if there is no #version
};

struct version_directive source_find_version(const struct source *source);
