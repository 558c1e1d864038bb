#include "scenes/shader/uniforms.h"

#include "util/macros.h"

#include <math.h>
#include <stdlib.h>

enum kind { KIND_FLOAT, KIND_INT, KIND_BOOL, KIND_UNSIGNED, KIND_MATRIX, KIND_COUNT };

// By kind, and then by the length of a vector or a column, minus one.
static const GLenum types[KIND_COUNT][4] = {
    {GL_FLOAT, GL_FLOAT_VEC2, GL_FLOAT_VEC3, GL_FLOAT_VEC4},
    {GL_INT, GL_INT_VEC2, GL_INT_VEC3, GL_INT_VEC4},
    {GL_BOOL, GL_BOOL_VEC2, GL_BOOL_VEC3, GL_BOOL_VEC4},
    {GL_UNSIGNED_INT, GL_UNSIGNED_INT_VEC2, GL_UNSIGNED_INT_VEC3, GL_UNSIGNED_INT_VEC4},
    {GL_NONE, GL_FLOAT_MAT2, GL_FLOAT_MAT3, GL_FLOAT_MAT4},
};

struct shape {
    enum kind kind;
    int length; // 0 if the type is not in the table
};

static struct shape find_shape(GLenum type) {
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        for (int i = 0; i < 4; i++)
            if (types[kind][i] == type)
                return (struct shape){kind, i + 1};
    return (struct shape){};
}

int uniform_count_components(GLenum type) {
    struct shape shape = find_shape(type);
    return shape.kind == KIND_MATRIX ? shape.length * shape.length : shape.length;
}

void uniform_set_values(const struct uniform *uniform, const double values[]) {
    static const PFNGLUNIFORM1FVPROC set_floats[] = {glUniform1fv, glUniform2fv, glUniform3fv,
                                                     glUniform4fv};
    static const PFNGLUNIFORM1IVPROC set_ints[] = {glUniform1iv, glUniform2iv, glUniform3iv,
                                                   glUniform4iv};
    static const PFNGLUNIFORM1UIVPROC set_uints[] = {glUniform1uiv, glUniform2uiv, glUniform3uiv,
                                                     glUniform4uiv};
    static const PFNGLUNIFORMMATRIX2FVPROC set_matrices[] = {glUniformMatrix2fv, glUniformMatrix3fv,
                                                             glUniformMatrix4fv};
    GLfloat floats[MAX_UNIFORM_VALUES];
    GLint ints[MAX_UNIFORM_VALUES];
    for (int i = 0, count = uniform->array_size * uniform_count_components(uniform->type);
         i < count; i++) {
        floats[i] = (GLfloat)values[i];
        ints[i] = (GLint)(int64_t)CLAMP(values[i], INT32_MIN, UINT32_MAX);
    }
    struct shape shape = find_shape(uniform->type);
    int index = MAX(shape.length - 1, 0);
    if (shape.kind == KIND_MATRIX)
        set_matrices[MAX(index - 1, 0)](uniform->location, uniform->array_size, GL_FALSE, floats);
    else if (shape.kind == KIND_UNSIGNED)
        set_uints[index](uniform->location, uniform->array_size, (const GLuint *)ints);
    else if (shape.kind == KIND_INT)
        set_ints[index](uniform->location, uniform->array_size, ints);
    else
        set_floats[index](uniform->location, uniform->array_size, floats);
}

int uniform_parse_values(const char *text, double values[MAX_UNIFORM_VALUES]) {
    for (int count = 0; count < MAX_UNIFORM_VALUES;) {
        char *end;
        values[count] = strtod(text, &end);
        if (end == text || !isfinite(values[count++]) || (*end && *end != ','))
            return 0;
        if (!*end)
            return count;
        text = end + 1;
    }
    return 0;
}
