#include "scenes/shader/glsl/translation.h"

#include "scenes/shader/glsl/initialization.h"
#include "scenes/shader/glsl/preamble.h"
#include "util/text.h"

#include <string.h>

static struct token create_token(const char *text) {
    return (struct token){.text = text, .length = (int)strlen(text)};
}

static int parse_version(struct token_range operands) {
    static const char *const es_versions[] = {"300", "310", "320"};
    if (parse_token(&operands, "100"))
        return GLSL_100;
    for (int i = 0; i < (int)ARRAY_LENGTH(es_versions); i++)
        if (parse_token(&operands, es_versions[i]))
            return parse_token(&operands, "es") ? GLSL_300 + 10 * i : GLSL_UNSUPPORTED;
    return GLSL_UNSUPPORTED;
}

struct version_directive source_find_version(const struct source *source) {
    char *code = lexer_strip_comments(source->text, false);
    token_list tokens = lexer_tokenize(code, source);
    struct version_directive directive = {};
    for (struct token_range rest = token_list_get_range(tokens);
         rest.start != rest.end && !directive.line;) {
        struct token_range line = token_range_get_line(rest);
        if (parse_token(&line, "#") && parse_token(&line, "version"))
            directive = (struct version_directive){parse_version(line), rest.start->line};
        rest.start = line.end;
    }
    free(tokens.items);
    free(code);
    return directive;
}

const struct token *translation_find_name(const struct translation *translation, const char *name) {
    return token_range_find(token_list_get_range(translation->preprocessor.output), name);
}

static bool has_function(const struct translation *translation, const char *name) {
    struct token_range code = token_list_get_range(translation->preprocessor.output);
    for (const struct token *token = code.start; code.end - token > 2; token++)
        if (token_equals(token[0], "void") && token_equals(token[1], name) &&
            token_equals(token[2], "("))
            return true;
    return false;
}

static bool report_missing_entry_point(const struct translation *translation,
                                       const struct translation_options *options,
                                       struct error *error) {
    static const char *const unsupported_entry_points[] = {"mainSound", "mainCubemap", "mainVR"};
    const char *name = options->source->name;
    if (options->stage == STAGE_VERTEX)
        return error_fail(error, "%s has no main function; check that it is a vertex shader", name);
    for (size_t i = 0; i < ARRAY_LENGTH(unsupported_entry_points); i++)
        if (translation_find_name(translation, unsupported_entry_points[i]))
            return error_fail(error,
                              "%s has %s, which kmstri does not run; use Shadertoy's Image tab",
                              name, unsupported_entry_points[i]);
    return error_fail(
        error, "%s has no main or mainImage function; check that it is a fragment shader", name);
}

static bool find_entry_point(struct translation *translation,
                             const struct translation_options *options, struct error *error) {
    struct preprocessor *preprocessor = &translation->preprocessor;
    if (!options->is_export && has_function(translation, "main"))
        return true;
    translation->has_main_image = options->stage == STAGE_FRAGMENT;
    if (translation->has_main_image && has_function(translation, "mainImage"))
        return true;
    if (!translation->has_main_image ||
        !macro_table_has_macro(&preprocessor->macros, create_token("mainImage")))
        return report_missing_entry_point(translation, options, error);
    // Old Shadertoy code defines its entry point as a macro.
    translation->epilogue =
        (struct source){.name = options->source->name,
                        .text = "void kmstri_image(out vec4 kmstri_color, vec2 kmstri_pixel) {"
                                "mainImage(kmstri_color, kmstri_pixel); }"};
    return preprocessor_add_source(preprocessor, &translation->epilogue, error);
}

// Keeps the token's source position.
static void replace_token_text(struct token *token, const char *text) {
    token->text = text;
    token->length = (int)strlen(text);
}

// Returns the replacement for "iCh0 . MEMBER" at the start of `range`, or nullptr.
static const char *translate_channel_member(struct token_range range) {
    static const char *const members[] = {"sampler", "size", "time", "loaded"};
    static const char *const replacements[][CHANNEL_COUNT] = {
        {"iChannel0", "iChannel1", "iChannel2", "iChannel3"},
        {"iChannelResolution[0]", "iChannelResolution[1]", "iChannelResolution[2]",
         "iChannelResolution[3]"},
        {"0.0", "0.0", "0.0", "0.0"},
        {"1", "1", "1", "1"}};
    if (range.end - range.start > 2 && token_is_among(*range.start, "iCh0 iCh1 iCh2 iCh3"))
        for (size_t i = 0; i < ARRAY_LENGTH(members); i++)
            if (token_equals(range.start[1], ".") && token_equals(range.start[2], members[i]))
                return replacements[i][range.start->text[3] - '0'];
    return nullptr;
}

// Shaders are written on desktop GPUs, where every precision is 32 bits. At 16 bits, hash functions
// show banding and time is visibly quantized within a minute. So only the preamble sets one.
static void normalize_tokens(token_list *code, int version) {
    struct token_range remaining = token_list_get_range(*code);
    for (code->count = 0; remaining.start != remaining.end;) {
        if (parse_token(&remaining, "precision")) {
            parse_until(&remaining, ";");
            parse_token(&remaining, ";");
            continue;
        }
        const char *member = translate_channel_member(remaining);
        struct token token = *remaining.start++;
        if (member) {
            replace_token_text(&token, member);
            remaining.start += 2;
        }
        // Mesa 22 reserves this identifier, which GLSL ES 3.00 and browsers do not.
        if (token_equals(token, "packed"))
            replace_token_text(&token, "kmstri_packed");
        // GLSL ES 1.00 has no "1.0f".
        if (version == GLSL_100 && memchr(token.text, '.', token.length) &&
            strchr("fF", token.text[token.length - 1]))
            token.length--;
        if (!token_is_among(token, "lowp mediump highp"))
            code->items[code->count++] = token;
    }
}

static void write_main(const struct translation *translation,
                       const struct translation_options *options, struct initializer *initializer) {
    struct code_writer *writer = initializer->writer;
    const token_list *code = &translation->preprocessor.output;
    struct token last_token = code->items[code->count - 1];
    writer_start_generated_line(writer, last_token);
    writer_add_text(writer, "#undef main");
    writer_start_generated_line(writer, last_token);
    writer_add_text(writer, "void main() {");
    if (translation_find_name(translation, "gl_FragColor"))
        writer_add_text(writer, "gl_FragColor = vec4(0);");
    initializer_write_globals(initializer);
    writer_start_generated_line(writer, last_token);
    if (translation->has_main_image)
        writer_add_text(writer,
                        "vec4 kmstri_color = vec4(0); %s(kmstri_color, gl_FragCoord.xy); "
                        "gl_FragColor = vec4(kmstri_color.rgb, %s); }",
                        translation->epilogue.text ? "kmstri_image" : "mainImage",
                        options->is_buffer ? "kmstri_color.a" : "1");
    else if (options->stage == STAGE_VERTEX)
        writer_add_text(writer,
                        "kmstri_main(); gl_Position.xy = " ROTATION_UNIFORM " * gl_Position.xy; }");
    else
        writer_add_text(writer, "kmstri_main(); }");
}

static bool write_text(struct translation *translation, const struct translation_options *options,
                       struct error *error) {
    char *body;
    size_t size;
    struct code_writer writer = {.stream = check_allocation(open_memstream(&body, &size))};
    struct initializer initializer = {.writer = &writer,
                                      .has_array_length = options->version >= GLSL_300};
    initializer_write_code(&initializer, token_list_get_range(translation->preprocessor.output));
    write_main(translation, options, &initializer);
    bool fits = !writer_is_full(&writer);
    fclose(writer.stream);
    translation->origins = writer.origins;

    FILE *stream = check_allocation(open_memstream(&translation->text, &size));
    preamble_write(stream, translation, options, &initializer.symbols);
    fprintf(stream, "#line 1\n%s\n", (char *)check_allocation(body));
    fclose(stream);
    free(body);
    initializer_finish(&initializer);
    return fits || error_fail(error, "%s exceeds the limit of %d MiB after preprocessing",
                              options->source->name, MAX_TRANSLATED_MIB);
}

bool translation_init(struct translation *translation, const struct translation_options *options,
                      struct error *error) {
    // HW_PERFORMANCE is Shadertoy's, and 0 means a mobile GPU. PLATFORM_WEBGL is glslCanvas's.
    *translation = (struct translation){
        .preprocessor.line_continuation = options->line_continuation,
        .prelude.name = options->source->name,
        .prelude.text = string_format(
            "#define GL_ES 1\n#define __VERSION__ %d\n#define __FILE__ 0\n"
            "#define GL_FRAGMENT_PRECISION_HIGH 1\n"
            "#define HW_PERFORMANCE 0\n%s%s",
            options->version, options->version == GLSL_100 ? "#define PLATFORM_WEBGL\n" : "",
            options->defines ?: "")};
    struct preprocessor *preprocessor = &translation->preprocessor;
    if (!preprocessor_add_source(preprocessor, &translation->prelude, error) ||
        (options->common && !preprocessor_add_source(preprocessor, options->common, error)) ||
        !preprocessor_add_source(preprocessor, options->source, error) ||
        !find_entry_point(translation, options, error))
        return false;
    normalize_tokens(&preprocessor->output, options->version);
    return preprocessor->output.count > 0 ? write_text(translation, options, error)
                                          : report_missing_entry_point(translation, options, error);
}

void translation_finish(struct translation *translation) {
    preprocessor_finish(&translation->preprocessor);
    free((void *)translation->prelude.text);
    free(translation->origins.items);
    free(translation->text);
    *translation = (struct translation){};
}
