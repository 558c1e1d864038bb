#include "scenes/shader/glsl/condition.h"

#include <stdint.h>

enum { MAX_DEPTH = 256 };

struct parser {
    const struct macro_table *macros;
    struct token_range remaining;
    int depth;
    bool has_failed;
};

static bool accept_token(struct parser *parser, const char *text) {
    bool matches = parser->remaining.start != parser->remaining.end &&
                   token_equals(*parser->remaining.start, text);
    if (matches)
        parser->remaining.start++;
    return matches;
}

static struct token read_token(struct parser *parser) {
    parser->has_failed |= parser->remaining.start == parser->remaining.end;
    return parser->has_failed ? (struct token){.text = "0", .length = 1}
                              : *parser->remaining.start++;
}

// 0 if the next token is not a binary operator.
static int get_precedence(const struct parser *parser) {
    static const char *const levels[] = {"||",    "&&",        "|",     "^",   "&",
                                         "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    for (size_t i = 0; parser->remaining.start != parser->remaining.end && i < ARRAY_LENGTH(levels);
         i++)
        if (token_is_among(*parser->remaining.start, levels[i]))
            return (int)i + 1;
    return 0;
}

// The operands have 32 bits, so nothing overflows. Division by zero gives 0, because it may be
// behind a false && operand.
static int64_t apply_operator(struct token token, int64_t left, int64_t right) {
    const struct {
        const char *text;
        int64_t result;
    } operators[] = {
        {"||", left || right},
        {"&&", left && right},
        {"|", left | right},
        {"^", left ^ right},
        {"&", left & right},
        {"==", left == right},
        {"!=", left != right},
        {"<", left < right},
        {">", left > right},
        {"<=", left <= right},
        {">=", left >= right},
        {"<<", left * (INT64_C(1) << (right & 31))},
        {">>", left >> (right & 31)},
        {"+", left + right},
        {"-", left - right},
        {"*", left * right},
        {"/", right ? left / right : 0},
        {"%", right ? left % right : 0},
    };
    size_t index = 0;
    while (index + 1 < ARRAY_LENGTH(operators) && !token_equals(token, operators[index].text))
        index++;
    return operators[index].result;
}

static int32_t parse_expression(struct parser *parser, int min_precedence);

// NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it
static int64_t parse_operand(struct parser *parser) {
    enum { UNARY_PRECEDENCE = 11 };
    struct token token = read_token(parser);
    if (token_equals(token, "(")) {
        int32_t value = parse_expression(parser, 1);
        parser->has_failed |= !accept_token(parser, ")");
        return value;
    }
    if (token_is_among(token, "! ~ - +")) {
        int64_t value = parse_expression(parser, UNARY_PRECEDENCE);
        return *token.text == '!'   ? !value
               : *token.text == '~' ? ~value
               : *token.text == '-' ? -value
                                    : value;
    }
    if (token_equals(token, "defined")) {
        bool has_parenthesis = accept_token(parser, "(");
        bool is_defined = macro_table_has_macro(parser->macros, read_token(parser));
        parser->has_failed |= has_parenthesis && !accept_token(parser, ")");
        return is_defined;
    }
    if (token_is_identifier(token))
        return 0;
    char *end;
    int64_t value = strtoll(token.text, &end, 0);
    parser->has_failed |= end + (*end == 'u' || *end == 'U') != token.text + token.length;
    return value;
}

static int32_t parse_expression(struct parser *parser, int min_precedence) {
    parser->has_failed |= ++parser->depth > MAX_DEPTH;
    int32_t value = (int32_t)parse_operand(parser);
    for (int precedence;
         !parser->has_failed && (precedence = get_precedence(parser)) >= min_precedence;) {
        struct token operator_token = read_token(parser);
        value = (int32_t)apply_operator(operator_token, value,
                                        parse_expression(parser, precedence + 1));
    }
    parser->depth--;
    return value;
}
// NOLINTEND(misc-no-recursion)

bool condition_evaluate(struct macro_table *macros, struct token_range directive, bool *is_true,
                        struct error *error) {
    token_list tokens = {};
    bool is_valid = macro_table_expand(
        macros, (struct token_range){directive.start + 1, directive.end}, &tokens, error);
    struct parser parser = {.macros = macros, .remaining = token_list_get_range(tokens)};
    *is_true = parse_expression(&parser, 1) != 0;
    if (is_valid && (parser.has_failed || parser.remaining.start != parser.remaining.end))
        is_valid =
            error_fail_at(error, *directive.start, "the condition is not an integer expression");
    free(tokens.items);
    return is_valid;
}
