// The preprocessor's table of macros, and their expansion.
#pragma once

#include "scenes/shader/glsl/lexer.h"
#include "util/error.h"

enum { MAX_EXPANDED_TOKENS = 1 << 20 };

// All zero is an empty table. The tokens of a definition must outlive it.
struct macro_table {
    void *tree;
    ARRAY_OF(char *) strings; // the text of tokens that expansion created
    long step_count;
};

void macro_table_finish(struct macro_table *table);

// `definition` follows the word "define", and starts with an identifier.
bool macro_table_define(struct macro_table *table, struct token_range definition,
                        struct error *error);
void macro_table_undefine(struct macro_table *table, struct token name);
bool macro_table_has_macro(const struct macro_table *table, struct token name);

// Appends to `output`. A token from a macro's body gets the position of the macro's use.
bool macro_table_expand(struct macro_table *table, struct token_range input, token_list *output,
                        struct error *error);

// Sets "SOURCE:LINE: MESSAGE". Returns false.
PRINTF_FORMAT(3)
bool error_fail_at(struct error *error, struct token token, const char *format, ...);
