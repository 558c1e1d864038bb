// The preprocessor, and the initialization that the translation adds.
#include "testing.h"

#include "scenes/shader/glsl/initialization.h"
#include "scenes/shader/glsl/translation.h"
#include "util/text.h"

#include <string.h>

static void test_strip_normalizes_source(void **) {
    static const char *const cases[][2] = {
        {"\xef\xbb\xbfx\r\ny\rz\n", " x\ny\nz\n"},
        {"x // caf\xe9 /* \ny", "x \ny"},
        {"x/* // */y", "x y"},
        {"x/*/ y", "x/* "},
        {"x /*\n\n*/ y", "x \n\n  y"},
        {"#define X /*\n*/ 1\ny", "#define X   1\n\ny"},
        {"#define X \\\r\n1\ny", "#define X 1\n\ny"},
        {"ma\\\nin y", "main\n y"},
        {"x\xc2\xa0y\x1a", "x y "},
        {"x\xe9\\ y\"", "x`` y`"},
        {"// \x95\\\ny", "\ny"}, // a Shift JIS character
        {"#!/bin/player -t //\nx", "\nx"},
        {"#include \"a//\xe9\"", "#include \"a//\xe9\""},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases) * 2; i++) {
        char *code = lexer_strip_comments(cases[i / 2][0], i % 2);
        assert_string_equal(code, cases[i / 2][1]);
        free(code);
    }
}

// Returns the tokens separated by spaces, or the error.
static char *preprocess(const char *text) {
    struct source source = {.name = (char[]){"a"}, .text = text};
    struct preprocessor preprocessor = {};
    struct error error = {};
    char result[256] = "";
    bool is_valid = preprocessor_add_source(&preprocessor, &source, &error);
    for (int i = 0; is_valid && i < MIN(preprocessor.output.count, 100); i++)
        string_append(result, sizeof result, "%s%.*s", i ? " " : "",
                      preprocessor.output.items[i].length, preprocessor.output.items[i].text);
    preprocessor_finish(&preprocessor);
    return string_format("%s", is_valid ? result : error.message);
}

static void assert_preprocessed(const char *text, const char *expected) {
    char *result = preprocess(text);
    assert_string_equal(result, expected);
    free(result);
}

static void test_preprocessor_follows_c(void **) {
    static const char *const cases[][2] = {
        {"a+++b<<=1.e-3-0xE+1", "a ++ + b <<= 1.e-3 - 0xE + 1"},
        {"#define N -1\n-N", "- - 1"},
        {"#define S S S\nS", "S S"},
        {"#define P Q\n#define Q P\nP Q", "P Q"},
        {"#define F(x) x+F(x)\nF(F(1))", "1 + F ( 1 ) + F ( 1 + F ( 1 ) )"},
        {"#define F(a, b) b\nF((1, 2),\n3) F", "3 F"},
        {"#define F(x) <x>\n#define G F\nG(1) F()", "< 1 > < >"},
        {"#define F() 1\n#define P ()\nF() P", "1 ( )"},
        {"#define A 1\n#define AB 2\n#define J(a, b) a ## b\nJ(A, B) J(, A) J(A,)", "2 1 1"},
        {"#define F(x) x\nF(\n#if 0\n1\n#else\n2\n#endif\n)", "2"},
        {"#define A 1\nA\n#undef A\nA\n#define A 2\nA __LINE__", "1 A 2 6"},
        {"#if 1+2*3==7 && !(4>>1<2) && -1<0 && 7%4==3 && ~0\na\n#endif", "a"},
        {"#define A B\n#if defined A && defined(A) && !defined B && !B\na\n#endif", "a"},
        {"#if 0\n#if 1.5\n#bad\n#else\na\n#endif\n#elif 1\nb\n#elif 1\nc\n#else\nd\n#endif", "b"},
        {"#if 0 && 1/0\n#else\na\n#endif\n#\n#pragma x\n#line 9\n__LINE__", "a 8"},
        {"\n#if 1.0\n#endif", "a:2: the condition is not an integer expression"},
        {"#if 1", "a:1: #if has no #endif"},
        {"#else", "a:1: #else has no #if"},
        {"#define", "a:1: #define needs a macro name"},
        {"#define F(a,", "a:1: the parameter list of the macro F is invalid"},
        {"#define F(a) a\nF(1, 2)", "a:2: the macro F takes 1 arguments"},
        {"#define F(a) a\nF(1", "a:2: the call of the macro F is not closed"},
        {"#error stop now", "a:1: #error stop now"},
        {"#import x", "a:1: invalid directive #import x"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_preprocessed(cases[i][0], cases[i][1]);
}

// Each text is `head`, `count` copies of a line with its index, and `tail`.
static void test_deep_input_does_not_overflow_the_stack(void **) {
    static const struct {
        const char *head, *prefix, *infix;
        int count;
        const char *tail, *expected;
    } cases[] = {
        {"", "\n#define M", " M", 50000, "\nM50000", "M0"},
        {"#define F(x) x\n", "F(", "+", 20000, "", "is not closed"},
        {"#if ", "(", "+", 20000, "", "not an integer expression"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        char *text = xcalloc(40, cases[i].count + 2), *end = stpcpy(text, cases[i].head);
        for (int line = 0; line < cases[i].count; line++)
            end += sprintf(end, "%s%d%s%d", cases[i].prefix, line + 1, cases[i].infix, line);
        stpcpy(end, cases[i].tail);
        char *result = preprocess(text);
        assert_non_null(strstr(result, cases[i].expected));
        free(result);
        free(text);
    }
}

static void test_variables_are_initialized_as_in_webgl(void **) {
    static const char *const cases[][2] = {
        {"float a, b = f(c, d), h;", "floata=float(0),b=f(c,d),h=float(0);"},
        {"void f() { for (int i; i < a, b;) {} }", "voidf(){for(inti=int(0);i<a,b;){}}"},
        {"void f(out vec2 a, inout int b) {}", "voidf(outvec2a,inoutintb){{a=vec2(0);}}"},
        {"int f(out int a); int f() {}", "intf(outinta);intf(){returnint(0);}"},
        {"void f() { int a[N]; }",
         "voidf(){inta[N];for(intkmstri_i0=0;kmstri_i0<int(N);kmstri_i0++){a[kmstri_i0]=int(0);}}"},
        {"struct S { int a, b; } s;", "structS{inta,b;}s;{{s.a=int(0);}{s.b=int(0);}}"},
        {"struct S { int a; }; void f() { struct S { int b; }; } S s;",
         "structS{inta;};voidf(){structS{intb;};}Ss;{{s.a=int(0);}}"},
        {"uniform float u; const float c = 1.; float a = u, b = sin(c), d = a;",
         "uniformfloatu;constfloatc=1.;floata,b=sin(c),d;a=u;d=a;"},
        {"uniform Block { float a; float b; };", "uniformBlock{floata;floatb;};"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        char text[256] = "", *end = text;
        token_list tokens = lexer_tokenize(cases[i][0], nullptr);
        struct code_writer writer = {.stream = fmemopen(text, sizeof text, "w")};
        struct initializer initializer = {.writer = &writer};
        initializer_write_code(&initializer, token_list_get_range(tokens));
        initializer_write_globals(&initializer);
        fclose(writer.stream);
        for (const char *byte = text; *byte; byte++)
            if (*byte != ' ')
                *end++ = *byte;
        *end = '\0';
        assert_string_equal(text, cases[i][1]);
        initializer_finish(&initializer);
        free(writer.origins.items);
        free(tokens.items);
    }
}

static void test_origins_have_the_editors_line_numbers(void **) {
    static const char *const snippets[] = {"\n",
                                           "\r\n",
                                           " x;\r ",
                                           "/* \xe9\n\n */",
                                           "// \xe3\x81\x82 /*\n",
                                           "\n#define A \\\n 1\n",
                                           " a \\\n",
                                           "\n#extension a : enable\n",
                                           "// a \\\n\n",
                                           "\n#line 70\n",
                                           "\n#if 0\nx\n#endif\n",
                                           "int y[2];"};
    struct random random = random_seeded(2);
    for (int iteration = 0; iteration < 500; iteration++) {
        char text[1024] = "void mainImage();", *end = strchr(text, '\0');
        for (int count = random_int(&random, 0, 20); count > 0; count--)
            end = stpcpy(end, snippets[random_int(&random, 0, ARRAY_LENGTH(snippets) - 1)]);
        stpcpy(end, " marker");
        struct source source = {.name = (char[]){"a"}, .text = text};
        struct translation translation;
        struct translation_options options = {.stage = STAGE_FRAGMENT,
                                              .source = &source,
                                              .version = GLSL_300,
                                              .line_continuation = true};
        assert_true(translation_init(&translation, &options, &(struct error){}));
        int expected_line = 1, line_index = 0;
        for (const char *byte = text; *byte; byte++)
            expected_line += *byte == '\n' || (*byte == '\r' && byte[1] != '\n');
        const char *body = strstr(translation.text, "kmstri_main\n#line 1\n");
        assert_non_null(body);
        for (const char *byte = body + 20; strncmp(byte, "marker", 6) != 0; byte++)
            line_index += *byte == '\n';
        assert_int_equal(translation.origins.items[line_index].token.line, expected_line);
        translation_finish(&translation);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_strip_normalizes_source),
        cmocka_unit_test(test_preprocessor_follows_c),
        cmocka_unit_test(test_deep_input_does_not_overflow_the_stack),
        cmocka_unit_test(test_variables_are_initialized_as_in_webgl),
        cmocka_unit_test(test_origins_have_the_editors_line_numbers),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
