// The part of cmocka's interface that the musl tests use; Debian builds cmocka only for glibc.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*test_func)(void **state);
    int (*setup_func)(void **state), (*teardown_func)(void **state);
    void *initial_state;
};

#define cmocka_unit_test(test) {#test, test, nullptr, nullptr, nullptr}
#define cmocka_unit_test_setup_teardown(test, setup, teardown)                                     \
    {#test, test, setup, teardown, nullptr}

#define fail_msg(...)                                                                              \
    (fprintf(stderr, "%s:%d: ", __FILE__, __LINE__), fprintf(stderr, __VA_ARGS__), abort())
#define assert_true(condition) ((condition) ? (void)0 : fail_msg("%s is false\n", #condition))
#define assert_false(condition) assert_true(!(condition))
#define assert_null assert_false
#define assert_non_null assert_true
#define assert_int_equal(a, b) assert_true((intmax_t)(a) == (intmax_t)(b))
#define assert_int_not_equal(a, b) assert_true((intmax_t)(a) != (intmax_t)(b))
#define assert_ptr_equal(a, b) assert_true((a) == (b))
#define assert_in_range(value, min, max)                                                           \
    assert_true((intmax_t)(value) >= (intmax_t)(min) && (intmax_t)(value) <= (intmax_t)(max))
#define assert_string_equal(a, b) assert_true(strcmp(a, b) == 0)
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)

static inline int run_tests(const struct CMUnitTest *tests, size_t count) {
    for (const struct CMUnitTest *test = tests; test < tests + count; test++) {
        void *state = test->initial_state;
        assert_true(!test->setup_func || test->setup_func(&state) == 0);
        test->test_func(&state);
        assert_true(!test->teardown_func || test->teardown_func(&state) == 0);
    }
    printf("%zu tests passed with musl\n", count);
    return EXIT_SUCCESS;
}

#define cmocka_run_group_tests(tests, setup, teardown)                                             \
    run_tests(tests, sizeof(tests) / sizeof *(tests))
