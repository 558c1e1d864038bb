#include "scenes/text/bidi.h"

#include "scenes/text/unicode.h"
#include "util/log.h"

#include <fribidi.h>

int bidi_get_levels(const uint32_t *code_points, int length, int8_t *levels) {
    FriBidiCharType types[MAX_TEXT_LENGTH];
    FriBidiBracketType brackets[MAX_TEXT_LENGTH];
    FriBidiParType base_direction = FRIBIDI_PAR_ON;
    fribidi_get_bidi_types(code_points, length, types);
    fribidi_get_bracket_types(code_points, length, types, brackets);
    if (!fribidi_get_par_embedding_levels_ex(types, brackets, length, &base_direction, levels))
        log_fatal("out of memory in fribidi_get_par_embedding_levels_ex");
    int max_level = 0;
    for (int i = 0; i < length; i++)
        max_level = MAX(max_level, levels[i]);
    return max_level;
}
