// Recognizes declarations in preprocessed GLSL, and tracks the global names and the struct types.
// It parses no expression, and leaves whatever it does not recognize to the compiler.
#pragma once

#include "scenes/shader/glsl/lexer.h"

struct type {
    struct token name;           // of length 0 for an anonymous struct
    const struct symbol *fields; // the struct, if it is one
    struct token_range size;     // of an array; start is nullptr if it is not one
};

struct variable {
    struct token name;
    struct type type;
};

struct symbol {
    struct token name;
    enum symbol_kind { SYMBOL_CONSTANT, SYMBOL_VARIABLE, SYMBOL_FUNCTION, SYMBOL_STRUCT } kind;
    ARRAY_OF(struct variable) members;
    bool is_out_of_scope;
    int depth;
    struct symbol *shadowed;
};

// All zero is an empty table.
struct symbol_table {
    void *tree;
    ARRAY_OF(struct symbol *) symbols, local_structs;
    int depth; // of braces
};

void symbol_table_finish(struct symbol_table *table);
struct symbol *symbol_table_add(struct symbol_table *table, struct token name,
                                enum symbol_kind kind);
const struct symbol *symbol_table_find(const struct symbol_table *table, struct token name);
void symbol_table_leave_scope(struct symbol_table *table);

// A scalar, a vector or a matrix.
bool type_is_numeric(struct type type);

// Each of these consumes the start of `range` if it matches.

enum storage { STORAGE_PLAIN, STORAGE_CONST, STORAGE_OUT, STORAGE_INPUT };
enum storage parse_qualifiers(struct token_range *range);

// Registers a struct that it defines.
bool parse_type(struct symbol_table *table, struct token_range *range, struct type *type);

// A name and its array size, if it has one.
bool parse_declarator(struct token_range *range, struct type type, struct variable *variable);

// Everything before the first of `terminators` that is outside brackets.
struct token_range parse_until(struct token_range *range, const char *terminators);

bool parse_token(struct token_range *range, const char *text);
