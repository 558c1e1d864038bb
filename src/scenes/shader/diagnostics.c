#include "scenes/shader/diagnostics.h"

#include <string.h>

bool diagnostics_add_input_error(const struct translation *translation, const char *name,
                                 const char *error_text, struct error *error) {
    struct token_range code = token_list_get_range(translation->preprocessor.output);
    const struct token *last = nullptr;
    for (; (code.start = token_range_find(code, name)); code.start++)
        last = code.start;
    return last ? error_add_line(error, "%s:%d: %s %s", last->source->name, last->line, name,
                                 error_text)
                : error_add_line(error, "%s: %s %s", translation->prelude.name, name, error_text);
}

bool diagnostics_check_three_js(const struct translation *translation, struct error *error) {
    static const char *const names[] = {"projectionMatrix", "modelViewMatrix", "modelMatrix",
                                        "viewMatrix", "normalMatrix"};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (translation_find_name(translation, names[i]))
            return diagnostics_add_input_error(
                translation, names[i],
                "is one of Three.js's built-in matrices, which kmstri does not supply", error);
    return true;
}

struct diagnostic {
    int line; // 0 if the driver gave none
    const char *text;
    int length;
};

// Mesa writes "0:LINE(COLUMN): error: TEXT". COLUMN is dropped: it refers to preprocessed text.
static struct diagnostic parse_diagnostic(const char *start, const char *end) {
    char *number_end = nullptr;
    long line = strncmp(start, "0:", 2) == 0 ? strtol(start + 2, &number_end, 10) : 0;
    const char *text =
        number_end && number_end < end ? memmem(number_end, end - number_end, ": ", 2) : nullptr;
    if (!text)
        line = 0;
    text = text ? text + 2 : start;
    if (strncmp(text, "error: ", 7) == 0)
        text += 7;
    return (struct diagnostic){(int)line, text, (int)(end - text)};
}

// Advances `*log`, skipping warnings. Returns false at the end of the log.
static bool read_next_error(const char **log, struct diagnostic *diagnostic) {
    while (**log) {
        const char *start = *log, *end = strchrnul(start, '\n');
        *log = *end ? end + 1 : end;
        *diagnostic = parse_diagnostic(start, end);
        if (diagnostic->length > 0 && strncmp(diagnostic->text, "warning: ", 9) != 0 &&
            strncmp(diagnostic->text, "preprocessor warning: ", 22) != 0)
            return true;
    }
    return false;
}

static bool has_substring(struct diagnostic diagnostic, const char *substring) {
    return memmem(diagnostic.text, diagnostic.length, substring, strlen(substring)) != nullptr;
}

void diagnostics_add_compile_errors(const struct translation *translation, const char *log,
                                    struct error *error) {
    const char *name = translation->prelude.name;
    int error_count = 0;
    for (struct diagnostic diagnostic;
         error_count < MAX_REPORTED_ERRORS && read_next_error(&log, &diagnostic); error_count++) {
        if (diagnostic.line < 1 || diagnostic.line > translation->origins.count) {
            error_add_line(error, "%s: %.*s", name, diagnostic.length, diagnostic.text);
            continue;
        }
        struct origin origin = translation->origins.items[diagnostic.line - 1];
        if (origin.has_invalid_byte) {
            error_add_line(
                error, "%s:%d: stray backslash or non-ASCII character outside a comment; remove it",
                origin.token.source->name, origin.token.line);
            return;
        }
        // The compiler detects an unclosed brace only in the generated main.
        error_add_line(error, "%s:%d: %.*s%s", origin.token.source->name, origin.token.line,
                       diagnostic.length, diagnostic.text,
                       origin.is_generated ? " (at the end of the file)" : "");
    }
    if (error_count == 0)
        error_add_line(error, "%s: compilation failed with no error in the info log", name);
}

void diagnostics_set_link_error(const char *vertex_name, const char *fragment_name, const char *log,
                                struct error *error) {
    static const char fallback[] = "no error in the info log";
    struct diagnostic diagnostic;
    if (!read_next_error(&log, &diagnostic))
        diagnostic = (struct diagnostic){.text = fallback, .length = sizeof fallback - 1};
    if (vertex_name) {
        error_fail(error, "cannot link %s with %s: %.*s", vertex_name, fragment_name,
                   diagnostic.length, diagnostic.text);
        return;
    }
    error_fail(error, "cannot link %s: %.*s", fragment_name, diagnostic.length, diagnostic.text);
    if (has_substring(diagnostic, "input") || has_substring(diagnostic, "varying"))
        error_append(error, "; specify its vertex shader with --vertex");
}
