#include "scenes/shader/glsl/lexer.h"

#include <string.h>

struct comment_stripper {
    const char *input;
    char *output;
    int pending_newline_count; // consumed inside a directive or a token, not yet written
    enum { LINE_BLANK, LINE_DIRECTIVE, LINE_CODE } line_type;
};

static size_t get_line_ending_length(const char *cursor) {
    return cursor[0] == '\r' && cursor[1] == '\n' ? 2 : cursor[0] == '\r' || cursor[0] == '\n';
}

// Whitespace includes the byte-order mark, U+00A0 and the DOS end-of-file character.
static size_t get_whitespace_length(const char *cursor) {
    if (strncmp(cursor, "\xef\xbb\xbf", 3) == 0)
        return 3;
    if (strncmp(cursor, "\xc2\xa0", 2) == 0)
        return 2;
    return *cursor && strchr(" \t\v\f\x1a", *cursor);
}

static bool consume_line_ending(struct comment_stripper *self) {
    size_t length = get_line_ending_length(self->input);
    self->input += length;
    self->pending_newline_count += length > 0;
    return length > 0;
}

static bool consume_continuation(struct comment_stripper *self) {
    if (self->input[0] != '\\' || !get_line_ending_length(self->input + 1))
        return false;
    self->input++;
    return consume_line_ending(self);
}

static void flush_newlines(struct comment_stripper *self) {
    for (; self->pending_newline_count > 0; self->pending_newline_count--) {
        *self->output++ = '\n';
        self->line_type = LINE_BLANK;
    }
}

static void write_space(struct comment_stripper *self) {
    if (self->line_type != LINE_DIRECTIVE)
        flush_newlines(self);
    *self->output++ = ' ';
}

static void write_code_byte(struct comment_stripper *self, char byte) {
    if (self->line_type == LINE_BLANK) {
        flush_newlines(self);
        self->line_type = byte == '#' ? LINE_DIRECTIVE : LINE_CODE;
    }
    *self->output++ =
        byte > ' ' && byte <= '~' && byte != '\\' && byte != '"' ? byte : INVALID_BYTE_MARKER;
}

static void skip_line_comment(struct comment_stripper *self, bool line_continuation) {
    while (*self->input && !get_line_ending_length(self->input)) {
        // In Shift JIS, GBK and Big5, the second byte of a character can equal a backslash.
        bool is_ascii = (unsigned char)*self->input++ < 0x80;
        while (line_continuation && is_ascii && consume_continuation(self))
            ;
    }
}

static void skip_block_comment(struct comment_stripper *self) {
    self->input += 2;
    while (*self->input && !(self->input[0] == '*' && self->input[1] == '/'))
        if (!consume_line_ending(self))
            self->input++;
    if (*self->input)
        self->input += 2;
    else
        self->output = stpcpy(self->output, "/*"); // unterminated; the preprocessor reports it
    write_space(self);
}

// The path of an #include may hold // and any character.
static bool copy_quoted_path(struct comment_stripper *self) {
    if (*self->input != '"' || self->line_type != LINE_DIRECTIVE)
        return false;
    size_t length = strcspn(self->input + 1, "\"\r\n") + 2;
    if (self->input[length - 1] != '"')
        return false;
    self->output = mempcpy(self->output, self->input, length);
    self->input += length;
    return true;
}

char *lexer_strip_comments(const char *text, bool line_continuation) {
    // Only an unterminated comment grows, by one space.
    char *code = xcalloc(strlen(text) + 2, 1);
    struct comment_stripper self = {.input = text, .output = code};
    if (strncmp(text + get_whitespace_length(text), "#!", 2) == 0)
        self.input += strcspn(text, "\r\n");
    while (*self.input) {
        size_t whitespace_length = get_whitespace_length(self.input);
        if (whitespace_length) {
            self.input += whitespace_length;
            write_space(&self);
        } else if (consume_line_ending(&self)) {
            flush_newlines(&self);
        } else if (self.input[0] == '/' && self.input[1] == '/') {
            skip_line_comment(&self, line_continuation);
        } else if (self.input[0] == '/' && self.input[1] == '*') {
            skip_block_comment(&self);
        } else if (!consume_continuation(&self) && !copy_quoted_path(&self)) {
            write_code_byte(&self, *self.input++);
        }
    }
    flush_newlines(&self);
    return code;
}

// <ctype.h> depends on the locale.
static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static int get_number_length(const char *start) {
    bool is_hexadecimal = start[0] == '0' && (start[1] == 'x' || start[1] == 'X');
    const char *end = start + 1;
    while (is_letter(*end) || is_digit(*end) || *end == '.' ||
           (!is_hexadecimal && (*end == '+' || *end == '-') && (end[-1] == 'e' || end[-1] == 'E')))
        end++;
    return (int)(end - start);
}

static int get_token_length(const char *start) {
    if (is_digit(start[0]) || (start[0] == '.' && is_digit(start[1])))
        return get_number_length(start);
    if (*start == '"')
        return (int)strcspn(start + 1, "\"") + 2;
    int length = 1;
    while (is_letter(*start) && (is_letter(start[length]) || is_digit(start[length])))
        length++;
    if (is_letter(*start) || !start[1])
        return length;
    if (start[1] == start[0] && strchr("<>+-&|^#", *start))
        return 2 + (strchr("<>", *start) && start[2] == '=');
    return 1 + ((start[1] == '=' && strchr("<>+-*/%&|^=!", *start)) ||
                (start[0] == '/' && start[1] == '*'));
}

token_list lexer_tokenize(const char *code, const struct source *source) {
    token_list tokens = {};
    struct token token = {.text = code, .source = source, .line = 1, .starts_line = true};
    while (*token.text) {
        if (*token.text == ' ' || *token.text == '\n') {
            token.starts_line |= *token.text == '\n';
            token.line += *token.text++ == '\n';
            continue;
        }
        token.length = get_token_length(token.text);
        ARRAY_APPEND(&tokens, token);
        token.text += token.length;
        token.starts_line = false;
    }
    return tokens;
}

bool token_equals(struct token token, const char *text) {
    return token.length > 0 && *token.text == *text &&
           strncmp(token.text, text, token.length) == 0 && !text[token.length];
}

bool token_is_among(struct token token, const char *words) {
    for (const char *word = words; token.length > 0 && (word = strchr(word, *token.text)); word++)
        if ((word == words || word[-1] == ' ') && strncmp(word, token.text, token.length) == 0 &&
            (word[token.length] == ' ' || !word[token.length]))
            return true;
    return false;
}

bool token_is_identifier(struct token token) {
    return is_letter(*token.text);
}

int token_compare(const void *left, const void *right) {
    const struct token *a = left, *b = right;
    return (a->length - b->length) ?: memcmp(a->text, b->text, a->length);
}

struct token_range token_list_get_range(token_list list) {
    return (struct token_range){list.items, list.items ? list.items + list.count : nullptr};
}

struct token_range token_range_get_line(struct token_range range) {
    const struct token *end = range.start + 1;
    while (end != range.end && !end->starts_line)
        end++;
    return (struct token_range){range.start, end};
}

const struct token *token_range_find(struct token_range range, const char *text) {
    for (; range.start != range.end; range.start++)
        if (token_equals(*range.start, text))
            return range.start;
    return nullptr;
}

struct token token_range_get_include_name(struct token_range line) {
    if (line.end - line.start < 3 || !token_equals(*line.start, "#"))
        return (struct token){};
    const struct token *keyword = line.start + 1 + token_equals(line.start[1], "pragma");
    if (keyword + 1 == line.end || !token_equals(*keyword, "include"))
        return (struct token){};
    struct token name = keyword[1];
    const char *end = *name.text == '"' ? name.text + name.length - 1 : line.end[-1].text;
    bool is_delimited = *name.text == '"' || (*name.text == '<' && *end == '>');
    name.text++;
    name.length = is_delimited ? (int)(end - name.text) : 0;
    return name;
}
