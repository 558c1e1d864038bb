#include "scenes/shader/glsl/preamble.h"

#include <string.h>

static const char float_filter_source[] = {
#include "shaders/float_filter.glsl.inc"
};

// A line number with no origin.
enum { PREAMBLE_LINE = 1 << 29 };

struct preamble {
    FILE *stream;
    struct translation *translation;
    const struct translation_options *options;
    const struct symbol_table *symbols;
};

static bool needs_declaration(const struct preamble *preamble, const char *name) {
    const struct token *use = translation_find_name(preamble->translation, name);
    return use && !symbol_table_find(preamble->symbols, *use);
}

static void write_extensions(const struct preamble *preamble) {
    struct translation *translation = preamble->translation;
    // A desktop's GLSL, which glslViewer uses, has these functions without a directive.
    static const char *const implicit_extensions[] = {"GL_OES_standard_derivatives",
                                                      "GL_EXT_shader_texture_lod"};
    for (int i = 0; i < translation->preprocessor.extensions.count; i++) {
        struct token_range operands = translation->preprocessor.extensions.items[i];
        if (preamble->options->version >= GLSL_300 &&
            token_equals(*operands.start, implicit_extensions[0]))
            continue;
        ARRAY_APPEND(&translation->origins, (struct origin){.token = *operands.start});
        fprintf(preamble->stream, "#line %d\n#extension", translation->origins.count);
        for (; operands.start != operands.end && *operands.start->text != '"'; operands.start++)
            fprintf(preamble->stream, " %.*s", operands.start->length, operands.start->text);
        fputc('\n', preamble->stream);
    }
    fprintf(preamble->stream, "#line %d\n", PREAMBLE_LINE);
    for (size_t i = 0;
         preamble->options->version == GLSL_100 && preamble->options->stage == STAGE_FRAGMENT &&
         i < ARRAY_LENGTH(implicit_extensions);
         i++)
        fprintf(preamble->stream, "#ifdef %s\n#extension %s : enable\n#endif\n",
                implicit_extensions[i], implicit_extensions[i]);
}

// A sampler's default is lowp, at which v3d would read a float buffer as 16 bits.
static void write_precisions(const struct preamble *preamble) {
    fputs("#if !defined GL_FRAGMENT_PRECISION_HIGH && __VERSION__ < 300\n", preamble->stream);
    fputs(preamble->options->stage == STAGE_FRAGMENT ? "#define highp mediump\n" : "",
          preamble->stream);
    fputs("#endif\n"
          "precision highp float; precision highp int;\n"
          "precision highp sampler2D; precision highp samplerCube;\n"
          "#if __VERSION__ >= 300\n"
          "precision highp sampler3D; precision highp sampler2DArray;\n"
          "precision highp isampler2D; precision highp usampler2D;\n"
          "#endif\n",
          preamble->stream);
}

// Lets code for GLSL ES 1.00 or a desktop's 1.10 compile as 3.00.
static void write_es3_aliases(const struct preamble *preamble) {
    static const char *const aliases[][2] = {{"texture2D", "texture"},
                                             {"textureCube", "texture"},
                                             {"texture2DProj", "textureProj"},
                                             {"texture2DLod", "textureLod"},
                                             {"texture2DLodEXT", "textureLod"},
                                             {"textureCubeLod", "textureLod"},
                                             {"varying", "in"}};
    if (preamble->options->stage == STAGE_VERTEX)
        return;
    for (size_t i = 0; i < ARRAY_LENGTH(aliases); i++)
        if (needs_declaration(preamble, aliases[i][0]))
            fprintf(preamble->stream, "#define %s %s\n", aliases[i][0], aliases[i][1]);
    if (preamble->translation->has_main_image || needs_declaration(preamble, "gl_FragColor"))
        fputs("layout(location = 0) out vec4 kmstri_out;\n#define gl_FragColor kmstri_out\n",
              preamble->stream);
}

// GLSL ES 3.00 functions that are often a Shadertoy shader's only incompatibility with 1.00.
static void write_es3_polyfills(const struct preamble *preamble) {
    static const char *const polyfills[][2] = {
        {"round", "return floor(x + 0.5);"},
        {"trunc", "return sign(x) * floor(abs(x));"},
        {"sinh", "return 0.5 * (exp(x) - exp(-x));"},
        {"cosh", "return 0.5 * (exp(x) + exp(-x));"},
        {"tanh", "return 1.0 - 2.0 / (exp(2.0 * min(x, 20.0)) + 1.0);"},
    };
    static const char *const types[] = {"float", "vec2", "vec3", "vec4"};
    for (size_t i = 0; i < ARRAY_LENGTH(polyfills); i++)
        for (size_t type = 0,
                    count = needs_declaration(preamble, polyfills[i][0]) ? ARRAY_LENGTH(types) : 0;
             type < count; type++)
            fprintf(preamble->stream, "%s %s(%s x) { %s }\n", types[type], polyfills[i][0],
                    types[type], polyfills[i][1]);
    if (preamble->translation->has_main_image && needs_declaration(preamble, "texture"))
        fputs("#define texture texture2D\n", preamble->stream);
}

static void write_shadertoy_declarations(const struct preamble *preamble) {
    static const char *const uniforms[][2] = {
        {"vec3", "iResolution"}, {"float", "iTime"},      {"float", "iGlobalTime"},
        {"float", "iTimeDelta"}, {"float", "iFrameRate"}, {"int", "iFrame"},
        {"vec4", "iMouse"},      {"vec4", "iDate"},       {"float", "iSampleRate"}};
    FILE *stream = preamble->stream;
    for (size_t i = 0; i < ARRAY_LENGTH(uniforms); i++)
        if (needs_declaration(preamble, uniforms[i][1]))
            fprintf(stream, "uniform %s %s;\n", uniforms[i][0], uniforms[i][1]);
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        char name[] = "iChannel0";
        name[strlen("iChannel")] += i;
        if (needs_declaration(preamble, name))
            fprintf(stream, "uniform %s %s;\n", preamble->options->channel_types[i] ?: "sampler2D",
                    name);
    }
    // The translation of iCh0.size uses this one too.
    if (!symbol_table_find(preamble->symbols,
                           (struct token){.text = "iChannelResolution",
                                          .length = sizeof "iChannelResolution" - 1}))
        fputs("uniform vec3 iChannelResolution[4];\n", stream);
    if (needs_declaration(preamble, "iChannelTime"))
        fputs("uniform float iChannelTime[4];\n", stream);
    if (needs_declaration(preamble, "st_assert"))
        fputs("void st_assert(bool a) {}\nvoid st_assert(bool a, int b) {}\n", stream);
}

void preamble_write(FILE *stream, struct translation *translation,
                    const struct translation_options *options, const struct symbol_table *symbols) {
    const struct preamble preamble = {stream, translation, options, symbols};
    fprintf(stream, "#version %d%s\n", options->version, options->version == GLSL_100 ? "" : " es");
    write_extensions(&preamble);
    write_precisions(&preamble);
    if (options->version >= GLSL_300)
        write_es3_aliases(&preamble);
    else
        write_es3_polyfills(&preamble);
    if (options->emulates_filtering)
        fputs(float_filter_source, stream);
    if (options->stage == STAGE_FRAGMENT)
        write_shadertoy_declarations(&preamble);
    else
        fputs("uniform mat2 " ROTATION_UNIFORM ";\n", stream);
    fputs("#define main kmstri_main\n", stream);
}
