// Translates, compiles and links one pass of a project.
#pragma once

#include "scenes/shader/glsl/translation.h"
#include "scenes/shader/project.h"

#include <GLES2/gl2.h>

struct user_program {
    struct translation vertex; // all zero without --vertex
    struct translation fragment;
    GLuint id; // the caller deletes it
};

// Call user_program_finish even on failure.
bool user_program_init(struct user_program *program, const struct shader_project *project,
                       int pass_index, struct error *error);
void user_program_finish(struct user_program *program);

// The shader that mentions `name`, for messages.
const struct translation *user_program_find_owner(const struct user_program *program,
                                                  const char *name);
