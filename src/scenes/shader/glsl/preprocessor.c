#include "scenes/shader/glsl/preprocessor.h"

#include "scenes/shader/glsl/condition.h"

#include <string.h>

typedef ARRAY_OF(struct conditional {
    struct token start;
    bool is_active, may_activate;
}) conditional_stack;

void preprocessor_finish(struct preprocessor *preprocessor) {
    macro_table_finish(&preprocessor->macros);
    for (int i = 0; i < preprocessor->sources.count; i++) {
        free(preprocessor->sources.items[i].code);
        free(preprocessor->sources.items[i].tokens);
    }
    free(preprocessor->sources.items);
    free(preprocessor->extensions.items);
    free(preprocessor->pending.items);
    free(preprocessor->output.items);
}

static bool expand_pending(struct preprocessor *preprocessor, struct error *error) {
    struct token_range pending = token_list_get_range(preprocessor->pending);
    preprocessor->pending.count = 0;
    return macro_table_expand(&preprocessor->macros, pending, &preprocessor->output, error);
}

static bool is_active(const conditional_stack *stack) {
    return stack->count == 0 || stack->items[stack->count - 1].is_active;
}

static bool check_macro_name(struct token_range directive, struct error *error) {
    return (directive.end - directive.start > 1 && token_is_identifier(directive.start[1])) ||
           error_fail_at(error, *directive.start, "#%.*s needs a macro name",
                         directive.start->length, directive.start->text);
}

// `directive` starts with its name, here and below.
static bool run_conditional(struct preprocessor *preprocessor, conditional_stack *stack,
                            struct token_range directive, struct error *error) {
    struct token name = *directive.start;
    if (token_is_among(name, "if ifdef ifndef")) {
        struct conditional opened = {name, false, is_active(stack)};
        ARRAY_APPEND(stack, opened);
    }
    if (stack->count == 0)
        return error_fail_at(error, name, "#%.*s has no #if", name.length, name.text);
    struct conditional *top = &stack->items[stack->count - 1];
    top->is_active = top->may_activate;
    if (token_equals(name, "endif")) {
        stack->count--;
    } else if (top->may_activate && token_is_among(name, "if elif")) {
        if (!condition_evaluate(&preprocessor->macros, directive, &top->is_active, error))
            return false;
    } else if (top->may_activate && !token_equals(name, "else")) {
        if (!check_macro_name(directive, error))
            return false;
        top->is_active = macro_table_has_macro(&preprocessor->macros, directive.start[1]) ==
                         token_equals(name, "ifdef");
    }
    top->may_activate &= !top->is_active;
    return true;
}

// NOLINTBEGIN(misc-no-recursion): MAX_INCLUDE_DEPTH bounds it
static bool run_include(struct preprocessor *preprocessor, struct token name, struct error *error) {
    const struct source *included = nullptr;
    for (int i = 0; i < name.source->includes.count && !included; i++)
        if (token_equals(name, name.source->includes.items[i].name))
            included = name.source->includes.items[i].source;
    if (!included)
        return error_fail_at(
            error, name, "cannot find \"%.*s\" beside this file or in a directory given with -I",
            name.length, name.text);
    if (preprocessor->include_depth > MAX_INCLUDE_DEPTH)
        return error_fail_at(error, name, "#include exceeds the depth limit of %d",
                             MAX_INCLUDE_DEPTH);
    return preprocessor_add_source(preprocessor, included, error);
}

static bool run_directive(struct preprocessor *preprocessor, struct token_range directive,
                          struct error *error) {
    struct token name = *directive.start, last = directive.end[-1];
    struct token_range operands = {directive.start + 1, directive.end};
    struct token include_name =
        token_range_get_include_name((struct token_range){directive.start - 1, directive.end});
    if (include_name.length)
        return run_include(preprocessor, include_name, error);
    if (token_is_among(name, "define undef")) {
        if (!check_macro_name(directive, error) || !expand_pending(preprocessor, error))
            return false;
        macro_table_undefine(&preprocessor->macros, *operands.start);
        return token_equals(name, "undef") ||
               macro_table_define(&preprocessor->macros, operands, error);
    }
    if (token_equals(name, "extension") && operands.start != operands.end) {
        ARRAY_APPEND(&preprocessor->extensions, operands);
        return true;
    }
    // #line is ignored, so that errors have the line numbers that an editor shows.
    return token_is_among(name, "version pragma line") ||
           error_fail_at(error, name, "%s#%.*s",
                         token_equals(name, "error") ? "" : "invalid directive ",
                         (int)(last.text + last.length - name.text), name.text);
}

static bool run_line(struct preprocessor *preprocessor, conditional_stack *stack,
                     struct token_range line, struct error *error) {
    if (!token_equals(*line.start, "#")) {
        for (; line.start != line.end && is_active(stack); line.start++)
            ARRAY_APPEND(&preprocessor->pending, *line.start);
        return preprocessor->pending.count <= MAX_EXPANDED_TOKENS ||
               expand_pending(preprocessor, error);
    }
    if (++line.start == line.end)
        return true;
    if (token_is_among(*line.start, "if ifdef ifndef elif else endif"))
        return run_conditional(preprocessor, stack, line, error);
    return !is_active(stack) || run_directive(preprocessor, line, error);
}

bool preprocessor_add_source(struct preprocessor *preprocessor, const struct source *source,
                             struct error *error) {
    for (int i = 0; i < preprocessor->sources.count; i++)
        if (preprocessor->sources.items[i].source == source)
            return true;
    char *code = lexer_strip_comments(source->text, preprocessor->line_continuation);
    token_list tokens = lexer_tokenize(code, source);
    ARRAY_APPEND(&preprocessor->sources, (struct lexed_source){source, code, tokens.items});

    struct token_range remaining = token_list_get_range(tokens);
    const struct token *comment = token_range_find(remaining, "/*");
    bool is_valid = !comment || error_fail_at(error, *comment, "the comment is not closed");
    conditional_stack stack = {};
    preprocessor->include_depth++;
    while (is_valid && remaining.start != remaining.end) {
        struct token_range line = token_range_get_line(remaining);
        remaining.start = line.end;
        is_valid = run_line(preprocessor, &stack, line, error);
    }
    preprocessor->include_depth--;
    if (is_valid && stack.count > 0)
        is_valid = error_fail_at(error, stack.items[stack.count - 1].start, "#if has no #endif");
    free(stack.items);
    return is_valid && expand_pending(preprocessor, error);
}
// NOLINTEND(misc-no-recursion)
