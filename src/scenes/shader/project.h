// A user's shader as data: its sources, its passes, and what each sampler reads. It holds no GL
// objects, and refers to a snapshot of the files.
#pragma once

#include "scenes/file_set.h"
#include "scenes/scene.h"
#include "scenes/shader/glsl/lexer.h"

enum { MAX_SOURCE_MIB = 1, MAX_EXPORT_MIB = 64, MAX_INCLUDES = 16384 };
// Of each of glslViewer's two kinds.
enum { MAX_BUFFERS = 8, MAX_PASSES = 2 * MAX_BUFFERS + 1 };
enum { ALL_PASSES = -1 };

enum filter { FILTER_NEAREST, FILTER_LINEAR, FILTER_MIPMAP };

struct sampling {
    enum filter filter;
    bool repeats;
};

struct channel {
    int pass_index; // of the reader, or ALL_PASSES
    char name[64];  // the sampler's
    enum {
        CHANNEL_EMPTY,
        CHANNEL_FILE,
        CHANNEL_STOCK,
        CHANNEL_BUFFER,
        CHANNEL_KEYBOARD,
        CHANNEL_UNAVAILABLE,
    } kind;
    const char *sampler_type; // nullptr for sampler2D, or if the code declares it
    struct sampling sampling;
    int index;                           // of the stock texture, or of the buffer's pass
    const struct content_file *files[6]; // one, or each face of a cube map
    bool flips;                          // the top row is at v = 1
    bool is_red_only;
    char *error_text; // why it is unavailable; an error only if a pass reads it
};

struct pass_spec {
    const struct source *source;
    char defines[48];
    struct size size; // of its buffer; zero for `scale` times the scene's
    double scale;
};

// All zero is an empty project.
struct shader_project {
    ARRAY_OF(struct source *) sources;
    const struct source *common, *vertex; // nullptr if there is none
    struct pass_spec passes[MAX_PASSES];  // in drawing order; the image is the last
    int pass_count;
    ARRAY_OF(struct channel) channels;
    bool is_export; // from Shadertoy's JSON
    struct json_t *document;
    char note[160]; // what is skipped, if anything is
};

// `files` must outlive the project. Finish it even on failure.
bool project_init(struct shader_project *project, struct file_set *files,
                  const struct scene_options *options, struct error *error);
void project_finish(struct shader_project *project);

// Takes ownership of `name`; `text` must outlive the project.
struct source *project_add_source(struct shader_project *project, char *name, const char *text);

// nullptr if nothing is connected to that sampler.
const struct channel *project_find_channel(const struct shader_project *project, int pass_index,
                                           const char *name);
