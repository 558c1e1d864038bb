#include "scenes/shader/glsl/writer.h"

#include <stdarg.h>

bool writer_is_full(const struct code_writer *writer) {
    return ftell(writer->stream) > MAX_TRANSLATED_MIB << 20;
}

static void start_line(struct code_writer *writer, struct origin origin) {
    if (writer->origins.count > 0)
        fputc('\n', writer->stream);
    ARRAY_APPEND(&writer->origins, origin);
}

void writer_add_token(struct code_writer *writer, struct token token) {
    const struct origin *last =
        writer->origins.count ? &writer->origins.items[writer->origins.count - 1] : nullptr;
    if (!last || last->is_generated || last->token.source != token.source ||
        last->token.line != token.line)
        start_line(writer, (struct origin){.token = token});
    static const char marker[] = {INVALID_BYTE_MARKER, '\0'};
    // A # would start a directive, and a string can hold any bytes.
    if (token_equals(token, "#") || token_equals(token, "##") || *token.text == '"')
        token = (struct token){.text = marker, .length = 1};
    else if (*token.text == INVALID_BYTE_MARKER)
        writer->origins.items[writer->origins.count - 1].has_invalid_byte = true;
    writer_add_text(writer, "%.*s", token.length, token.text);
}

void writer_add_range(struct code_writer *writer, struct token_range range) {
    for (; range.start != range.end; range.start++)
        writer_add_token(writer, *range.start);
}

void writer_add_text(struct code_writer *writer, const char *format, ...) {
    if (writer_is_full(writer))
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(writer->stream, format, arguments);
    va_end(arguments);
    fputc(' ', writer->stream);
}

void writer_start_generated_line(struct code_writer *writer, struct token last_token) {
    start_line(writer, (struct origin){.token = last_token, .is_generated = true});
}
