#include "scenes/text/unicode.h"

#include <hb.h>

// Normalizes line breaks and tabs, and composes marks with their base: many fonts have only the
// precomposed glyph.
static void normalize_text(struct unicode_string *text) {
    uint32_t *code_points = text->code_points;
    int length = 0;
    for (int i = 0; i < text->length; i++) {
        uint32_t code_point = code_points[i], next = i + 1 < text->length ? code_points[i + 1] : 0,
                 composed;
        if ((code_point == '\\' && next == 'n') || (code_point == '\r' && next == '\n')) {
            code_points[length++] = '\n';
            i++;
        } else if (code_point == '\r') {
            code_points[length++] = '\n';
        } else if (code_point == '\t') {
            code_points[length++] = ' ';
        } else if (length > 0 &&
                   hb_unicode_compose(hb_unicode_funcs_get_default(), code_points[length - 1],
                                      code_point, &composed)) {
            code_points[length - 1] = composed;
        } else {
            code_points[length++] = code_point;
        }
    }
    text->length = length;
}

// HarfBuzz substitutes this for an invalid sequence. U+FFFD would be ambiguous: it is valid input.
static const uint32_t INVALID_CODE_POINT = UINT32_MAX;

bool unicode_decode_utf8(struct unicode_string *text, const char *utf8, struct error *error) {
    hb_buffer_t *buffer = hb_buffer_create();
    hb_buffer_set_replacement_codepoint(buffer, INVALID_CODE_POINT);
    hb_buffer_add_utf8(buffer, utf8, -1, 0, -1);
    unsigned length;
    const hb_glyph_info_t *decoded = hb_buffer_get_glyph_infos(buffer, &length);
    bool ok = length <= MAX_TEXT_LENGTH ||
              error_fail(error, "cannot draw --text: it is longer than %d characters; shorten it",
                         MAX_TEXT_LENGTH);
    text->length = 0;
    for (unsigned i = 0; ok && i < length; i++) {
        unsigned byte_offset = decoded[i].cluster;
        if (decoded[i].codepoint == INVALID_CODE_POINT)
            ok = error_fail(error,
                            "cannot draw --text: byte %u (0x%02x) is not valid UTF-8; convert "
                            "the text to UTF-8, with iconv for example",
                            byte_offset + 1, (unsigned char)utf8[byte_offset]);
        else
            text->code_points[text->length++] = decoded[i].codepoint;
    }
    hb_buffer_destroy(buffer);
    normalize_text(text);
    return ok;
}

static hb_unicode_general_category_t get_category(uint32_t code_point) {
    return hb_unicode_general_category(hb_unicode_funcs_get_default(), code_point);
}

bool unicode_is_ignorable(uint32_t code_point) {
    bool is_variation_selector = (code_point >= 0xfe00 && code_point <= 0xfe0f) ||
                                 (code_point >= 0xe0100 && code_point <= 0xe01ef);
    return is_variation_selector || get_category(code_point) == HB_UNICODE_GENERAL_CATEGORY_FORMAT;
}

bool unicode_is_cluster_extender(uint32_t code_point) {
    hb_unicode_general_category_t category = get_category(code_point);
    return category == HB_UNICODE_GENERAL_CATEGORY_NON_SPACING_MARK ||
           category == HB_UNICODE_GENERAL_CATEGORY_SPACING_MARK ||
           category == HB_UNICODE_GENERAL_CATEGORY_ENCLOSING_MARK ||
           unicode_is_ignorable(code_point);
}
