#include "bench/xml.h"

#include "util/alloc.h"
#include "util/json_string.h"

#include <stdlib.h>
#include <string.h>

void xml_write_text(FILE *stream, const char *text, int max_length) {
    json_t *utf8 = json_create_sanitized_string(text);
    int character_count = 0;
    for (const char *cursor = json_string_value(utf8); *cursor; cursor++) {
        if ((*cursor & 0xc0) != 0x80 && ++character_count > max_length) {
            fputs("...", stream);
            break;
        }
        // U+FFFE, U+FFFF and control characters are not allowed in XML, even as references.
        if (strncmp(cursor, "\xef\xbf\xbe", 3) == 0 || strncmp(cursor, "\xef\xbf\xbf", 3) == 0)
            cursor += 2;
        else if ((unsigned char)*cursor < ' ')
            fprintf(stream, "\\x%02x", *cursor);
        else if (strchr("<>&'\"", *cursor))
            fprintf(stream, "&#%d;", *cursor);
        else
            fputc(*cursor, stream);
    }
    json_decref(utf8);
}

void xml_write_report_text(FILE *stream, void (*print)(FILE *stream, const json_t *report),
                           const json_t *report, int max_length) {
    char *text;
    size_t size;
    FILE *memory_stream = check_allocation(open_memstream(&text, &size));
    print(memory_stream, report);
    fclose(memory_stream);
    xml_write_text(stream, check_allocation(text), max_length);
    free(text);
}

void svg_write_header(FILE *stream, int width, int height, const char *title) {
    fprintf(stream,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='12' fill='#222'>\n"
            "<title>%s</title>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            width, height, width, height, title);
}

void svg_write_line(FILE *stream, double x1, double y1, double x2, double y2, const char *style) {
    fprintf(stream, "<path d='M%.1f %.1fL%.1f %.1f' %s/>\n", x1, y1, x2, y2, style);
}
