#include "scenes/shader/glsl/declarations.h"

#include <search.h>

static void keep_node(void *) {
}

void symbol_table_finish(struct symbol_table *table) {
    tdestroy(table->tree, keep_node);
    for (int i = 0; i < table->symbols.count; i++) {
        free(table->symbols.items[i]->members.items);
        free(table->symbols.items[i]);
    }
    free((void *)table->symbols.items);
    free((void *)table->local_structs.items);
}

static struct symbol *skip_out_of_scope(struct symbol *symbol) {
    while (symbol && symbol->is_out_of_scope)
        symbol = symbol->shadowed;
    return symbol;
}

struct symbol *symbol_table_add(struct symbol_table *table, struct token name,
                                enum symbol_kind kind) {
    struct symbol *symbol = xcalloc(1, sizeof *symbol);
    *symbol = (struct symbol){.name = name, .kind = kind, .depth = table->depth};
    ARRAY_APPEND(&table->symbols, symbol);
    if (table->depth > 0)
        ARRAY_APPEND(&table->local_structs, symbol);
    struct symbol **node =
        (struct symbol **)check_allocation(tsearch(symbol, &table->tree, token_compare));
    symbol->shadowed = *node == symbol ? nullptr : skip_out_of_scope(*node);
    *node = symbol;
    return symbol;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, struct token name) {
    struct symbol **node = (struct symbol **)tfind(&name, &table->tree, token_compare);
    return node ? skip_out_of_scope(*node) : nullptr;
}

void symbol_table_leave_scope(struct symbol_table *table) {
    table->depth -= table->depth > 0;
    while (table->local_structs.count > 0 &&
           table->local_structs.items[table->local_structs.count - 1]->depth > table->depth)
        table->local_structs.items[--table->local_structs.count]->is_out_of_scope = true;
}

bool type_is_numeric(struct type type) {
    return token_is_among(type.name,
                          "float vec2 vec3 vec4 int ivec2 ivec3 ivec4 uint uvec2 uvec3 uvec4 bool "
                          "bvec2 bvec3 bvec4 mat2 mat3 mat4 mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 "
                          "mat3x4 mat4x2 mat4x3 mat4x4");
}

bool parse_token(struct token_range *range, const char *text) {
    bool matches = range->start != range->end && token_equals(*range->start, text);
    if (matches)
        range->start++;
    return matches;
}

// No expression contains a semicolon or a brace, which bounds the search in invalid code.
struct token_range parse_until(struct token_range *range, const char *terminators) {
    const struct token *start = range->start;
    for (int depth = 0; range->start != range->end; range->start++) {
        struct token token = *range->start;
        if ((depth == 0 && token_is_among(token, terminators)) || token_is_among(token, "; { }"))
            break;
        depth += token_is_among(token, "( [") - token_is_among(token, ") ]");
    }
    return (struct token_range){start, range->start};
}

enum storage parse_qualifiers(struct token_range *range) {
    enum storage storage = STORAGE_PLAIN;
    for (;;) {
        if (parse_token(range, "layout") && parse_token(range, "(")) {
            parse_until(range, ")");
            parse_token(range, ")");
        }
        if (range->start == range->end ||
            !token_is_among(*range->start, "const out in inout uniform attribute varying flat "
                                           "smooth centroid invariant"))
            return storage;
        struct token word = *range->start++;
        storage = token_equals(word, "const") ? STORAGE_CONST
                  : token_equals(word, "out") ? STORAGE_OUT
                                              : STORAGE_INPUT;
    }
}

static void parse_array_size(struct token_range *range, struct type *type) {
    if (!parse_token(range, "["))
        return;
    type->size = parse_until(range, "]");
    parse_token(range, "]");
}

static bool parse_name(struct token_range *range, struct token *name) {
    if (range->start == range->end || !token_is_identifier(*range->start))
        return false;
    *name = *range->start++;
    return true;
}

bool parse_declarator(struct token_range *range, struct type type, struct variable *variable) {
    variable->type = type;
    if (!parse_name(range, &variable->name))
        return false;
    parse_array_size(range, &variable->type);
    return true;
}

static bool parse_type_name(const struct symbol_table *table, struct token_range *range,
                            struct type *type) {
    *type = (struct type){};
    if (!parse_name(range, &type->name))
        return false;
    const struct symbol *symbol = symbol_table_find(table, type->name);
    type->fields = symbol && symbol->kind == SYMBOL_STRUCT ? symbol : nullptr;
    if (!type->fields && !type_is_numeric(*type) &&
        !token_is_among(type->name, "void sampler2D sampler3D samplerCube"))
        return false;
    parse_array_size(range, type);
    return true;
}

bool parse_type(struct symbol_table *table, struct token_range *range, struct type *type) {
    if (!parse_token(range, "struct"))
        return parse_type_name(table, range, type);
    *type = (struct type){.name.text = ""};
    parse_name(range, &type->name);
    if (!parse_token(range, "{"))
        return false;
    // The struct is registered last, so that it cannot contain itself.
    struct symbol parsed = {};
    for (struct type member_type; parse_type_name(table, range, &member_type);
         parse_token(range, ";"))
        for (struct variable member; parse_declarator(range, member_type, &member);
             parse_token(range, ","))
            ARRAY_APPEND(&parsed.members, member);
    struct symbol *symbol = symbol_table_add(table, type->name, SYMBOL_STRUCT);
    symbol->members = parsed.members;
    type->fields = symbol;
    bool is_closed = parse_token(range, "}");
    parse_array_size(range, type);
    return is_closed;
}
