#include "scenes/shader/glsl/macros.h"

#include "util/text.h"

#include <search.h>
#include <stdarg.h>
#include <string.h>

enum { MAX_PARAMETERS = 256, MAX_ARGUMENT_DEPTH = 256, MAX_TOKEN_LENGTH = 1024 };
// A macro can expand to little and still take exponential time.
enum { MAX_STEPS = 8 * MAX_EXPANDED_TOKENS };

struct macro {
    struct token name;
    struct token_range body;
    const struct token *parameters; // every second token, because commas separate them
    int parameter_count;
    bool is_defined;
    bool is_active; // its replacement is being rescanned
};

struct expansion {
    struct macro_table *table;
    struct error *error;
    int depth;
    // The input, below the replacements that are being rescanned.
    ARRAY_OF(struct context {
        struct token_range remaining;
        struct macro *macro;
        struct token *owned_tokens;
    })
    contexts;
};

struct argument {
    token_list tokens, expanded;
    bool is_expanded;
};

bool error_fail_at(struct error *error, struct token token, const char *format, ...) {
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return error_fail(error, "%s:%d: %s", token.source->name, token.line, message);
}

void macro_table_finish(struct macro_table *table) {
    tdestroy(table->tree, free);
    for (int i = 0; i < table->strings.count; i++)
        free(table->strings.items[i]);
    free((void *)table->strings.items);
}

static struct macro *find_macro(const struct macro_table *table, struct token name) {
    struct macro **node = (struct macro **)tfind(&name, &table->tree, token_compare);
    return node ? *node : nullptr;
}

bool macro_table_has_macro(const struct macro_table *table, struct token name) {
    const struct macro *macro = find_macro(table, name);
    return macro && macro->is_defined;
}

void macro_table_undefine(struct macro_table *table, struct token name) {
    struct macro *macro = find_macro(table, name);
    if (macro)
        macro->is_defined = false;
}

// The body starts at the parenthesis, and afterwards follows the list.
static bool parse_parameters(struct macro *macro) {
    const struct token *cursor = macro->parameters = macro->body.start + 1, *end = macro->body.end;
    while (cursor + 1 < end && token_is_identifier(*cursor) &&
           macro->parameter_count < MAX_PARAMETERS) {
        macro->parameter_count++;
        cursor++;
        if (!token_equals(*cursor, ","))
            break;
        cursor++;
    }
    macro->body.start = cursor + 1;
    return cursor < end && token_equals(*cursor, ")") && !token_equals(cursor[-1], ",");
}

bool macro_table_define(struct macro_table *table, struct token_range definition,
                        struct error *error) {
    struct token name = *definition.start;
    struct macro parsed = {
        .name = name, .body = {definition.start + 1, definition.end}, .is_defined = true};
    if (name.text[name.length] == '(' && !parse_parameters(&parsed))
        return error_fail_at(error, name, "the parameter list of the macro %.*s is invalid",
                             name.length, name.text);
    struct macro *macro = find_macro(table, name) ?: xcalloc(1, sizeof *macro);
    *macro = parsed;
    check_allocation(tsearch(macro, &table->tree, token_compare));
    return true;
}

static void pop_context(struct expansion *expansion) {
    struct context context = expansion->contexts.items[--expansion->contexts.count];
    if (context.macro)
        context.macro->is_active = false;
    free(context.owned_tokens);
}

// nullptr at the end of the input.
static const struct token *peek_token(struct expansion *expansion) {
    for (; expansion->contexts.count > 0; pop_context(expansion)) {
        struct token_range remaining =
            expansion->contexts.items[expansion->contexts.count - 1].remaining;
        if (remaining.start != remaining.end)
            return remaining.start;
    }
    return nullptr;
}

// Call after peek_token has found a token. Sets `macro` if the token may be replaced.
static struct token read_token(struct expansion *expansion, struct macro **macro) {
    struct token token =
        *expansion->contexts.items[expansion->contexts.count - 1].remaining.start++;
    expansion->table->step_count++;
    *macro = token_is_identifier(token) && !token.is_final ? find_macro(expansion->table, token)
                                                           : nullptr;
    token.is_final |= *macro && (*macro)->is_active;
    if (token.is_final || (*macro && !(*macro)->is_defined))
        *macro = nullptr;
    return token;
}

static bool report_limit(const struct expansion *expansion, struct token token) {
    return error_fail_at(expansion->error, token,
                         "macro expansion exceeds the limit of %d tokens; reduce the nesting of "
                         "macros",
                         MAX_EXPANDED_TOKENS);
}

static bool collect_arguments(struct expansion *expansion, struct token name, int expected_count,
                              struct argument arguments[]) {
    int index = 0, depth = 0;
    for (struct macro *macro; peek_token(expansion);) {
        struct token token = read_token(expansion, &macro);
        bool opens_list = token_equals(token, "(") && depth++ == 0;
        if (token_equals(token, ")") && --depth == 0)
            return index + (expected_count > 0 || arguments->tokens.count > 0) == expected_count ||
                   error_fail_at(expansion->error, name, "the macro %.*s takes %d arguments",
                                 name.length, name.text, expected_count);
        if (depth == 1 && token_equals(token, ","))
            index++;
        else if (!opens_list && index < MAX(expected_count, 1))
            ARRAY_APPEND(&arguments[index].tokens, token);
    }
    return error_fail_at(expansion->error, name, "the call of the macro %.*s is not closed",
                         name.length, name.text);
}

static void set_token_text(struct macro_table *table, struct token *token, char *text) {
    ARRAY_APPEND(&table->strings, text);
    token->text = text;
    token->length = (int)strlen(text);
    token->is_final = false;
    table->step_count += token->length;
}

static struct argument *find_argument(const struct macro *macro, struct argument arguments[],
                                      struct token token) {
    for (int i = 0; i < macro->parameter_count; i++)
        if (token_compare(&macro->parameters[2 * i], &token) == 0)
            return &arguments[i];
    return nullptr;
}

static bool expand_range(struct expansion expansion, struct token_range input, token_list *output);

// An argument is expanded only if it is used, and not as an operand of ##.
// NOLINTBEGIN(misc-no-recursion): MAX_ARGUMENT_DEPTH bounds it
static bool expand_argument(const struct expansion *expansion, struct argument *argument) {
    bool was_expanded = argument->is_expanded;
    argument->is_expanded = true;
    return was_expanded ||
           expand_range((struct expansion){.table = expansion->table,
                                           .error = expansion->error,
                                           .depth = expansion->depth + 1},
                        token_list_get_range(argument->tokens), &argument->expanded);
}

static bool append_operand(struct macro_table *table, token_list *output,
                           struct token_range operand, bool pastes) {
    if (pastes && operand.start != operand.end) {
        struct token *left = &output->items[output->count - 1], right = *operand.start++;
        if (left->length + right.length > MAX_TOKEN_LENGTH)
            return false;
        set_token_text(
            table, left,
            string_format("%.*s%.*s", left->length, left->text, right.length, right.text));
    }
    for (; operand.start != operand.end; operand.start++, table->step_count++)
        ARRAY_APPEND(output, *operand.start);
    return output->count <= MAX_EXPANDED_TOKENS && table->step_count <= MAX_STEPS;
}

static bool substitute_arguments(struct expansion *expansion, const struct macro *macro,
                                 struct token name, struct argument arguments[],
                                 token_list *output) {
    int operand_index = 0; // where the left operand of a ## starts
    for (const struct token *cursor = macro->body.start; cursor < macro->body.end; cursor++) {
        if (token_equals(*cursor, "##"))
            continue;
        bool is_right_operand = cursor > macro->body.start && token_equals(cursor[-1], "##");
        bool is_left_operand = cursor + 1 < macro->body.end && token_equals(cursor[1], "##");
        struct token token = {cursor->text, name.source, cursor->length, name.line, false, false};
        struct token_range operand = {&token, &token + 1};
        struct argument *argument = find_argument(macro, arguments, token);
        bool is_raw = is_left_operand || is_right_operand;
        if (argument && !is_raw && !expand_argument(expansion, argument))
            return false;
        if (argument)
            operand = token_list_get_range(is_raw ? argument->tokens : argument->expanded);
        if (!is_right_operand)
            operand_index = output->count;
        expansion->table->step_count += macro->parameter_count / 16;
        if (!append_operand(expansion->table, output, operand, output->count > operand_index))
            return report_limit(expansion, name);
    }
    return true;
}

static bool replace_macro(struct expansion *expansion, struct macro *macro, struct token name) {
    struct argument *arguments = xcalloc(macro->parameter_count + 1, sizeof *arguments);
    token_list replacement = {};
    bool is_replaced = (!macro->parameters ||
                        collect_arguments(expansion, name, macro->parameter_count, arguments)) &&
                       substitute_arguments(expansion, macro, name, arguments, &replacement);
    for (int i = 0; i <= macro->parameter_count; i++) {
        free(arguments[i].tokens.items);
        free(arguments[i].expanded.items);
    }
    free(arguments);
    macro->is_active = true;
    ARRAY_APPEND(&expansion->contexts,
                 (struct context){token_list_get_range(replacement), macro, replacement.items});
    return is_replaced;
}

// The operand of "defined", with or without a parenthesis, is not expanded.
static bool follows_defined(const token_list *output) {
    int index = output->count - 1;
    index -= index > 0 && token_equals(output->items[index], "(");
    return index >= 0 && token_equals(output->items[index], "defined");
}

static bool expand_range(struct expansion expansion, struct token_range input, token_list *output) {
    ARRAY_APPEND(&expansion.contexts, (struct context){.remaining = input});
    bool is_valid = true;
    while (is_valid && peek_token(&expansion)) {
        struct macro *macro;
        struct token token = read_token(&expansion, &macro);
        const struct token *next = macro && macro->parameters ? peek_token(&expansion) : nullptr;
        if (expansion.depth > MAX_ARGUMENT_DEPTH || output->count >= MAX_EXPANDED_TOKENS ||
            expansion.table->step_count > MAX_STEPS) {
            is_valid = report_limit(&expansion, token);
        } else if (macro && (!macro->parameters || (next && token_equals(*next, "("))) &&
                   !follows_defined(output)) {
            is_valid = replace_macro(&expansion, macro, token);
        } else {
            if (token_equals(token, "__LINE__"))
                set_token_text(expansion.table, &token, string_format("%d", token.line));
            ARRAY_APPEND(output, token);
        }
    }
    while (expansion.contexts.count > 0)
        pop_context(&expansion);
    free(expansion.contexts.items);
    return is_valid;
}
// NOLINTEND(misc-no-recursion)

bool macro_table_expand(struct macro_table *table, struct token_range input, token_list *output,
                        struct error *error) {
    return expand_range((struct expansion){.table = table, .error = error}, input, output);
}
