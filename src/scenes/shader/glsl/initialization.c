#include "scenes/shader/glsl/initialization.h"

#include "util/text.h"

#include <string.h>

enum { MAX_STRUCT_DEPTH = 32 };

typedef ARRAY_OF(struct variable) variable_list;

void initializer_finish(struct initializer *initializer) {
    symbol_table_finish(&initializer->symbols);
    free(initializer->globals.items);
}

// Statements, not a constructor, because GLSL ES 1.00 has none for arrays.
// NOLINTNEXTLINE(misc-no-recursion): MAX_STRUCT_DEPTH bounds it
static void write_zeroing(const struct initializer *self, const char *prefix,
                          struct variable variable, int depth) {
    struct code_writer *writer = self->writer;
    struct type type = variable.type;
    if (depth > MAX_STRUCT_DEPTH || writer_is_full(writer))
        return;
    char *path = string_format("%s%.*s", prefix, variable.name.length, variable.name.text);
    if (type.size.start) {
        writer_add_text(writer, "for (int kmstri_i%d = 0; kmstri_i%d < int(", depth, depth);
        if (self->has_array_length)
            writer_add_text(writer, "%s.length()", path);
        else
            writer_add_range(writer, type.size);
        writer_add_text(writer, "); kmstri_i%d++)", depth);
        char *element = string_format("%s[kmstri_i%d]", path, depth);
        free(path);
        path = element;
    }
    writer_add_text(writer, "{");
    if (type_is_numeric(type))
        writer_add_text(writer, "%s = %.*s(0);", path, type.name.length, type.name.text);
    char *member_prefix = string_format("%s.", path);
    for (int i = 0; type.fields && i < type.fields->members.count; i++)
        write_zeroing(self, member_prefix, type.fields->members.items[i], depth + 1);
    writer_add_text(writer, "}");
    free(member_prefix);
    free(path);
}

// Writes the tokens that have been parsed since `*unwritten`.
static void flush_tokens(const struct initializer *self, const struct token **unwritten,
                         struct token_range remaining) {
    writer_add_range(self->writer, (struct token_range){*unwritten, remaining.start});
    *unwritten = remaining.start;
}

static bool is_constant_expression(const struct initializer *self, struct token_range value) {
    for (const struct token *token = value.start; token != value.end; token++) {
        if (!token_is_identifier(*token) || token_equals(token[-1], "."))
            continue;
        const struct symbol *symbol = symbol_table_find(&self->symbols, *token);
        // Of the undeclared names, gl_FragCoord and Shadertoy's iTime are such; sin is not.
        bool is_input = strncmp(token->text, "gl_Frag", 7) == 0 ||
                        (*token->text == 'i' && token->text[1] >= 'A' && token->text[1] <= 'Z');
        if (symbol ? symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_FUNCTION : is_input)
            return false;
    }
    return true;
}

// `remaining` is after the opening parenthesis.
static void write_function_head(struct initializer *self, const struct token *unwritten,
                                struct token_range *remaining, struct variable function) {
    symbol_table_add(&self->symbols, function.name, SYMBOL_FUNCTION);
    variable_list outputs = {};
    do {
        struct token_range parameter = parse_until(remaining, ", )");
        struct variable variable;
        if (parse_qualifiers(&parameter) == STORAGE_OUT &&
            parse_type(&self->symbols, &parameter, &variable.type) &&
            parse_declarator(&parameter, variable.type, &variable))
            ARRAY_APPEND(&outputs, variable);
    } while (parse_token(remaining, ","));
    bool has_body = parse_token(remaining, ")") && parse_token(remaining, "{");
    flush_tokens(self, &unwritten, *remaining);
    if (has_body) {
        self->symbols.depth++;
        self->return_type = function.type;
    }
    for (int i = 0; has_body && i < outputs.count; i++)
        write_zeroing(self, "", outputs.items[i], 0);
    free(outputs.items);
}

static void write_default_return(const struct initializer *self) {
    struct type type = self->return_type;
    if (!type.size.start && type_is_numeric(type))
        writer_add_text(self->writer, "return %.*s(0);", type.name.length, type.name.text);
}

// Writes one variable of a declaration, which has been parsed up to its initializer. Returns
// whether statements after the declaration must zero it.
static bool write_variable(struct initializer *self, const struct token **unwritten,
                           struct token_range *remaining, enum storage storage,
                           struct variable variable) {
    flush_tokens(self, unwritten, *remaining);
    bool is_global = self->symbols.depth == 0, is_array = variable.type.size.start;
    struct token_range value = {};
    if (parse_token(remaining, "="))
        value = parse_until(remaining, ",");
    bool has_value = value.start != value.end;
    bool is_deferred = is_global && has_value && storage == STORAGE_PLAIN && !is_array &&
                       !is_constant_expression(self, value);
    if (is_global)
        symbol_table_add(&self->symbols, variable.name,
                         storage == STORAGE_CONST ? SYMBOL_CONSTANT : SYMBOL_VARIABLE);
    if (is_deferred)
        *unwritten = remaining->start;
    else if (has_value || storage == STORAGE_CONST || storage == STORAGE_INPUT)
        return false;
    else if (storage == STORAGE_PLAIN && !is_array && type_is_numeric(variable.type)) {
        writer_add_text(self->writer, "= %.*s(0)", variable.type.name.length,
                        variable.type.name.text);
        return false;
    }
    if (is_global)
        ARRAY_APPEND(&self->globals, (struct deferred_global){variable, value});
    return !is_global;
}

// Writes as much of the statement as is a declaration.
static void write_declaration(struct initializer *self, struct token_range *remaining,
                              bool is_in_for_header) {
    const struct token *unwritten = remaining->start;
    enum storage storage = parse_qualifiers(remaining);
    struct type type;
    struct variable variable;
    bool has_variable = parse_type(&self->symbols, remaining, &type) &&
                        parse_declarator(remaining, type, &variable);
    if (has_variable && self->symbols.depth == 0 && parse_token(remaining, "(")) {
        write_function_head(self, unwritten, remaining, variable);
        return;
    }
    variable_list aggregates = {};
    for (; has_variable && remaining->start != remaining->end &&
           token_is_among(*remaining->start, "= , ;");
         has_variable = parse_token(remaining, ",") && parse_declarator(remaining, type, &variable))
        if (write_variable(self, &unwritten, remaining, storage, variable))
            ARRAY_APPEND(&aggregates, variable);
    bool is_complete = aggregates.count > 0 && !is_in_for_header && parse_token(remaining, ";");
    flush_tokens(self, &unwritten, *remaining);
    for (int i = 0; is_complete && i < aggregates.count; i++)
        write_zeroing(self, "", aggregates.items[i], 0);
    free(aggregates.items);
}

// The members of an interface block take no initializers.
static bool opens_interface_block(struct token_range code, const struct token *brace) {
    return brace - code.start >= 2 && token_is_among(brace[-2], "uniform buffer in out");
}

void initializer_write_code(struct initializer *self, struct token_range code) {
    bool is_in_block = false;
    for (struct token_range remaining = code; remaining.start != remaining.end;) {
        const struct token *next = remaining.start;
        bool is_in_for_header =
            next - code.start >= 2 && token_equals(next[-2], "for") && token_equals(next[-1], "(");
        if (!is_in_block &&
            (next == code.start || is_in_for_header || token_is_among(next[-1], "; { } :")))
            write_declaration(self, &remaining, is_in_for_header);
        if (remaining.start != next)
            continue;
        if (token_equals(*next, "{")) {
            is_in_block = opens_interface_block(code, next);
            self->symbols.depth++;
        } else if (token_equals(*next, "}")) {
            if (self->symbols.depth == 1 && !is_in_block)
                write_default_return(self);
            is_in_block = false;
            symbol_table_leave_scope(&self->symbols);
        }
        writer_add_token(self->writer, *remaining.start++);
    }
}

void initializer_write_globals(struct initializer *self) {
    for (int i = 0; i < self->globals.count; i++) {
        struct deferred_global global = self->globals.items[i];
        if (global.value.start == global.value.end) {
            write_zeroing(self, "", global.variable, 0);
            continue;
        }
        writer_add_token(self->writer, global.variable.name);
        writer_add_text(self->writer, "=");
        writer_add_range(self->writer, global.value);
        writer_add_text(self->writer, ";");
    }
}
